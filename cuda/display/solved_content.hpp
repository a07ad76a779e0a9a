// What is shown of a solution.
#pragma once

#include <memory>

#include "display/content_frame.hpp"
#include "orrery/solution.hpp"
#include "slam/map/cloud.hpp"

namespace orrery {

ContentFrame solved_content(const Solution& solution, std::size_t frame, const DisplayOptions& options, int contents);

/// Its points and its path.
std::unique_ptr<Cloud> solved_cloud(const Solution& solution);

}  // namespace orrery
