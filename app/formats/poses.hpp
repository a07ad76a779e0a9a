// Poses as text: the log's JSON lines and the TUM trajectory.
#pragma once

#include <string>
#include "orrery/solution.hpp"

namespace orrery::app {

/// The members `position` and `orientation`.
template <class T>
std::string json_pose(const RigidTransform<T>& pose);

const char* name_of(TrackingState state);

/// With its newline.
std::string format_log_line(long frame, double time, const std::string& backend, const TrackingResult& result);
/// A `reason` takes the place of the frame's own. It holds nothing that JSON must escape.
std::string format_log_line(long frame, const std::string& backend, const FrameSolution& solved, Vec2 readout,
                            const char* reason = nullptr);

std::string format_tum(const std::vector<TimedPose>& poses);

/// Whether a file starts just as those two write it. Other programs' TUM files have comments, or other decimals.
bool is_own_log(std::string_view start);
bool is_own_tum(std::string_view start);

}  // namespace orrery::app
