// Reads glTF's typed views of its buffers, checking every bound.
#pragma once

#include <tiny_gltf.h>

#include <glm/vec4.hpp>
#include <span>
#include <stdexcept>

namespace orrery::render {

/// `items[index]`, or an error that names `what` is missing.
template <class T>
const T& referred(const std::vector<T>& items, int index, const char* what) {
  if (index < 0 || static_cast<std::size_t>(index) >= items.size()) {
    throw std::runtime_error(std::string("it refers to ") + what + " " + std::to_string(index) +
                             ", which does not exist");
  }
  return items[index];
}

/// A vector that glTF may leave out.
inline glm::vec4 or_default(const std::vector<double>& given, glm::vec4 value) {
  for (std::size_t i = 0; i < given.size() && i < 4; ++i) value[static_cast<int>(i)] = static_cast<float>(given[i]);
  return value;
}

/// As much of a text from the file as a message can take.
inline std::string first_line(const std::string& text) {
  return text.substr(0, std::min<std::size_t>(text.find('\n'), 200));
}

std::span<const unsigned char> bytes_of_view(const tinygltf::Model& file, int index);

/// An accessor's elements. Components that they lack are those of (0, 0, 0, 1). Doubles hold any index exactly.
/// It must hold 4x4 `matrices` or not, as told. Each of those gives four elements, its columns.
std::vector<glm::dvec4> read_accessor(const tinygltf::Model& file, int index, bool matrices = false);

}  // namespace orrery::render
