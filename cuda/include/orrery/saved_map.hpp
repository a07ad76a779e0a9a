// A room as it is kept between runs: what it takes to find it again, and what was placed in it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "orrery/geometry.hpp"

namespace orrery {

/// All is in the world's frame and units. It holds no frame, no time, and nothing of the camera that made it.
struct SavedMap {
  static constexpr std::size_t kMaxPoints = 65536;
  static constexpr std::size_t kMaxViews = 1024;
  static constexpr std::size_t kMaxLooks = 8;

  /// At one over `inverse_depth` from `origin`, where a camera first saw it, along the unit `direction`.
  struct Point {
    Vec3 origin, direction;
    Vec3 across, down;  ///< What one pixel of its patch adds to the direction.
    float inverse_depth;
    float baseline;  ///< The widest, across the ray, over which that was measured.
    std::uint32_t rgba;
    std::array<std::uint8_t, 256> patch;              ///< 16x16 grey pixels about it.
    std::vector<std::array<std::uint64_t, 4>> looks;  ///< Its descriptors, from several sides and distances.
  };

  /// A place from which the room was seen.
  struct View {
    Rigid world_from_camera;
    std::vector<std::uint32_t> points;  ///< Into `points`, in rising order.
  };

  /// As in an AnchorResult.
  struct Anchor {
    Rigid world_from_anchor;
    float width;
  };

  std::vector<Point> points;
  std::vector<View> views;
  std::vector<std::optional<Anchor>> anchors;  ///< By their index.
  // As in a Solution.
  bool automatic_anchor = false;
  Vec3 up{0, -1, 0};
  std::optional<float> floor;
  bool metric = false;  ///< The unit is the metre.

  /// Throws std::invalid_argument, naming the cause. A tracker calls it.
  void validate() const;
};

}  // namespace orrery
