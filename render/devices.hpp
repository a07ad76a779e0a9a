#pragma once

#include <string>
#include <vector>

namespace orrery::render {

/// A line for each Vulkan device: its name, kind, version and driver, and what it lacks. Throws if Vulkan cannot start.
std::vector<std::string> describe_devices();

}  // namespace orrery::render
