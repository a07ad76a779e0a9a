#include "formats/solve_file.hpp"

#include <algorithm>
#include <cmath>

#include "cli/report.hpp"
#include "exec/byte_archive.hpp"
#include "formats/sealed.hpp"

namespace orrery::app {
namespace {

constexpr Seal kSolveSeal{"Orrery solve\r\n", 1, "solve"};

/// The solution's bytes follow.
void visit_solve_head(auto& archive, auto& solve) {
  archive.numbers(solve.inputs);
  archive.list(solve.seconds, INT32_MAX, [&](auto& seconds) { archive.numbers(seconds); });
}

}  // namespace

std::string solve_with_body(std::string_view body) { return kSolveSeal.around(body); }

std::string format_solve(const KeptSolve& solve) {
  ByteWriter body;
  visit_solve_head(body, solve);
  return solve_with_body(body.bytes.append(solve.solution.to_bytes()));
}

KeptSolve parse_solve(std::string_view bytes, const std::string& name) {
  ByteReader reader{kSolveSeal.body_of(bytes, name)};
  KeptSolve solve;
  try {
    visit_solve_head(reader, solve);
    solve.solution = Solution::from_bytes(reader.rest);
    if (solve.seconds.size() != solve.solution.frames.size() ||
        !std::ranges::all_of(solve.seconds, [](double seconds) { return std::abs(seconds) < 1e12; }))
      throw std::invalid_argument("its times are not those of its frames");
  } catch (const std::invalid_argument& error) {
    throw FileError(name, std::string("the solve is damaged: ") + error.what());
  }
  return solve;
}

}  // namespace orrery::app
