// Reads glTF's typed views of its buffers, checking every bound.
#pragma once

#include <tiny_gltf.h>

#include <glm/vec4.hpp>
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

/// An accessor's elements. Components that they lack are taken from `fill`. Doubles hold any index exactly.
std::vector<glm::dvec4> read_accessor(const tinygltf::Model& file, int index, glm::dvec4 fill = {0, 0, 0, 1});

}  // namespace orrery::render
