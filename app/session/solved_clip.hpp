// A file whose frames were all tracked, from the first on, and then solved.
#pragma once

#include <vector>

#include "orrery/solution.hpp"
#include "outputs/journal.hpp"

namespace orrery::app {

struct SolvedClip {
  Solution solution;
  Journal journal;
  std::vector<double> seconds;  ///< The source's, for each of the solution's frames.
  bool whole = false;           ///< No frame that can be read is missing, and the solve was not cut short.

  /// The nearest. There must be one.
  std::size_t frame_at(double source_seconds) const;
};

}  // namespace orrery::app
