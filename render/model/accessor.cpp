#include "model/accessor.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace orrery::render {
namespace {

constexpr std::size_t kMaxElements = 100'000'000;

template <class T>
double load(const unsigned char* bytes, bool normalised) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  if (!normalised || !std::is_integral_v<T>) return static_cast<double>(value);
  return std::max(static_cast<double>(value) / static_cast<double>(std::numeric_limits<T>::max()), -1.0);
}

double load_component(const unsigned char* bytes, int type, bool normalised) {
  switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return load<std::int8_t>(bytes, normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return load<std::uint8_t>(bytes, normalised);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return load<std::int16_t>(bytes, normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return load<std::uint16_t>(bytes, normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return load<std::uint32_t>(bytes, normalised);
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return load<float>(bytes, normalised);
    default:
      throw std::runtime_error("an accessor has the unknown component type " + std::to_string(type));
  }
}

std::size_t columns_of(int components) { return components == 16 ? 4 : 1; }

struct Run {
  int view;
  std::size_t offset, count;
  int component_type, components;
  bool normalised;
};

std::vector<glm::dvec4> read_run(const tinygltf::Model& file, const Run& run, glm::dvec4 fill) {
  const tinygltf::BufferView& view = referred(file.bufferViews, run.view, "buffer view");
  const std::vector<unsigned char>& data = referred(file.buffers, view.buffer, "buffer").data;
  const auto component_bytes =
      static_cast<std::size_t>(std::max(tinygltf::GetComponentSizeInBytes(run.component_type), 1));
  const std::size_t element_bytes = component_bytes * static_cast<std::size_t>(run.components);
  const std::size_t stride = view.byteStride > 0 ? view.byteStride : element_bytes;
  if (view.byteOffset > data.size() || view.byteLength > data.size() - view.byteOffset ||
      run.offset > view.byteLength || run.count > kMaxElements ||
      (run.count > 0 && (run.count - 1) * stride + element_bytes > view.byteLength - run.offset)) {
    throw std::runtime_error("an accessor reaches past the end of buffer view " + std::to_string(run.view));
  }
  const std::size_t columns = columns_of(run.components);
  std::vector<glm::dvec4> values(run.count * columns, fill);
  for (std::size_t i = 0; i < run.count; ++i) {
    for (int k = 0; k < run.components; ++k) {
      double& value = values[i * columns + k / 4][k % 4];
      value = load_component(&data[view.byteOffset + run.offset + i * stride + k * component_bytes], run.component_type,
                             run.normalised);
      if (!std::isfinite(value))
        throw std::runtime_error("buffer view " + std::to_string(run.view) + " holds a number that is not finite");
    }
  }
  return values;
}

}  // namespace

std::span<const unsigned char> bytes_of_view(const tinygltf::Model& file, int index) {
  const tinygltf::BufferView& view = referred(file.bufferViews, index, "buffer view");
  const std::span data(referred(file.buffers, view.buffer, "buffer").data);
  if (view.byteOffset > data.size() || view.byteLength > data.size() - view.byteOffset)
    throw std::runtime_error("buffer view " + std::to_string(index) + " reaches past the end of its buffer");
  return data.subspan(view.byteOffset, view.byteLength);
}

std::vector<glm::dvec4> read_accessor(const tinygltf::Model& file, int index, bool matrices) {
  const glm::dvec4 fill{0, 0, 0, 1};
  const tinygltf::Accessor& accessor = referred(file.accessors, index, "accessor");
  const int components = tinygltf::GetNumComponentsInType(accessor.type);
  if (components < 1 || components == 9 || (components == 16) != matrices || accessor.count > kMaxElements) {
    throw std::runtime_error("accessor " + std::to_string(index) + " has the wrong type, or too many elements");
  }
  const std::size_t columns = columns_of(components);
  std::vector<glm::dvec4> values;
  if (accessor.bufferView >= 0) {
    values = read_run(file,
                      {accessor.bufferView, accessor.byteOffset, accessor.count, accessor.componentType, components,
                       accessor.normalized},
                      fill);
  } else {
    values.assign(accessor.count * columns, glm::dvec4(0));
  }
  if (!accessor.sparse.isSparse) return values;

  const auto& sparse = accessor.sparse;
  const auto count = static_cast<std::size_t>(sparse.count);
  const auto places = read_run(file,
                               {sparse.indices.bufferView, static_cast<std::size_t>(sparse.indices.byteOffset), count,
                                sparse.indices.componentType, 1, false},
                               fill);
  const auto changes = read_run(file,
                                {sparse.values.bufferView, static_cast<std::size_t>(sparse.values.byteOffset), count,
                                 accessor.componentType, components, accessor.normalized},
                                fill);
  for (std::size_t i = 0; i < count; ++i) {
    if (places[i].x < 0 || places[i].x >= static_cast<double>(accessor.count))
      throw std::runtime_error("a sparse accessor's index is out of range");
    std::copy_n(&changes[i * columns], columns, &values[static_cast<std::size_t>(places[i].x) * columns]);
  }
  return values;
}

}  // namespace orrery::render
