#include "formats/gltf_model.hpp"

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

#include "model/pose.hpp"

namespace orrery::app {
namespace {

using tinygltf::Value;

template <class Glm>
std::vector<double> doubles_of(const Glm& numbers) {
  return {glm::value_ptr(numbers), glm::value_ptr(numbers) + sizeof(Glm) / sizeof(float)};
}

Value pair_value(float x, float y) {
  return Value(Value::Array{Value(static_cast<double>(x)), Value(static_cast<double>(y))});
}

int wrap_code(render::Wrap wrap) {
  if (wrap == render::Wrap::kRepeat) return TINYGLTF_TEXTURE_WRAP_REPEAT;
  return wrap == render::Wrap::kMirror ? TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT : TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE;
}

/// With a key at that time, so that it can be looped by itself.
render::Track held_until(render::Track track, float end) {
  if (track.times.back() >= end) return track;
  const auto width = static_cast<std::ptrdiff_t>(track.values.size() / track.times.size());
  if (track.interpolation == render::Interpolation::kCubic) std::fill_n(track.values.rbegin(), width / 3, 0.0F);
  std::vector<float> key(track.values.end() - width, track.values.end());
  if (track.interpolation == render::Interpolation::kCubic) std::fill_n(key.begin(), width / 3, 0.0F);
  track.times.push_back(end);
  track.values.insert(track.values.end(), key.begin(), key.end());
  return track;
}

/// Its indices follow those that the file already has.
class ModelWriter {
 public:
  ModelWriter(GltfWriter& writer, const render::Model& model) : writer_(writer), file_(writer.file), model_(model) {}

  void add(const Stand& stand, int parent) {
    for (const render::Texture& texture : model_.textures) add_texture(texture);
    for (const render::Material& material : model_.materials) add_material(material);
    std::vector<int> meshes(model_.meshes.size());
    std::ranges::transform(model_.meshes, meshes.begin(), [&](const auto& mesh) { return add_mesh(mesh); });
    tinygltf::Node top;
    top.name = stand.name + " model";
    top.matrix = doubles_of(stand.stand_from_model);
    const int root = writer_.add_node(top, parent);
    for (const render::Node& node : model_.nodes)
      add_node(node, node.mesh < 0 ? -1 : meshes[node.mesh], node.parent < 0 ? root : first_node_ + node.parent);
    for (const render::Skin& skin : model_.skins) add_skin(skin);
    add_animation(render::played_animations(model_, stand.animation), top.name);
  }

 private:
  void extend(tinygltf::ExtensionMap& extensions, const char* name, Value::Object members) {
    extensions[name] = Value(std::move(members));
    if (std::ranges::count(file_.extensionsUsed, name) == 0) file_.extensionsUsed.emplace_back(name);
  }

  void add_texture(const render::Texture& texture) {
    writer_.add_texture({texture.size.width, texture.size.height, texture.rgba.data()}, ImageType::kPng, Alpha::kKeep);
    tinygltf::Sampler& sampler = file_.samplers.emplace_back();
    sampler.wrapS = wrap_code(texture.wrap_u);
    sampler.wrapT = wrap_code(texture.wrap_v);
    sampler.magFilter = texture.nearest ? TINYGLTF_TEXTURE_FILTER_NEAREST : TINYGLTF_TEXTURE_FILTER_LINEAR;
    file_.textures.back().sampler = last_of(file_.samplers);
  }

  template <class Info>
  void use_texture(const render::TextureUse& use, Info& info) {
    if (use.texture < 0) return;
    info.index = first_texture_ + use.texture;
    info.texCoord = use.second_uv ? 1 : 0;
    const glm::mat3x2& map = use.texture_from_uv;
    if (map == glm::mat3x2(1)) return;
    const float angle = std::atan2(-map[0].y, map[0].x);
    extend(info.extensions, "KHR_texture_transform",
           {{"offset", pair_value(map[2].x, map[2].y)},
            {"rotation", Value(static_cast<double>(angle))},
            {"scale", pair_value(glm::length(map[0]), glm::dot(map[1], glm::vec2(std::sin(angle), std::cos(angle))))}});
  }

  void add_material(const render::Material& from) {
    tinygltf::Material to;
    to.name = "material " + std::to_string(file_.materials.size());
    tinygltf::PbrMetallicRoughness& pbr = to.pbrMetallicRoughness;
    pbr.baseColorFactor = doubles_of(from.base_colour);
    pbr.metallicFactor = static_cast<double>(from.metallic);
    pbr.roughnessFactor = static_cast<double>(from.roughness);
    use_texture(from.textures[layout::kBaseColourTexture], pbr.baseColorTexture);
    use_texture(from.textures[layout::kMetallicRoughnessTexture], pbr.metallicRoughnessTexture);
    use_texture(from.textures[layout::kNormalTexture], to.normalTexture);
    use_texture(from.textures[layout::kOcclusionTexture], to.occlusionTexture);
    use_texture(from.textures[layout::kEmissiveTexture], to.emissiveTexture);
    to.normalTexture.scale = static_cast<double>(from.normal_scale);
    to.occlusionTexture.strength = static_cast<double>(from.occlusion_strength);
    const float strength = std::max({from.emissive.x, from.emissive.y, from.emissive.z, 1.0F});
    to.emissiveFactor = doubles_of(from.emissive / strength);
    if (strength > 1)
      extend(to.extensions, "KHR_materials_emissive_strength",
             {{"emissiveStrength", Value(static_cast<double>(strength))}});
    if (from.unlit) extend(to.extensions, "KHR_materials_unlit", {});
    to.alphaMode = std::array{"OPAQUE", "MASK", "BLEND"}.at(static_cast<std::size_t>(from.alpha_mode));
    if (from.alpha_mode == render::AlphaMode::kMask) to.alphaCutoff = static_cast<double>(from.alpha_cutoff);
    to.doubleSided = from.double_sided;
    file_.materials.push_back(std::move(to));
  }

  /// The first `width` numbers of one member of each.
  template <class Element, class Member>
  int add_member(std::span<const Element> elements, Member Element::*member, std::size_t width) {
    std::vector<float> numbers;
    for (const Element& element : elements)
      std::copy_n(glm::value_ptr(element.*member), width, std::back_inserter(numbers));
    return writer_.add_numbers(numbers, width);
  }

  tinygltf::Primitive to_primitive(const render::Primitive& from) {
    using render::Vertex;
    const std::span vertices = std::span(model_.vertices).subspan(from.first_vertex, from.vertex_count);
    tinygltf::Primitive to;
    to.mode = std::array{TINYGLTF_MODE_TRIANGLES, TINYGLTF_MODE_LINE, TINYGLTF_MODE_POINTS}.at(
        static_cast<std::size_t>(from.topology));
    to.material = first_material_ + from.material;
    to.indices = writer_.add_indices(std::span(model_.indices).subspan(from.first_index, from.index_count));
    to.attributes["POSITION"] = add_member(vertices, &Vertex::position, 3);
    if (from.has_normals) to.attributes["NORMAL"] = add_member(vertices, &Vertex::normal, 3);
    if (from.has_tangents) to.attributes["TANGENT"] = add_member(vertices, &Vertex::tangent, 4);
    const auto& textures = model_.materials[from.material].textures;
    if (std::ranges::any_of(textures, [](const render::TextureUse& use) { return use.texture >= 0; }))
      to.attributes["TEXCOORD_0"] = add_member(vertices, &Vertex::uv, 2);
    if (std::ranges::any_of(textures, &render::TextureUse::second_uv))
      to.attributes["TEXCOORD_1"] = add_member(vertices, &Vertex::second_uv, 2);
    if (std::ranges::any_of(vertices, [](const Vertex& vertex) { return vertex.colour != glm::vec4(1); }))
      to.attributes["COLOR_0"] = add_member(vertices, &Vertex::colour, 4);
    if (!from.joint_boxes.empty()) {
      std::vector<std::uint16_t> joints;
      for (const Vertex& vertex : vertices) joints.insert(joints.end(), vertex.joints.begin(), vertex.joints.end());
      to.attributes["JOINTS_0"] = writer_.add_joints(joints);
      to.attributes["WEIGHTS_0"] = add_member(vertices, &Vertex::weights, 4);
    }
    for (std::size_t i = 0; i < from.morph_boxes.size(); ++i) {
      const std::span morphs =
          std::span(model_.morphs).subspan(from.first_morph + i * vertices.size(), vertices.size());
      std::map<std::string, int>& target = to.targets.emplace_back();
      target["POSITION"] = add_member(morphs, &render::Morph::position, 3);
      if (from.has_normals) target["NORMAL"] = add_member(morphs, &render::Morph::normal, 3);
      if (from.has_tangents) target["TANGENT"] = add_member(morphs, &render::Morph::tangent, 3);
    }
    return to;
  }

  /// -1 for one with nothing in it.
  int add_mesh(const std::vector<render::Primitive>& primitives) {
    if (primitives.empty()) return -1;
    tinygltf::Mesh& mesh = file_.meshes.emplace_back();
    for (const render::Primitive& primitive : primitives) mesh.primitives.push_back(to_primitive(primitive));
    return last_of(file_.meshes);
  }

  void add_node(const render::Node& from, int mesh, int parent) {
    tinygltf::Node to;
    to.name = "part " + std::to_string(file_.nodes.size() - first_node_);
    to.mesh = mesh;
    if (mesh >= 0) to.weights.assign(from.rest.weights.begin(), from.rest.weights.end());
    if (mesh >= 0 && from.skin >= 0) to.skin = first_skin_ + from.skin;
    if (from.matrix != glm::mat4(1)) {
      to.matrix = doubles_of(from.matrix);
    } else {
      to.translation = doubles_of(from.rest.translation);
      to.rotation = doubles_of(from.rest.rotation);
      to.scale = doubles_of(from.rest.scale);
    }
    writer_.add_node(std::move(to), parent);
  }

  void add_skin(const render::Skin& from) {
    tinygltf::Skin& to = file_.skins.emplace_back();
    for (const int joint : from.joints) to.joints.push_back(first_node_ + joint);
    if (!from.joints.empty())
      to.inverseBindMatrices =
          writer_.add_numbers({glm::value_ptr(from.joint_from_mesh.front()), 16 * from.joints.size()}, 16);
  }

  /// As one, since Blender and most viewers play only one.
  void add_animation(std::span<const render::Animation> animations, const std::string& name) {
    constexpr std::array<std::pair<const char*, std::size_t>, 4> kProperties{
        {{"translation", 3}, {"rotation", 4}, {"scale", 3}, {"weights", 1}}};
    std::map<std::pair<int, render::Property>, render::Track> tracks;
    for (const render::Animation& animation : animations) {
      for (const render::Track& track : animation.tracks)
        tracks[{track.node, track.property}] = held_until(track, animation.duration);
    }
    if (!tracks.empty()) file_.animations.emplace_back().name = name;
    for (const auto& [target, track] : tracks) {
      const auto [property, width] = kProperties.at(static_cast<std::size_t>(track.property));
      const int times = writer_.add_numbers(track.times, 1);
      writer_.animate(first_node_ + track.node, property, times, writer_.add_numbers(track.values, width),
                      std::array{"STEP", "LINEAR", "CUBICSPLINE"}.at(static_cast<std::size_t>(track.interpolation)));
    }
  }

  GltfWriter& writer_;
  tinygltf::Model& file_;
  const render::Model& model_;
  int first_texture_ = last_of(file_.textures) + 1, first_material_ = last_of(file_.materials) + 1;
  int first_skin_ = last_of(file_.skins) + 1;
  int first_node_ = last_of(file_.nodes) + 2;  ///< After the root.
};

}  // namespace

void add_model(GltfWriter& writer, const Stand& stand, int parent) {
  ModelWriter(writer, *stand.model).add(stand, parent);
}

}  // namespace orrery::app
