#include "photos/groups.hpp"

#include <algorithm>
#include <complex>
#include <map>

#include "camera/calibrations.hpp"
#include "math/samples.hpp"

namespace orrery {
namespace {

Vec3 down_of(const std::vector<PlacedCamera>& cameras) {
  std::vector<Mat3> rotations;
  rotations.reserve(cameras.size());
  for (const PlacedCamera& placed : cameras) rotations.push_back(placed.pose.rotation);
  return find_down(rotations, std::vector<AxisScatter>(cameras.size()));
}

/// Whether some pair's photos were reached the opposite ways round. A way over a pole does not count.
bool goes_round(const Arrangement& group, const Cameras& cameras) {
  std::vector<PlacedCamera> own;
  own.reserve(group.tree.photos.size());
  for (const int photo : group.tree.photos) own.push_back(cameras[photo]);
  const Mat3 level_from_scene = find_panorama_from_scene(down_of(own), own);
  const auto axis = [&](int photo) { return level_from_scene * cameras[photo].pose.rotation.column(2); };
  const auto heading = [&](int photo) { return std::atan2(axis(photo).x, axis(photo).z); };
  PhotoPairs pairs = group.pairs;
  std::erase_if(pairs, [&](const PhotoPair* pair) {
    return greater(std::abs(axis(pair->first).y), std::abs(axis(pair->second).y)) > 0.9F;
  });
  std::map<int, float> unwrapped;
  for (const PhotoTree& tree : span_photos(group.tree.photos, pairs)) {
    unwrapped[tree.photos[0]] = heading(tree.photos[0]);
    for (std::size_t i = 1; i < tree.photos.size(); ++i) {
      const int photo = tree.photos[i];
      const float before = unwrapped[tree.pairs[i - 1]->first + tree.pairs[i - 1]->second - photo];
      unwrapped[photo] = before + wrap_angle(heading(photo) - before);
    }
  }
  return std::ranges::any_of(
      pairs, [&](const PhotoPair* pair) { return std::abs(unwrapped[pair->first] - unwrapped[pair->second]) > kPi; });
}

/// On the plane z = 0. Towards a horizon a view has no end, so it is taken only up to some times as far as its nearest
/// edge.
Extent ground_of(const Camera& camera, const Rigid& plane_from_camera) {
  constexpr int kPoints = 64;
  constexpr float kFarthest = 4;
  std::array<Vec3, kPoints> rays{};
  float steepest = 0.02F;
  for (int i = 0; i < kPoints; ++i) {
    rays.at(i) = normalized(plane_from_camera.rotation * to_ray(camera.from_pixel(border_pixel(camera, i, kPoints))));
    steepest = greater(steepest, rays.at(i).z);
  }
  const Vec3 position = plane_from_camera.translation;
  Extent extent = Extent::nothing();
  for (const Vec3& ray : rays) {
    const Vec2 place =
        Vec2{position.x, position.y} - (position.z / greater(ray.z, steepest / kFarthest)) * Vec2{ray.x, ray.y};
    extent = extent | Extent{place, place};
  }
  return extent;
}

/// The mosaic stands as most of the photos do, and is small enough for a sphere about the origin to be nearly flat
/// there.
GroupLayout lay_out_mosaic(std::vector<PlacedCamera> cameras) {
  constexpr float kHalfSide = 0.2F;
  // The mean of the angles, but for quarter turns, of which the usual one is taken.
  std::complex<float> fourfold{};
  std::vector<float> angles;
  for (const PlacedCamera& placed : cameras) {
    angles.push_back(std::atan2(placed.pose.rotation.y.x, placed.pose.rotation.x.x));
    fourfold += std::polar(1.0F, 4 * angles.back());
  }
  const float slant = std::arg(fourfold) / 4;
  std::array<int, 4> quarters{};
  for (const float angle : angles) ++quarters.at(round_to_int((angle - slant) / (kPi / 2)) & 3);
  const auto usual = static_cast<float>(std::ranges::max_element(quarters) - quarters.begin());
  const Rigid turn{rotation_from_vector({0, 0, -slant - usual * kPi / 2}), {}};

  Extent extent = Extent::nothing();
  for (auto& [camera, pose] : cameras) {
    pose = turn * pose;
    extent = extent | ground_of(camera, pose);
  }
  const Vec2 half = 0.5F * (extent.high - extent.low);
  const Vec2 centre = extent.low + half;
  const float scale = kHalfSide / greater(half.x, half.y);
  for (auto& [camera, pose] : cameras)
    pose.translation = scale * (pose.translation - Vec3{centre.x, centre.y, 0}) + Vec3{0, 0, 1};
  return {std::move(cameras), Mat3::identity(), Extent{-scale * half, scale * half}};
}

}  // namespace

PhotoGroup describe_group(const Arrangement& arrangement, const Cameras& cameras, CameraMotion motion) {
  constexpr float kInlier = 0.005F;  // Of the diagonal.
  std::map<int, std::vector<float>> squares;
  for (const int photo : arrangement.tree.photos) squares[photo];
  std::vector<float> misfits;
  for (const PhotoPair* pair : arrangement.pairs) {
    misfits.push_back(misfit_of(*pair, cameras));
    const float zoom = cameras[pair->first].scale() / cameras[pair->second].scale();
    for (const float miss : misses_of(*pair, cameras)) {
      if (miss > greater(kInlier, 2 * misfits.back()) * diagonal(cameras[pair->second].camera)) continue;
      squares[pair->first].push_back(square(zoom * miss));
      squares[pair->second].push_back(square(miss));
    }
  }
  PhotoGroup group;
  const bool flat = motion == CameraMotion::kFlat;
  const Rigid& first = cameras[squares.begin()->first].pose;
  const float unit = flat ? 1 - first.translation.z : 1;
  if (flat) group.plane_from_world = {first.rotation, {0, 0, -1}};
  for (const auto& [photo, own] : squares) {
    Rigid pose = inverse(first) * cameras[photo].pose;
    pose.translation = (1 / unit) * pose.translation;
    if (group.photos.empty()) pose = {Mat3::identity(), {}};
    float total = 0;
    for (const float value : own) total += value;
    const auto count = static_cast<int>(own.size());
    group.photos.push_back({photo, to_calibration(cameras[photo].camera), pose, count,
                            std::sqrt(total / static_cast<float>(greater(count, 1)))});
  }
  group.focal_known = arrangement.focal_known;
  if (!misfits.empty()) group.misfit = median(misfits);
  group.closed = !flat && goes_round(arrangement, cameras);
  if (group.closed) group.turn_gap = 2 * kPi * std::abs(arrangement.given_over_found - 1);
  return group;
}

GroupLayout lay_out_group(const PhotoGroup& group, CameraMotion motion) {
  std::vector<PlacedCamera> cameras;
  cameras.reserve(group.photos.size());
  for (const PlacedPhoto& placed : group.photos)
    cameras.push_back({to_camera(placed.camera), group.plane_from_world * placed.world_from_camera});
  if (motion == CameraMotion::kFlat) return lay_out_mosaic(std::move(cameras));
  const Mat3 panorama_from_scene = find_panorama_from_scene(down_of(cameras), cameras);
  return {std::move(cameras), panorama_from_scene, std::nullopt};
}

}  // namespace orrery
