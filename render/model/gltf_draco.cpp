#include <draco/compression/decode.h>

#include <array>
#include <cstring>

#include "model/gltf_parts.hpp"

namespace orrery::render {
namespace {

[[noreturn]] void refuse_draco(const std::string& cause) {
  throw std::runtime_error("a mesh that Draco compressed cannot be read: " + first_line(cause));
}

int draco_member(const tinygltf::Value& value) {
  if (!value.IsInt()) refuse_draco("it names a buffer view or an attribute by something that is no number");
  return value.GetNumberAsInt();
}

int to_component_type(draco::DataType type) {
  constexpr std::array<std::pair<draco::DataType, int>, 6> kTypes{
      {{draco::DT_INT8, TINYGLTF_COMPONENT_TYPE_BYTE},
       {draco::DT_UINT8, TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE},
       {draco::DT_INT16, TINYGLTF_COMPONENT_TYPE_SHORT},
       {draco::DT_UINT16, TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT},
       {draco::DT_UINT32, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT},
       {draco::DT_FLOAT32, TINYGLTF_COMPONENT_TYPE_FLOAT}}};
  for (const auto& [own, gltf] : kTypes) {
    if (own == type) return gltf;
  }
  refuse_draco("an attribute has a type that glTF lacks");
}

std::unique_ptr<draco::Mesh> decode_mesh(const tinygltf::Model& file, int view) {
  const std::span<const unsigned char> bytes = bytes_of_view(file, view);
  draco::DecoderBuffer buffer;
  buffer.Init(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) refuse_draco(decoded.status().error_msg_string());
  return std::move(decoded).value();
}

/// With a buffer and a view of its own. Returns its index.
int add_accessor(tinygltf::Model& file, tinygltf::Accessor accessor, std::vector<unsigned char> bytes) {
  accessor.bufferView = static_cast<int>(file.bufferViews.size());
  accessor.byteOffset = 0;
  tinygltf::BufferView& view = file.bufferViews.emplace_back();
  view.buffer = static_cast<int>(file.buffers.size());
  view.byteLength = bytes.size();
  file.buffers.emplace_back().data = std::move(bytes);
  file.accessors.push_back(std::move(accessor));
  return static_cast<int>(file.accessors.size()) - 1;
}

int add_attribute(tinygltf::Model& file, int stated, const draco::Mesh& mesh, int id) {
  tinygltf::Accessor accessor = referred(file.accessors, stated, "accessor");
  const draco::PointAttribute* attribute = mesh.GetAttributeByUniqueId(id);
  if (attribute == nullptr || attribute->num_components() != tinygltf::GetNumComponentsInType(accessor.type))
    refuse_draco("an attribute is missing, or is not what its accessor says");
  accessor.componentType = to_component_type(attribute->data_type());
  accessor.count = mesh.num_points();
  const auto stride = static_cast<std::size_t>(attribute->byte_stride());
  std::vector<unsigned char> bytes(accessor.count * stride);
  for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
    if (attribute->mapped_index(point).value() >= attribute->size()) refuse_draco("a vertex has no value");
    attribute->GetMappedValue(point, &bytes[point.value() * stride]);
  }
  return add_accessor(file, std::move(accessor), std::move(bytes));
}

int add_faces(tinygltf::Model& file, const draco::Mesh& mesh) {
  tinygltf::Accessor accessor;
  accessor.type = TINYGLTF_TYPE_SCALAR;
  accessor.componentType = TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
  accessor.count = std::size_t{3} * mesh.num_faces();
  std::vector<unsigned char> bytes(sizeof(std::uint32_t) * accessor.count);
  for (std::uint32_t i = 0; i < mesh.num_faces(); ++i) {
    const draco::Mesh::Face& face = mesh.face(draco::FaceIndex(i));
    const std::array<std::uint32_t, 3> corners{face[0].value(), face[1].value(), face[2].value()};
    std::memcpy(&bytes[sizeof corners * i], corners.data(), sizeof corners);
  }
  return add_accessor(file, std::move(accessor), std::move(bytes));
}

void decompress(tinygltf::Model& file, tinygltf::Primitive& primitive, const tinygltf::Value& extension) {
  if (!extension.Has("bufferView") || !extension.Has("attributes"))
    refuse_draco("it lacks its buffer view or its attributes");
  const std::unique_ptr<draco::Mesh> mesh = decode_mesh(file, draco_member(extension.Get("bufferView")));
  // The limits were checked by the stated counts. Draco may drop faces, and split vertices at seams.
  const int corners = primitive.indices >= 0 ? primitive.indices : primitive.attributes.at("POSITION");
  const std::size_t stated = referred(file.accessors, corners, "accessor").count;
  const std::size_t points = referred(file.accessors, primitive.attributes.at("POSITION"), "accessor").count;
  if (mesh->num_faces() > stated / (primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP ? 1 : 3) ||
      mesh->num_points() > std::max(stated, points))
    refuse_draco("it is larger than its accessors say");
  const tinygltf::Value& ids = extension.Get("attributes");
  for (auto& [name, accessor] : primitive.attributes) {
    if (ids.Has(name)) accessor = add_attribute(file, accessor, *mesh, draco_member(ids.Get(name)));
  }
  primitive.indices = add_faces(file, *mesh);
  primitive.mode = TINYGLTF_MODE_TRIANGLES;
}

}  // namespace

void decompress_meshes(tinygltf::Model& file) {
  for (tinygltf::Mesh& mesh : file.meshes) {
    for (tinygltf::Primitive& primitive : mesh.primitives) {
      const auto extension = primitive.extensions.find(kDracoExtension);
      if (extension != primitive.extensions.end() && primitive.attributes.contains("POSITION"))
        decompress(file, primitive, extension->second);
    }
  }
}

}  // namespace orrery::render
