// What is shown of a solution.
#pragma once

#include <memory>

#include "display/content_frame.hpp"
#include "orrery/solution.hpp"
#include "slam/map/cloud.hpp"

namespace orrery {

/// Whether its position and the size of its scene were measured.
bool has_position(const FrameSolution& frame);

PosedCamera solved_camera(const Solution& solution, std::size_t frame);
ViewPose solved_view_pose(const Solution& solution, std::size_t frame);

ContentFrame solved_content(const Solution& solution, std::size_t frame, const DisplayOptions& options, int contents);

/// Its points and its path.
std::unique_ptr<Cloud> solved_cloud(const Solution& solution);

}  // namespace orrery
