#include "formats/gltf_writer.hpp"

#include <algorithm>
#include <sstream>

namespace orrery::app {
namespace {

/// The library sorts the members. A file is known as ours by its start, and a model's accessors would fill that.
std::string with_asset_first(std::string text, bool binary) {
  const auto at = [&](std::size_t offset) { return text.begin() + static_cast<std::ptrdiff_t>(offset); };
  const std::size_t asset = text.find(R"("asset":)");
  const std::size_t next = text.find('"', text.find('}', asset));
  std::rotate(at(text.find('"', binary ? 20 : 0)), at(asset), at(next));
  return text;
}

}  // namespace

GltfWriter::GltfWriter() {
  file.asset.version = "2.0";
  file.asset.generator = "Orrery";
  file.buffers.emplace_back();
  file.scenes.emplace_back();
  file.defaultScene = 0;
}

int GltfWriter::add_bytes(std::span<const std::byte> bytes) {
  std::vector<unsigned char>& data = file.buffers.front().data;
  tinygltf::BufferView& view = file.bufferViews.emplace_back();
  view.buffer = 0;
  view.byteOffset = data.size();
  view.byteLength = bytes.size();
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  data.insert(data.end(), first, first + bytes.size());
  data.resize((data.size() + 3) / 4 * 4);
  return last_of(file.bufferViews);
}

int GltfWriter::add_accessor(std::span<const std::byte> bytes, int component_type, std::size_t width) {
  constexpr std::array kTypes{TINYGLTF_TYPE_SCALAR, TINYGLTF_TYPE_VEC2, TINYGLTF_TYPE_VEC3, TINYGLTF_TYPE_VEC4};
  tinygltf::Accessor& accessor = file.accessors.emplace_back();
  accessor.bufferView = add_bytes(bytes);
  accessor.componentType = component_type;
  accessor.type = width == 16 ? TINYGLTF_TYPE_MAT4 : kTypes.at(width - 1);
  accessor.count = bytes.size() / (width * tinygltf::GetComponentSizeInBytes(component_type));
  return last_of(file.accessors);
}

int GltfWriter::add_numbers(std::span<const float> numbers, std::size_t width) {
  const int index = add_accessor(std::as_bytes(numbers), TINYGLTF_COMPONENT_TYPE_FLOAT, width);
  tinygltf::Accessor& accessor = file.accessors.back();
  accessor.minValues.assign(width, std::numeric_limits<double>::max());
  accessor.maxValues.assign(width, std::numeric_limits<double>::lowest());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    accessor.minValues[i % width] = std::min(accessor.minValues[i % width], static_cast<double>(numbers[i]));
    accessor.maxValues[i % width] = std::max(accessor.maxValues[i % width], static_cast<double>(numbers[i]));
  }
  return index;
}

int GltfWriter::add_indices(std::span<const std::uint32_t> indices) {
  return add_accessor(std::as_bytes(indices), TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT, 1);
}

int GltfWriter::add_joints(std::span<const std::uint16_t> joints) {
  return add_accessor(std::as_bytes(joints), TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT, 4);
}

int GltfWriter::add_texture(const PictureView& picture, ImageType type, Alpha alpha) {
  const std::string encoded = encode_image(picture, type, alpha);
  tinygltf::Image& image = file.images.emplace_back();
  image.bufferView = add_bytes(std::as_bytes(std::span(encoded)));
  image.mimeType = type == ImageType::kJpeg ? "image/jpeg" : "image/png";
  file.textures.emplace_back().source = last_of(file.images);
  return last_of(file.textures);
}

int GltfWriter::add_node(tinygltf::Node node, int parent) {
  file.nodes.push_back(std::move(node));
  (parent < 0 ? file.scenes.front().nodes : file.nodes.at(parent).children).push_back(last_of(file.nodes));
  return last_of(file.nodes);
}

void GltfWriter::animate(int node, const char* property, int times, int values, const char* interpolation) {
  tinygltf::Animation& animation = file.animations.back();
  tinygltf::AnimationSampler& sampler = animation.samplers.emplace_back();
  sampler.input = times;
  sampler.output = values;
  sampler.interpolation = interpolation;
  tinygltf::AnimationChannel& channel = animation.channels.emplace_back();
  channel.sampler = last_of(animation.samplers);
  channel.target_node = node;
  channel.target_path = property;
}

void GltfWriter::animate_pointer(const std::string& pointer, int times, int values) {
  constexpr const char* kExtension = "KHR_animation_pointer";
  animate(-1, "pointer", times, values);
  file.animations.back().channels.back().target_extensions[kExtension] =
      tinygltf::Value(tinygltf::Value::Object{{"pointer", tinygltf::Value(pointer)}});
  file.extensionsUsed.emplace_back(kExtension);
}

std::string GltfWriter::bytes(bool binary) {
  std::ostringstream stream;
  if (!tinygltf::TinyGLTF().WriteGltfSceneToStream(&file, stream, true, binary))
    throw std::runtime_error("the glTF scene could not be encoded");
  std::string bytes = with_asset_first(stream.str(), binary);
  // The library gives every channel a node, and one with a pointer may have none.
  const std::string_view no_node = binary ? R"("node":-1,)" : R"("node": -1,)";
  if (const std::size_t at = bytes.find(no_node); at != std::string::npos)
    bytes.replace(at, no_node.size(), no_node.size(), ' ');
  return bytes;
}

}  // namespace orrery::app
