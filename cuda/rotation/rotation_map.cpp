#include "rotation/rotation_map.hpp"

namespace orrery {
namespace {

/// The rotation between two views that would have been measured through `now`, had their matches been spread evenly
/// over what they share.
Mat3 through_other_lens(const Mat3& first_from_second, const Camera& then, const Camera& now) {
  constexpr int kSide = 12;
  Mat3 correlation{};
  int shared = 0;
  for (int i = 0; i < kSide * kSide; ++i) {
    const Vec2 share = (1.0F / kSide) * (to_vec2(i % kSide, i / kSide) + Vec2{0.5F, 0.5F});
    const Vec2 second{share.x * static_cast<float>(now.width) - 0.5F, share.y * static_cast<float>(now.height) - 0.5F};
    const std::optional<Vec2> first = project(then, first_from_second * to_ray(then.from_pixel(second)));
    if (!first || !then.shows(*first)) continue;
    correlation =
        correlation + outer(normalized(to_ray(now.from_pixel(*first))), normalized(to_ray(now.from_pixel(second))));
    ++shared;
  }
  return shared < kSide ? first_from_second : cast<float>(orthonormalized(cast<double>(correlation)));
}

}  // namespace

Orientation RotationMap::resolve(const RelativeRotation& relative_rotation) const {
  Mat3 keyframe_from_camera = relative_rotation.orientation.at(focal_scale);
  Camera then = with_focal_scale(camera, relative_rotation.orientation.focal_scale / focal_scale);
  const float change =
      std::abs(then.lens.k1 - relative_rotation.radial.x) + std::abs(then.lens.k2 - relative_rotation.radial.y);
  if (change > 1e-4F) {
    then.lens = Lens{.k1 = relative_rotation.radial.x, .k2 = relative_rotation.radial.y}.with_fold();
    keyframe_from_camera = through_other_lens(
        keyframe_from_camera, with_focal_scale(then, focal_scale / relative_rotation.orientation.focal_scale), camera);
  }
  const Mat3 scene_from_keyframe = scene_from(relative_rotation.keyframe);
  // A keyframe may be resolved again and again, and rounding errors would compound.
  return {orthonormalized(scene_from_keyframe * keyframe_from_camera),
          keyframes[relative_rotation.keyframe].orientation.d_rotation_d_focal_scale +
              scene_from_keyframe * relative_rotation.orientation.d_rotation_d_focal_scale,
          focal_scale};
}

Mat3 RotationMap::resolve_smoothly(const RelativeRotation& relative_rotation) const {
  const Mat3 own = resolve(relative_rotation).scene_from_camera;
  const Vec3 turn = rotation_to_vector(relative_rotation.orientation.scene_from_camera);
  int next = -1;
  float least_aside = 0.5F * norm(turn);
  float share = 0;
  for (int i = relative_rotation.keyframe + 1; i < std::ssize(keyframes); ++i) {
    if (keyframes[i].relative_rotation.keyframe != relative_rotation.keyframe ||
        keyframes[i].role != KeyframeRole::kTracked)
      continue;
    const Vec3 way = rotation_to_vector(keyframes[i].relative_rotation.orientation.scene_from_camera);
    const float along = clamp(dot(turn, way) / (squared_norm(way) + 1e-9F), 0.0F, 1.0F);
    if (const float aside = norm(turn - along * way); aside < least_aside) {
      least_aside = aside;
      share = along;
      next = i;
    }
  }
  if (next < 0) return own;
  const Vec3 correction =
      rotation_to_vector(scene_from(next) * transpose(resolve(keyframes[next].relative_rotation).scene_from_camera));
  return rotation_from_vector(share * correction) * own;
}

void RotationMap::set_focal_scale(float new_focal_scale) {
  camera = with_focal_scale(camera, new_focal_scale / focal_scale);
  focal_scale = new_focal_scale;
}

void RotationMap::set_camera(const IntrinsicsEstimator& intrinsics) {
  camera = intrinsics.camera();
  focal_scale = intrinsics.focal_scale();
}

}  // namespace orrery
