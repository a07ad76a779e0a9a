#pragma once

#include <cstdint>
#include <vector>

namespace orrery::render {

struct Size {
  int width = 0, height = 0;

  bool operator==(const Size&) const = default;
  bool empty() const { return width <= 0 || height <= 0; }
};

struct Rect {
  int left = 0, top = 0;
  Size size;

  bool operator==(const Rect&) const = default;
};

/// RGBA8, with alpha not multiplied in.
struct PanelPicture {
  Size size;
  std::vector<std::uint32_t> rgba;
};

}  // namespace orrery::render
