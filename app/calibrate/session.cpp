#include "calibrate/session.hpp"

#include <fmt/format.h>

#include "formats/calibration.hpp"
#include "math/grey_frame.hpp"

namespace orrery::app {
namespace {

// A live source has given enough with so many views and this coverage, or with twice as many and any.
constexpr int kEnoughViews = 20;
constexpr float kEnoughCoverage = 0.6F;
constexpr int kViewsBetweenTrials = 5;
constexpr int kFramesBetweenThoroughSearches = 8;  // In a video, where the next frame shows much the same.

LensTerms terms_of(LensOption lens) {
  if (lens == LensOption::kFisheye) return {true, 4};
  return {false, lens == LensOption::kRational ? 8 : 5};
}

}  // namespace

CalibrationSession::CalibrationSession(const Chessboard& board, LensOption lens, SourceInfo source, bool needs_coverage)
    : shoot_{board, source.format.width, source.format.height},
      terms_(terms_of(lens)),
      source_(std::move(source)),
      finder_(board),
      collector_(shoot_),
      next_trial_(kEnoughViews),
      needs_coverage_(needs_coverage) {}

Sighting CalibrationSession::look(const SourceFrame& frame) {
  const bool photo = !source_.images.empty();
  const GreyImage image = grey_frame(source_.format, frame.pixels, grey_);
  const ChessboardSearch search =
      photo || frames_ % kFramesBetweenThoroughSearches == 0 ? ChessboardSearch::kThorough : ChessboardSearch::kQuick;
  BoardView view{photo ? source_.image_at(frame.seconds) : fmt::format("frame {}", frames_),
                 finder_.find(image, search)};
  ++frames_;
  Sighting sighting;
  if (view.corners.empty()) return sighting;
  for (const std::optional<Vec2>& corner : view.corners) {
    if (corner) sighting.corners.push_back(*corner);
  }
  view.blur_px = measure_blur(image, shoot_.board, view.corners);
  sighting.is_new = collector_.add(std::move(view));
  if (sighting.is_new && source_.live) sighting.objection = try_views();
  return sighting;
}

std::string CalibrationSession::try_views() {
  const bool many = !needs_coverage_ && places() >= 2 * kEnoughViews;
  if (places() < next_trial_ || (!many && coverage().share < kEnoughCoverage)) return "";
  next_trial_ = places() + kViewsBetweenTrials;
  try {
    estimate_ = estimate_camera(shoot_, collector_.choose(), terms_);
    return "";
  } catch (const PoorViews& reason) {
    return reason.what();
  }
}

Estimate CalibrationSession::finish() const {
  if (frames_with_board() == 0) {
    const Chessboard& board = shoot_.board;
    throw PoorViews(
        fmt::format("no {}x{} chessboard was found in {} frame{}; --board counts the inner corners, so that is a "
                    "board of {}x{} squares, and unless it is a ChArUco board, all of it must show",
                    board.columns, board.rows, frames_, frames_ == 1 ? "" : "s", board.columns + 1, board.rows + 1));
  }
  return estimate_ ? *estimate_ : estimate_camera(shoot_, collector_.choose(), terms_);
}

std::string format_estimate(const Estimate& estimate) {
  return format_calibration(estimate.fit.camera) + fmt::format("avg_reprojection_error: {:.4f}\n", estimate.fit.rms_px);
}

}  // namespace orrery::app
