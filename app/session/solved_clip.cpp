#include "session/solved_clip.hpp"

#include <algorithm>
#include <cmath>

namespace orrery::app {

std::size_t SolvedClip::frame_at(double source_seconds) const {
  // A damaged file's times need not be in order.
  const auto off = [&](double own) { return std::abs(own - source_seconds); };
  return std::ranges::min_element(seconds, {}, off) - seconds.begin();
}

}  // namespace orrery::app
