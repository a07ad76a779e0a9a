#include <algorithm>
#include <numeric>
#include <span>

#include "model/gltf_parts.hpp"

namespace orrery::render {
namespace {

using Attributes = std::map<std::string, int>;
using Indices = std::vector<std::uint32_t>;

/// Empty if it is not there.
std::vector<glm::dvec4> read_attribute(const tinygltf::Model& file, const Attributes& attributes,
                                       const std::string& name, std::size_t count) {
  const auto attribute = attributes.find(name);
  if (attribute == attributes.end()) return {};
  if (referred(file.accessors, attribute->second, "accessor").count != count)
    throw std::runtime_error("a mesh has not as many " + name + " as positions");
  return read_accessor(file, attribute->second);
}

/// Each vertex keeps its four strongest joints. Returns a box for each joint.
std::vector<Box> read_joints(const tinygltf::Model& file, const Attributes& attributes, std::span<Vertex> vertices) {
  int set = 0;
  for (; attributes.contains("JOINTS_" + std::to_string(set)); ++set) {
    const auto joints = read_attribute(file, attributes, "JOINTS_" + std::to_string(set), vertices.size());
    const auto weights = read_attribute(file, attributes, "WEIGHTS_" + std::to_string(set), vertices.size());
    if (weights.size() != joints.size()) throw std::runtime_error("a mesh has joints without weights");
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      for (int k = 0; k < 4; ++k) {
        float* own = &vertices[i].weights.x;
        float* weakest = std::min_element(own, own + 4);
        if (static_cast<float>(weights[i][k]) <= *weakest) continue;
        *weakest = static_cast<float>(weights[i][k]);
        vertices[i].joints.at(weakest - own) = static_cast<std::uint16_t>(std::clamp(joints[i][k], 0.0, 65535.0));
      }
    }
  }
  std::vector<Box> boxes;
  for (Vertex& vertex : set > 0 ? vertices : std::span<Vertex>()) {
    const float total = glm::dot(vertex.weights, glm::vec4(1));
    vertex.weights = total > 0 ? vertex.weights / total : glm::vec4(1, 0, 0, 0);
    for (int k = 0; k < 4; ++k) {
      boxes.resize(std::max<std::size_t>(boxes.size(), vertex.joints.at(k) + 1));
      if (vertex.weights[k] > 0) boxes[vertex.joints.at(k)].add(vertex.position);
    }
  }
  return boxes;
}

void add_vertices(const tinygltf::Model& file, const Attributes& attributes, Primitive& primitive, Model& model) {
  const std::vector<glm::dvec4> positions = read_accessor(file, attributes.at("POSITION"));
  primitive.first_vertex = static_cast<std::uint32_t>(model.vertices.size());
  primitive.vertex_count = static_cast<std::uint32_t>(positions.size());
  for (const glm::dvec4& position : positions) {
    model.vertices.push_back({position});
    primitive.box.add(position);
  }
  const std::span vertices = std::span(model.vertices).last(positions.size());
  const auto read = [&]<class T>(const char* name, T Vertex::*member) {
    const std::vector<glm::dvec4> values = read_attribute(file, attributes, name, vertices.size());
    for (std::size_t i = 0; i < values.size(); ++i) vertices[i].*member = T(values[i]);
    return !values.empty();
  };
  primitive.has_normals = read("NORMAL", &Vertex::normal);
  primitive.has_tangents = read("TANGENT", &Vertex::tangent) && primitive.has_normals;
  read("TEXCOORD_0", &Vertex::uv);
  read("TEXCOORD_1", &Vertex::second_uv);
  read("COLOR_0", &Vertex::colour);
  primitive.joint_boxes = read_joints(file, attributes, vertices);
}

void add_morph_target(const tinygltf::Model& file, const Attributes& target, Primitive& primitive, Model& model) {
  constexpr std::size_t kMostMorphs = (std::size_t{1} << 27) / sizeof(Morph);  // Any device binds so many bytes.
  if (model.morphs.size() + primitive.vertex_count > kMostMorphs)
    throw std::runtime_error("its morph targets have more than " + std::to_string(kMostMorphs) + " vertices in all");
  model.morphs.resize(model.morphs.size() + primitive.vertex_count);
  const std::span morphs = std::span(model.morphs).last(primitive.vertex_count);
  for (const auto& [name, member] :
       {std::pair{"POSITION", &Morph::position}, {"NORMAL", &Morph::normal}, {"TANGENT", &Morph::tangent}}) {
    const std::vector<glm::dvec4> values = read_attribute(file, target, name, morphs.size());
    for (std::size_t i = 0; i < values.size(); ++i) morphs[i].*member = {glm::vec3(values[i]), 0};
  }
  Box& box = primitive.morph_boxes.emplace_back();
  for (const Morph& morph : morphs) box.add(morph.position);
}

Indices read_indices(const tinygltf::Model& file, int accessor, std::uint32_t vertices) {
  Indices indices;
  if (accessor < 0) {
    indices.resize(vertices);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
  }
  for (const glm::dvec4& index : read_accessor(file, accessor)) {
    if (index.x < 0 || index.x >= vertices) throw std::runtime_error("a mesh has an index past its last vertex");
    indices.push_back(static_cast<std::uint32_t>(index.x));
  }
  return indices;
}

Topology topology_of(int mode) {
  if (mode == TINYGLTF_MODE_POINTS) return Topology::kPoints;
  return mode > 0 && mode < TINYGLTF_MODE_TRIANGLES ? Topology::kLines : Topology::kTriangles;
}

/// A strip, a loop or a fan as a plain list.
Indices to_list(Indices indices, int mode) {
  Indices list;
  if (mode == TINYGLTF_MODE_LINE_LOOP || mode == TINYGLTF_MODE_LINE_STRIP) {
    if (mode == TINYGLTF_MODE_LINE_LOOP && !indices.empty()) indices.push_back(indices.front());
    for (std::size_t i = 1; i < indices.size(); ++i) list.insert(list.end(), {indices[i - 1], indices[i]});
  } else if (mode == TINYGLTF_MODE_TRIANGLE_STRIP || mode == TINYGLTF_MODE_TRIANGLE_FAN) {
    for (std::size_t i = 2; i < indices.size(); ++i) {
      const bool fan = mode == TINYGLTF_MODE_TRIANGLE_FAN;
      const std::size_t odd = fan ? 0 : i % 2;
      list.insert(list.end(), {indices[fan ? 0 : i - 2], indices[i - 1 + odd], indices[i - odd]});
    }
  } else {
    const std::size_t corners = mode == TINYGLTF_MODE_POINTS ? 1 : (mode == TINYGLTF_MODE_LINE ? 2 : 3);
    indices.resize(indices.size() / corners * corners);
    list = std::move(indices);
  }
  return list;
}

}  // namespace

void add_meshes(const tinygltf::Model& file, const ImageDecoder& images, Model& model) {
  MaterialReader materials(file, images, model);
  for (const tinygltf::Mesh& mesh : file.meshes) {
    std::vector<Primitive>& primitives = model.meshes.emplace_back();
    for (const tinygltf::Primitive& source : mesh.primitives) {
      if (!source.attributes.contains("POSITION")) continue;
      Primitive primitive{.topology = topology_of(source.mode),
                          .first_index = static_cast<std::uint32_t>(model.indices.size()),
                          .first_morph = static_cast<std::uint32_t>(model.morphs.size())};
      add_vertices(file, source.attributes, primitive, model);
      const Indices indices = to_list(read_indices(file, source.indices, primitive.vertex_count), source.mode);
      if (indices.empty()) continue;
      for (const Attributes& target : source.targets) add_morph_target(file, target, primitive, model);
      primitive.material = materials.add(source.material);
      primitive.index_count = static_cast<std::uint32_t>(indices.size());
      model.indices.insert(model.indices.end(), indices.begin(), indices.end());
      primitives.push_back(std::move(primitive));
    }
  }
}

}  // namespace orrery::render
