#include "photos/judge_pair.hpp"

#include <algorithm>

namespace orrery {
namespace {

/// A homography absorbs any focal length, and a long one would only leave floats too few digits.
Camera camera_for_matching(const Camera& camera) {
  return camera.lens.distorts() && camera.fx < diagonal(camera)
             ? camera
             : Camera::from_field_of_view(camera.width, camera.height, 1);
}

}  // namespace

PairJudge::PairJudge(const StudiedPhoto& first, const StudiedPhoto& second, std::vector<PixelMatch> matches)
    : thumbnails_{&first.thumbnail, &second.thumbnail},
      cameras_{camera_for_matching(first.camera), camera_for_matching(second.camera)},
      matches_(std::move(matches)) {
  constexpr float kUnmoved = 0.5F;
  const auto stays = [&](const PixelMatch& match) {
    return norm(match.first - match.second) < kThreshold * diagonal(cameras_[1]);
  };
  if (std::ranges::count_if(matches_, stays) > 2 && agreement(Mat3::identity(), 1) < kUnmoved)
    std::erase_if(matches_, stays);
  const auto ray = [&](int photo, Vec2 pixel) { return normalized(to_ray(cameras_.at(photo).from_pixel(pixel))); };
  for (const PixelMatch& match : matches_) rays_.push_back({ray(0, match.first), ray(1, match.second)});
}

std::optional<Vec2> PairJudge::transfer(const Mat3& second_from_first, Vec2 pixel) const {
  return project(cameras_[1], second_from_first * to_ray(cameras_[0].from_pixel(pixel)));
}

std::optional<PhotoPair> PairJudge::judge(PhotoNumbers numbers, const Mat3& second_from_first) const {
  constexpr float kNear = 3;  // Thresholds. Parallax and the lens move true matches so far.
  constexpr float kMostZoom = 8;
  constexpr float kMostStretch = 3;
  PhotoPair pair{numbers.first, numbers.second, {}, 0};
  std::vector<Vec2> spots;  // A corner is found at several scales.
  Vec2 centre{};
  for (std::size_t i = 0; i < matches_.size(); ++i) {
    const float error2 = rays_[i].miss2(second_from_first) / square(threshold());
    if (!(error2 < square(kNear))) continue;
    const PixelMatch& match = pair.matches.emplace_back(matches_[i]);
    const auto same = [&](Vec2 spot) {
      return squared_norm(spot - match.first) < square(kThreshold * diagonal(cameras_[0]));
    };
    if (error2 > 1 || (spots.size() < 50 && std::ranges::any_of(spots, same))) continue;
    spots.push_back(match.first);
    centre = centre + match.first;
  }
  const auto inliers = static_cast<float>(spots.size());
  if (inliers < 8) return std::nullopt;

  centre = (1 / inliers) * centre;
  const float step = 0.01F * diagonal(cameras_[0]);
  const auto at = [&](Vec2 shift) { return transfer(second_from_first, centre + step * shift).value_or(Vec2{}); };
  const Mat2 d_second_d_first{(1 / step) * (at({1, 0}) - at({0, 0})), (1 / step) * (at({0, 1}) - at({0, 0}))};
  const float area = determinant(d_second_d_first);
  const float zoom = std::sqrt(area);
  const float in_frames = zoom * diagonal(cameras_[0]) / diagonal(cameras_[1]);
  const float stretch = (squared_norm(d_second_d_first.x) + squared_norm(d_second_d_first.y)) / area;
  if (!(in_frames > 1 / kMostZoom && in_frames < kMostZoom && stretch < kMostStretch + 1 / kMostStretch))
    return std::nullopt;

  // The more matches there are, the more of the overlap may have moved or show parallax.
  const float agreed = agreement(second_from_first, zoom);
  if (!(agreed > 0.33F + 2 / inliers)) return std::nullopt;
  pair.strength = inliers * agreed;
  return pair;
}

float PairJudge::agreement(const Mat3& second_from_first, float zoom) const {
  constexpr float kEdge = 0.1F;  // A stronger step counts no more, so that no one edge decides.
  constexpr float kLeastEdges = 10;
  const Shrinking& size = thumbnails_[0]->shrinking;
  const Shrinking& their_size = thumbnails_[1]->shrinking;
  const Image<const Texel> theirs{thumbnails_[1]->texels.data(), their_size.width, their_size.height};
  const auto measured = [](const Texel& texel) { return texel.clipped < 0.5F && texel.log_light.y > -7.5F; };
  std::vector<std::optional<Vec2>> both(size.area());
  for (int i = 0; i < size.area(); ++i) {
    const std::optional<Vec2> pixel =
        transfer(second_from_first, size.to_frame(to_vec2(i % size.width, i / size.width)));
    if (!pixel || !cameras_[1].shows(*pixel)) continue;
    const Texel own = thumbnails_[0]->texels[i];
    const Texel other = interpolate(theirs, their_size.from_frame(*pixel));
    if (measured(own) && measured(other)) both[i] = Vec2{own.log_light.y, other.log_light.y};
  }
  const int reach = greater(round_to_int(2 * their_size.factor.x / (zoom * size.factor.x)), 2);
  Vec3 total{};
  const auto add = [&](const std::optional<Vec2>& from, const std::optional<Vec2>& to) {
    if (!from || !to) return;
    const Vec2 step = *to - *from;
    const float own = step.x / (std::abs(step.x) + kEdge);
    const float other = step.y / (std::abs(step.y) + kEdge);
    total = total + Vec3{own * own, other * other, own * other};
  };
  for (int i = 0; i < size.area(); ++i) {
    if (i % size.width + reach < size.width) add(both[i], both[i + reach]);
    if (i / size.width + reach < size.height) add(both[i], both[i + reach * size.width]);
  }
  return total.z / (std::sqrt(total.x * total.y) + kLeastEdges);
}

}  // namespace orrery
