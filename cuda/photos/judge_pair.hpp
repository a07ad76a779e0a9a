// Whether two photos overlap as their matches say.
#pragma once

#include "photos/fit_homographies.hpp"
#include "photos/photo_pair.hpp"
#include "photos/study.hpp"

namespace orrery {

class PairJudge {
 public:
  /// It drops matches that stay in their place while the scene moves, such as those of a date stamp.
  PairJudge(const StudiedPhoto& first, const StudiedPhoto& second, std::vector<PixelMatch> matches);

  /// To fit a homography to.
  const std::vector<RayMatch>& rays() const { return rays_; }
  float threshold() const { return kThreshold * diagonal(cameras_[1]) / cameras_[1].fx; }

  /// Matches alone would also join two scenes that hold the same poster. So the thumbnails must agree too, over all
  /// that the homography says they share.
  std::optional<PhotoPair> judge(PhotoNumbers numbers, const Mat3& second_from_first) const;

 private:
  static constexpr float kThreshold = 0.005F;  // Of the diagonal. It allows for a lens that is not known.

  std::optional<Vec2> transfer(const Mat3& second_from_first, Vec2 pixel) const;
  /// The correlation of the thumbnails' gradients, from -1 to 1. `zoom` is the second's pixels across one of the first.
  float agreement(const Mat3& second_from_first, float zoom) const;

  std::array<const Thumbnail*, 2> thumbnails_;
  std::array<Camera, 2> cameras_;
  std::vector<PixelMatch> matches_;
  std::vector<RayMatch> rays_;
};

}  // namespace orrery
