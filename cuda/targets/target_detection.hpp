// What a frame showed of each target. It is all that rotation tracking and SLAM know of targets.
#pragma once

#include <array>

#include "camera/camera.hpp"
#include "math/rigid.hpp"
#include "orrery/target.hpp"
#include "orrery/tracking_result.hpp"
#include "targets/planar/target_shape.hpp"

namespace orrery {

/// Why a target is not reported.
enum class TargetRefusal : std::uint8_t {
  kNotDetected,
  kPatchesDisagree,
  kNoPose,
  kTooLittlePresent,
  kUncertain,
  kMisfit,
  kMayHaveSlipped,
  kLookalike,
  kMirrored,
  kNone,
};

const char* describe(TargetRefusal refusal);

/// With fewer patches, a target tells where it is in the frame, but the camera's position only roughly.
constexpr int kAmplePatches = 60;

struct TargetDetection : TargetResult {
  TargetRefusal refusal = TargetRefusal::kNotDetected;
  Vec2 half_size{};  ///< In metres.
  TargetShape shape{};

  /// For what lies on the picture. Not quite rigid.
  ORRERY_HD Rigid camera_from_picture() const { return camera_from_target * Rigid{shape.matrix(), {}}; }

  /// Sets the `corners` from the rest.
  ORRERY_HD void outline(const Camera& camera) {
    for (int i = 0; i < 4; ++i) corners[i] = project_anyway(camera, camera_from_picture() * corner_of(half_size, i));
  }
};

struct TargetDetections {
  std::array<TargetDetection, kMaxAllTargets> all{};

  ORRERY_HD const TargetDetection& operator[](int target) const { return all[target]; }

  /// -1 if there is none.
  ORRERY_HD int first_seen() const {
    for (int i = 0; i < kMaxAllTargets; ++i) {
      if (all[i].seen) return i;
    }
    return -1;
  }

  /// Whether a pixel is clear of every target in view, and of the fingers around it. Targets may move, so what lies on
  /// them says nothing of the scene.
  ORRERY_HD bool leave_clear(const Camera& camera, Vec2 pixel) const {
    constexpr float kBorder = 1.15F;  // The factor on a target's size.
    for (int i = 0; i < kMaxAllTargets; ++i) {
      if (!all[i].seen) continue;
      const Rigid target_from_camera = inverse(all[i].camera_from_target);
      const Vec3 ray = target_from_camera.rotation * to_ray(camera.from_pixel(pixel));
      const Vec3 hit = target_from_camera.translation - (target_from_camera.translation.z / ray.z) * ray;
      const Vec2 half = kBorder * all[i].half_size;
      if (ray.z > 0 && std::abs(hit.x) < half.x && std::abs(hit.y) < half.y) return false;
    }
    return true;
  }
};

}  // namespace orrery
