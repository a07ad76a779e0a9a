#include "target/chessboard.hpp"

#include <fmt/format.h>

#include <charconv>

#include "cli/report.hpp"
#include "math/vector.hpp"

namespace orrery::app {

Chessboard parse_chessboard(const std::string& text, const std::string& shown_as) {
  const char* at = text.data();
  const char* last = at + text.size();
  const auto number = [&](auto& value) {
    const auto [end, error] = std::from_chars(at, last, value);
    at = end;
    return error == std::errc();
  };
  const auto sign = [&](char expected) { return at != last && *at++ == expected; };
  const auto refusal = [&](const std::string& cause) { return UsageError(shown_as + ": " + cause); };

  Chessboard board;
  if (!(number(board.columns) && sign('x') && number(board.rows) && sign(':') && number(board.square_m) && at == last))
    throw refusal("give the inner corners across and down, and a square's side in metres, as in 9x6:0.025");
  if (lesser(board.columns, board.rows) < Chessboard::kMinCorners ||
      greater(board.columns, board.rows) > Chessboard::kMaxCorners)
    throw refusal(fmt::format("a chessboard must have from {} to {} inner corners each way", Chessboard::kMinCorners,
                              Chessboard::kMaxCorners));
  if (!(board.square_m >= 1e-4F && board.square_m <= 2))
    throw refusal("a square's side must be in metres, from 0.0001 to 2, as in :0.025");
  return board;
}

std::string format_chessboard(const Chessboard& board) {
  return fmt::format("{}x{}:{}", board.columns, board.rows, board.square_m);
}

}  // namespace orrery::app
