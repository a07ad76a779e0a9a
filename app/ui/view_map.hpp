#pragma once

#include "ui/widgets.hpp"

namespace orrery::app {

/// Between the frame's pixels and the window's, whose corners are whole numbers.
struct ViewMap {
  render::Rect area;
  Vec2 frame;
  bool mirrored;

  Vec2 of_share(Vec2 share) const {
    return corner_of(area) + Vec2{(mirrored ? 1 - share.x : share.x) * size_of(area).x, share.y * size_of(area).y};
  }
  Vec2 to_window(Vec2 pixel) const { return of_share({(pixel.x + 0.5F) / frame.x, (pixel.y + 0.5F) / frame.y}); }
  Vec2 to_pixel(Vec2 point) const {
    const Vec2 own = point - corner_of(area);
    const float across = own.x / size_of(area).x;
    return {(mirrored ? 1 - across : across) * frame.x - 0.5F, own.y / size_of(area).y * frame.y - 0.5F};
  }
};

inline Vec2 pointer() { return from_imgui(ImGui::GetIO().MousePos) + Vec2{0.5F, 0.5F}; }

}  // namespace orrery::app
