// What the final solve makes of a clip's tracks.
#pragma once

#include "reconstruction/reconstruction.hpp"

namespace orrery {

struct SolvedFrame {
  int map;
  Rigid map_from_camera;
  float zoom;
  bool has_position;  ///< Otherwise only its rotation was measured, and its position is the last known one.
  int inliers;
  float error_px;       ///< RMS, of the inliers.
  float inverse_depth;  ///< Of a typical point.
};

struct ClipSolution {
  bool has_lens = false;  ///< There was a map or a target to tell it.
  BundleLens lens;
  bool focal_told = false;               ///< Otherwise it is the guess, or the given one.
  bool target_leads = false;             ///< The lens is the target's.
  std::optional<Reconstruction> target;  ///< With that lens.
  /// Of shots that never meet, those of more frames first. Each begins at its first camera, and its unit is the
  /// distance of a typical point from there, unless it holds known points.
  std::vector<Reconstruction> maps;
  std::vector<std::optional<SolvedFrame>> frames;  ///< Nothing for one that fits no map.
  std::optional<float> contradicting_focal;        ///< What the tracks say, if that is plainly not the given one.
  bool hurried = false;                            ///< It was stopped before it had been refined.
};

}  // namespace orrery
