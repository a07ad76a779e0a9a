#pragma once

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

}  // namespace orrery::render
