// Twenty frames of the demo, filmed beforehand so that filming takes no time from a benchmark.
#pragma once

#include "demo/demo.hpp"

namespace orrery::app {

/// It plays back and forth for ever. The room's last board shows only in every so many frames, or with zero, in none;
/// in the others, another picture lies there.
std::unique_ptr<Source> replay_demo(const Camera& camera, const std::vector<Board>& room, int last_board_every);

}  // namespace orrery::app
