// The tracks of a made-up clip, with no pictures.
#pragma once

#include <functional>

#include "reconstruction/solve_clip.hpp"
#include "support/scenes.hpp"

namespace orrery::test {

/// A camera in a room of points, 30 frames a second. A point that leaves the frame returns as a new track that looks
/// alike.
struct ClipRecipe {
  int frames = 60;
  std::function<Rigid(float)> path;  ///< By the frame, also between frames.
  BundleLens lens{small_camera()};
  std::function<float(int)> zoom = [](int /*frame*/) { return 1.0F; };
  std::function<int(int)> room = [](int /*frame*/) { return 0; };  ///< No track lasts through a change, or below zero.
  float mover_share = 0;                                           ///< Of the points, which sway together.
  int caption_tracks = 0;
  std::size_t capacity = TrackStore::kCapacity;
  ReconstructionOptions options;
};

struct SolvedClip {
  ClipRecipe recipe;
  ClipSolution solution;

  int solved_frames() const;
  const SolvedFrame& frame(int index) const;
  /// Of the frames of one map: the RMS miss of the positions after a similarity fit, in metres, and the worst of the
  /// rotations against the first, in degrees.
  float position_error(int map = 0) const;
  float rotation_error(int map = 0) const;
};

/// As from a camera of which nothing is known, unless there is a prior.
SolvedClip solve_made_up(const ClipRecipe& recipe, const std::optional<ClipPrior>& prior = {},
                         const SolveProgress& progress = {});

}  // namespace orrery::test
