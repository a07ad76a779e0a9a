// A chessboard, as the command line names it.
#pragma once

#include <string>

#include "orrery/target.hpp"

namespace orrery::app {

/// From "9x6:0.025". Throws a UsageError that starts with `shown_as`, such as "--board 9x6:0.025".
Chessboard parse_chessboard(const std::string& text, const std::string& shown_as);
std::string format_chessboard(const Chessboard& board);

}  // namespace orrery::app
