// A clip's solve, as a scene keeps it.
#pragma once

#include "orrery/solution.hpp"

namespace orrery::app {

struct KeptSolve {
  Solution solution;            ///< With its anchors, and without the chosen floor, origin and scale.
  std::vector<double> seconds;  ///< The source's, for each of its frames.
  std::uint32_t inputs = 0;     ///< A checksum of what it was solved from.
};

std::string format_solve(const KeptSolve& solve);
/// Throws a FileError for that name, unless the solve is whole and valid.
KeptSolve parse_solve(std::string_view bytes, const std::string& name);

/// With the header that suits it.
std::string solve_with_body(std::string_view body);

}  // namespace orrery::app
