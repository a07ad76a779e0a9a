// Simulated views of a chessboard.
#pragma once

#include <functional>

#include "support/scenes.hpp"
#include "target/chessboard.hpp"

namespace orrery::test {

constexpr Chessboard kBoard{9, 6, 0.025F};

/// The board on white paper, before a grey wall. `is_dark` may give it another pattern, by the place in squares.
app::Picture photograph_board(const Camera& camera, const Rigid& board_from_camera, const Chessboard& board = kBoard,
                              const std::function<bool(Vec2)>& is_dark = {});

std::vector<Vec2> true_corners(const Camera& camera, const Rigid& board_from_camera, const Chessboard& board = kBoard);

/// Poses that show all of `kBoard`, all over the frame, and tilted against the line of sight by up to 35 degrees
/// each way.
std::vector<Rigid> varied_poses(const Camera& camera, int count, float distance);

std::vector<Vec2> find_corners(const app::Picture& picture, const Chessboard& board = kBoard,
                               ChessboardSearch search = ChessboardSearch::kQuick);

}  // namespace orrery::test
