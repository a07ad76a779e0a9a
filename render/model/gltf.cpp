#include "model/gltf.hpp"

#include <algorithm>
#include <cstring>
#include <glm/gtc/type_ptr.hpp>
#include <numeric>

#include "model/accessor.hpp"

namespace orrery::render {
namespace {

constexpr const char* kUnlit = "KHR_materials_unlit";

std::string first_line(const std::string& text) { return text.substr(0, std::min<std::size_t>(text.find('\n'), 200)); }

tinygltf::Model parse_file(std::span<const std::byte> bytes, const std::filesystem::path& folder) {
  if (bytes.size() > std::numeric_limits<unsigned>::max()) throw std::runtime_error("it is larger than 4 GiB");
  tinygltf::TinyGLTF parser;
  tinygltf::Model file;
  std::string error;
  std::string warning;
  const auto size = static_cast<unsigned>(bytes.size());
  const bool parsed =
      size >= 4 && std::memcmp(bytes.data(), "glTF", 4) == 0
          ? parser.LoadBinaryFromMemory(&file, &error, &warning, reinterpret_cast<const unsigned char*>(bytes.data()),
                                        size, folder)
          : parser.LoadASCIIFromString(&file, &error, &warning, reinterpret_cast<const char*>(bytes.data()), size,
                                       folder);
  for (const std::string& extension : file.extensionsRequired) {
    if (extension != kUnlit && extension != "KHR_mesh_quantization")
      throw std::runtime_error("it needs the extension " + extension + ", which is not supported");
  }
  if (!parsed) throw std::runtime_error("not a readable glTF file: " + first_line(error));
  return file;
}

/// A vector that glTF may leave out.
glm::vec4 or_default(const std::vector<double>& given, glm::vec4 value) {
  for (std::size_t i = 0; i < std::min<std::size_t>(given.size(), 4); ++i)
    value[static_cast<int>(i)] = static_cast<float>(given[i]);
  return value;
}

Wrap to_wrap(int mode) {
  if (mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE) return Wrap::kClamp;
  return mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Wrap::kMirror : Wrap::kRepeat;
}

/// A strip or a fan as a list of triangles.
std::vector<std::uint32_t> to_triangles(std::vector<std::uint32_t> indices, int mode) {
  if (mode != TINYGLTF_MODE_TRIANGLE_STRIP && mode != TINYGLTF_MODE_TRIANGLE_FAN) {
    indices.resize(indices.size() / 3 * 3);
    return indices;
  }
  std::vector<std::uint32_t> list;
  for (std::size_t i = 2; i < indices.size(); ++i) {
    const bool fan = mode == TINYGLTF_MODE_TRIANGLE_FAN;
    const std::size_t odd = fan ? 0 : i % 2;
    list.insert(list.end(), {indices[fan ? 0 : i - 2], indices[i - 1 + odd], indices[i - odd]});
  }
  return list;
}

class Converter {
 public:
  explicit Converter(const tinygltf::Model& file) : file_(file), node_places_(file.nodes.size(), -1) {}

  Model convert() && {
    for (const tinygltf::Mesh& mesh : file_.meshes) {
      model_.meshes.emplace_back();
      for (const tinygltf::Primitive& primitive : mesh.primitives) add_primitive(primitive);
    }
    if (!file_.scenes.empty()) add_nodes(referred(file_.scenes, std::max(file_.defaultScene, 0), "scene").nodes);
    if (!file_.animations.empty()) {
      for (const tinygltf::AnimationChannel& channel : file_.animations.front().channels)
        add_channel(file_.animations.front(), channel);
    }
    if (std::ranges::none_of(model_.nodes,
                             [&](const Node& node) { return node.mesh >= 0 && !model_.meshes[node.mesh].empty(); })) {
      throw std::runtime_error("its scene has no triangles");
    }
    if (std::ranges::count(file_.extensionsUsed, "KHR_texture_transform") > 0)
      warn("texture transforms are not applied");
    if (!file_.skins.empty()) warn("skins are drawn in their rest pose");
    return std::move(model_);
  }

 private:
  void warn(const std::string& text) {
    if (std::ranges::find(model_.warnings, text) == model_.warnings.end()) model_.warnings.push_back(text);
  }

  int add_texture(int index) {
    const auto [place, added] = texture_places_.emplace(index, static_cast<int>(model_.textures.size()));
    if (!added) return place->second;
    const tinygltf::Texture& source = referred(file_.textures, index, "texture");
    const tinygltf::Image& image = referred(file_.images, source.source, "image");
    if (image.image.empty() || image.component != 4)
      throw std::runtime_error("its image '" + first_line(image.uri) + "' is missing or unreadable");
    Texture& texture = model_.textures.emplace_back();
    texture.size = {image.width, image.height};
    const auto step = static_cast<std::size_t>(image.bits / 8);  // Of 16 bits, the high byte comes last.
    texture.rgba.resize(image.image.size() / step / 4);
    auto* bytes = reinterpret_cast<unsigned char*>(texture.rgba.data());
    for (std::size_t i = 0; i < 4 * texture.rgba.size(); ++i) bytes[i] = image.image[i * step + step - 1];
    if (source.sampler >= 0) {
      const tinygltf::Sampler& sampler = referred(file_.samplers, source.sampler, "sampler");
      texture.wrap_u = to_wrap(sampler.wrapS);
      texture.wrap_v = to_wrap(sampler.wrapT);
      texture.nearest = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST;
    }
    return place->second;
  }

  Material convert_material(const tinygltf::Material& source) {
    const tinygltf::PbrMetallicRoughness& pbr = source.pbrMetallicRoughness;
    if (pbr.metallicRoughnessTexture.index >= 0 || source.normalTexture.index >= 0 ||
        source.emissiveTexture.index >= 0) {
      warn("only base colour textures are drawn");
    }
    return {
        .base_colour = or_default(pbr.baseColorFactor, glm::vec4(1)),
        .texture = pbr.baseColorTexture.index < 0 ? -1 : add_texture(pbr.baseColorTexture.index),
        // These two factors scale a texture where there is one, and would be far too strong without it.
        .emissive = source.emissiveTexture.index < 0 ? or_default(source.emissiveFactor, glm::vec4(0)) : glm::vec4(0),
        .metallic = pbr.metallicRoughnessTexture.index < 0 ? static_cast<float>(pbr.metallicFactor) : 0,
        .roughness = static_cast<float>(pbr.roughnessFactor),
        .alpha_cutoff = source.alphaMode == "MASK" ? static_cast<float>(source.alphaCutoff) : 0,
        .blended = source.alphaMode == "BLEND",
        .unlit = source.extensions.contains(kUnlit),
        .double_sided = source.doubleSided};
  }

  std::vector<Vertex> read_vertices(const tinygltf::Primitive& primitive, int uv_set) const {
    std::vector<Vertex> vertices;
    const auto read = [&]<class T>(const std::string& name, T Vertex::*member) {
      const auto attribute = primitive.attributes.find(name);
      if (attribute == primitive.attributes.end()) return;
      const std::vector<glm::dvec4> values = read_accessor(file_, attribute->second);
      if (name == "POSITION") vertices.resize(values.size());
      if (values.size() != vertices.size())
        throw std::runtime_error("a mesh has not as many " + name + " as positions");
      for (std::size_t i = 0; i < values.size(); ++i) vertices[i].*member = T(values[i]);
    };
    read("POSITION", &Vertex::position);
    read("NORMAL", &Vertex::normal);
    read("TEXCOORD_" + std::to_string(uv_set), &Vertex::uv);
    read("COLOR_0", &Vertex::colour);
    return vertices;
  }

  void add_primitive(const tinygltf::Primitive& primitive) {
    if (primitive.mode >= 0 && primitive.mode < TINYGLTF_MODE_TRIANGLES) return warn("points and lines are not drawn");
    if (!primitive.targets.empty()) warn("morph targets are not applied");
    const tinygltf::Material material =
        primitive.material < 0 ? tinygltf::Material() : referred(file_.materials, primitive.material, "material");
    const std::vector<Vertex> vertices =
        read_vertices(primitive, material.pbrMetallicRoughness.baseColorTexture.texCoord);
    const auto base = static_cast<std::uint32_t>(model_.vertices.size());
    std::vector<std::uint32_t> indices;
    if (primitive.indices < 0) {
      indices.resize(vertices.size());
      std::iota(indices.begin(), indices.end(), base);
    } else {
      for (const glm::dvec4& index : read_accessor(file_, primitive.indices)) {
        if (index.x < 0 || index.x >= static_cast<double>(vertices.size()))
          throw std::runtime_error("a mesh has an index past its last vertex");
        indices.push_back(base + static_cast<std::uint32_t>(index.x));
      }
    }
    indices = to_triangles(std::move(indices), primitive.mode);
    if (indices.empty()) return;
    model_.meshes.back().push_back({static_cast<std::uint32_t>(model_.indices.size()),
                                    static_cast<std::uint32_t>(indices.size()),
                                    convert_material(material),
                                    {}});
    for (const Vertex& vertex : vertices) model_.meshes.back().back().box.add(vertex.position);
    model_.vertices.insert(model_.vertices.end(), vertices.begin(), vertices.end());
    model_.indices.insert(model_.indices.end(), indices.begin(), indices.end());
  }

  /// Breadth first, so that parents come before their children.
  void add_nodes(const std::vector<int>& roots) {
    std::vector<int> sources;
    const auto add = [&](int index, int parent) {
      const tinygltf::Node& source = referred(file_.nodes, index, "node");
      if (node_places_[index] >= 0)
        throw std::runtime_error("node " + std::to_string(index) + " is its own ancestor, or has two parents");
      node_places_[index] = static_cast<int>(sources.size());
      sources.push_back(index);
      if (source.mesh >= 0) referred(file_.meshes, source.mesh, "mesh");
      Node& node = model_.nodes.emplace_back(Node{.parent = parent, .mesh = source.mesh});
      if (source.matrix.size() == 16) node.matrix = glm::mat4(glm::make_mat4(source.matrix.data()));
      node.translation.values[0] = or_default(source.translation, node.translation.values[0]);
      node.rotation.values[0] = or_default(source.rotation, node.rotation.values[0]);
      node.scale.values[0] = or_default(source.scale, node.scale.values[0]);
    };
    for (const int root : roots) add(root, -1);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      for (const int child : file_.nodes[sources[i]].children) add(child, static_cast<int>(i));
    }
  }

  void add_channel(const tinygltf::Animation& animation, const tinygltf::AnimationChannel& channel) {
    static const std::map<std::string, Track Node::*> kTracks{
        {"translation", &Node::translation}, {"rotation", &Node::rotation}, {"scale", &Node::scale}};
    const auto member = kTracks.find(channel.target_path);
    if (member == kTracks.end() || channel.target_node < 0) return;
    const int place = referred(node_places_, channel.target_node, "node");
    if (place < 0) return;
    const tinygltf::AnimationSampler& sampler = referred(animation.samplers, channel.sampler, "animation sampler");
    Track track;
    if (sampler.interpolation == "STEP") track.interpolation = Interpolation::kStep;
    if (sampler.interpolation == "CUBICSPLINE") track.interpolation = Interpolation::kCubic;
    for (const glm::dvec4& time : read_accessor(file_, sampler.input))
      track.times.push_back(static_cast<float>(time.x));
    for (const glm::dvec4& value : read_accessor(file_, sampler.output)) track.values.emplace_back(value);
    if (track.times.empty() || !std::ranges::is_sorted(track.times) ||
        track.values.size() != track.times.size() * (track.interpolation == Interpolation::kCubic ? 3 : 1)) {
      throw std::runtime_error("an animation's times are out of order, or do not match its values");
    }
    model_.duration = std::max(model_.duration, track.times.back());
    model_.nodes[place].*member->second = std::move(track);
  }

  const tinygltf::Model& file_;
  Model model_;
  std::vector<int> node_places_;
  std::map<int, int> texture_places_;
};

}  // namespace

Model parse_gltf(std::span<const std::byte> bytes, const std::filesystem::path& folder) {
  return Converter(parse_file(bytes, folder)).convert();
}

}  // namespace orrery::render
