#pragma once

#include <string>
#include <vector>

namespace orrery {

/// A line for each card that CUDA sees: its name, architecture and memory. Where there is none, `probe_cuda` says why.
std::vector<std::string> describe_cuda_cards();

}  // namespace orrery
