// Looks for a chessboard in frame after frame, until there are no more or a live source has shown enough.
#pragma once

#include "calibrate/board_finder.hpp"
#include "calibrate/estimate.hpp"
#include "cli/command_line.hpp"
#include "media/frame_queue.hpp"

namespace orrery::app {

/// What one frame gave.
struct Sighting {
  std::vector<Vec2> corners;  ///< Those that were seen.
  bool is_new = false;        ///< The board was in a new place.
  std::string objection;      ///< Why a calibration that was tried on a live source's views will not do yet.
};

class CalibrationSession {
 public:
  /// Unless it `needs_coverage`, many views of a live source are enough wherever they lie.
  CalibrationSession(const Chessboard& board, LensOption lens, SourceInfo source, bool needs_coverage = false);

  Sighting look(const SourceFrame& frame);

  bool has_enough() const { return estimate_.has_value(); }
  long frames() const { return frames_; }
  int frames_with_board() const { return collector_.offered(); }
  int places() const { return collector_.places(); }
  BoardCoverage coverage() const { return measure_coverage(shoot_, collector_.choose()); }

  /// Throws PoorViews.
  Estimate finish() const;

 private:
  std::string try_views();

  Shoot shoot_;
  LensTerms terms_;
  SourceInfo source_;
  BoardFinder finder_;
  ViewCollector collector_;
  std::vector<std::uint8_t> grey_;
  long frames_ = 0;
  int next_trial_;
  bool needs_coverage_;
  std::optional<Estimate> estimate_;
};

/// OpenCV's YAML.
std::string format_estimate(const Estimate& estimate);

}  // namespace orrery::app
