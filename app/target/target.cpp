#include "target/target.hpp"

#include <fmt/format.h>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "outputs/output_checks.hpp"
#include "target/grade.hpp"
#include "target/sheet.hpp"
#include "target/target_file.hpp"

namespace orrery::app {
namespace {

std::string grade_chessboard(const Chessboard& board) {
  if ((board.columns + board.rows) % 2 != 0)
    return "Grade: good: a chessboard is found whenever all of it is in view\n";
  return "Grade: fair: it serves to calibrate, but as a target it may flip\n"
         "Symmetric: it looks the same upside down. Choose one odd and one even count, as in 9x6.\n";
}

void write_sheet(const Sheet& sheet, const std::string& file) {
  write_file(file, format_pdf(sheet, file));
  const Vec2 size = sheet.target_mm();
  print(fmt::format("Wrote {}: {:.1f} x {:.1f} mm on {} paper. Print it at 100%, and use it with {}\n", file, size.x,
                    size.y, sheet.paper.name, sheet.arguments));
}

}  // namespace

void run(const TargetOptions& options) {
  const Paper paper = kPapers.at(options.paper);
  const bool printing = !options.print.empty();
  if (names_chessboard(options.target)) {
    const std::string counts = options.target.substr(kChessboardPrefix.size());
    const Chessboard board = parse_chessboard(counts, options.target);
    if (printing) check_outputs({.sheet = options.print}, {}, options.overwrite);
    print(grade_chessboard(board));
    if (printing)
      write_sheet({board, fmt::format("--target {} or --board {}", options.target, counts), paper}, options.print);
    return;
  }
  if (names_markers(options.target)) {
    const NamedMarkers markers = parse_markers(options.target, options.target);
    if (printing) check_outputs({.sheet = options.print}, {}, options.overwrite);
    print("Grade: good: a marker is found whenever all of it is in view, with some white about it\n");
    if (printing) write_sheet({markers, "--target " + format_markers(markers), paper}, options.print);
    return;
  }
  // One that is too large to track can still be graded and printed.
  Target picture = read_target_picture(options.target, options.target, 2 * kMaxPixels);
  if (printing) check_outputs({.sheet = options.print}, {picture.name}, options.overwrite);
  print(grade_target(picture));
  if (!printing) return;
  const std::string name =
      picture.name == kBuiltInName ? "builtin" : std::filesystem::path(picture.name).filename().string();
  const std::string arguments = fmt::format("--target {}:{:g}", name, picture.width_m);
  write_sheet({std::move(picture), arguments, paper}, options.print);
}

}  // namespace orrery::app
