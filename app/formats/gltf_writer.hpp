// Builds a glTF file of one scene, with its buffer and images in it.
#pragma once

#include <tiny_gltf.h>

#include <span>

#include "media/image_file.hpp"

namespace orrery::app {

/// Each `add` returns the index of what it added.
class GltfWriter {
 public:
  GltfWriter();

  /// An accessor of `width` floats to the element.
  int add_numbers(std::span<const float> numbers, std::size_t width);
  int add_indices(std::span<const std::uint32_t> indices);
  /// Four to the element.
  int add_joints(std::span<const std::uint16_t> joints);
  int add_texture(const PictureView& picture, ImageType type, Alpha alpha);
  /// A `parent` of -1 is the scene.
  int add_node(tinygltf::Node node, int parent = -1);
  /// To the last animation.
  void animate(int node, const char* property, int times, int values, const char* interpolation = "LINEAR");
  /// The same for what is no node, by KHR_animation_pointer. A file may have one such.
  void animate_pointer(const std::string& pointer, int times, int values);

  std::string bytes(bool binary);

  tinygltf::Model file;

 private:
  int add_bytes(std::span<const std::byte> bytes);
  int add_accessor(std::span<const std::byte> bytes, int component_type, std::size_t width);
};

template <class T>
int last_of(const std::vector<T>& list) {
  return static_cast<int>(list.size()) - 1;
}

}  // namespace orrery::app
