// A target on a sheet of paper, at its true size, as a PDF.
#pragma once

#include <array>
#include <string>
#include <variant>

#include "orrery/target.hpp"
#include "target/chessboard.hpp"
#include "target/markers.hpp"

namespace orrery::app {

struct Paper {
  const char* name;
  float short_mm, long_mm;
};

/// The usual ones first.
constexpr std::array<Paper, 6> kPapers{{{"a4", 210, 297},
                                        {"letter", 215.9F, 279.4F},
                                        {"a3", 297, 420},
                                        {"a2", 420, 594},
                                        {"a1", 594, 841},
                                        {"a0", 841, 1189}}};

struct Sheet {
  std::variant<Target, Chessboard, NamedMarkers> target;
  std::string arguments;  ///< With which to use it, for the caption.
  Paper paper;

  /// Of one marker, if they are several. Those fill as many pages as they need.
  Vec2 target_mm() const;
};

/// Throws a FileError that names `file` if the target does not fit the paper.
std::string format_pdf(const Sheet& sheet, const std::string& file);

/// By the start of a file.
bool is_own_sheet(std::string_view start);

}  // namespace orrery::app
