// The floor, the origin and the scale, as a user has marked them in the frames.
#pragma once

#include <optional>
#include <vector>

#include "orrery/geometry.hpp"

namespace orrery {
struct Solution;
}

namespace orrery::app {

class Journal;

struct WorldMark {
  long frame;  ///< As `FrameTime::number`.
  Vec2 pixel;
  std::optional<double> seconds;  ///< The source's. The window sets it, and `frame` then does not count.
};

struct WorldMarks {
  bool level = false;             ///< Even if there is a target.
  std::vector<WorldMark> floor;   ///< None for the one that is found, or one, or three.
  std::vector<WorldMark> origin;  ///< None or one.
  std::vector<WorldMark> scale;   ///< None or two,
  float metres = 1;               ///< and how far apart they are.

  bool has_pixels() const { return !floor.empty() || !origin.empty() || !scale.empty(); }
  bool any() const { return level || has_pixels(); }
};

/// With `any`, a world that is no target is levelled too. It throws as `Solution::set_world` does.
void set_world(const WorldMarks& marks, const Journal& journal, Solution& solution);

}  // namespace orrery::app
