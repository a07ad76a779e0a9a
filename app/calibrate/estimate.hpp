// From views of a chessboard to a calibration that can be trusted, or to the reason why there is none.
#pragma once

#include <stdexcept>

#include "calibrate/lens_fit.hpp"

namespace orrery::app {

constexpr int kMinViews = 5;

/// The views do not fix the camera. It says what to do.
class PoorViews : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Estimate {
  LensFit fit;
  std::vector<BoardView> views;      ///< Those that were used.
  std::vector<std::string> dropped;  ///< The names of those that fitted far worse.
  std::vector<std::string> advice;
  BoardCoverage coverage;
};

/// It takes fewer terms than asked for, if more would fold the lens back inside the frame. Throws PoorViews.
Estimate estimate_camera(const Shoot& shoot, std::vector<BoardView> views, LensTerms terms);

}  // namespace orrery::app
