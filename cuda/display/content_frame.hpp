// All that content is drawn by, whether it comes from the tracker or from a solution.
#pragma once

#include "anchors/anchor_pose.hpp"
#include "orrery/display.hpp"

namespace orrery {

struct ContentFrame {
  BundleLens lens;
  Mat3 room_from_camera = Mat3::identity();  ///< For the light.
  bool posed = false;
  Rigid world_from_camera{Mat3::identity(), {}};
  std::optional<Vec3> up;  ///< In the world.
  double seconds = 0;
  bool on_target = false;  ///< The world is a target.
  std::array<ContentPose, kMaxContents> contents{};

  /// The shown one whose origin is nearest the frame's centre, or -1 if none has its origin in the frame.
  ORRERY_HD int most_central() const {
    int best = -1;
    float least = 0.5F;
    for (int i = 0; i < kMaxContents; ++i) {
      if (!contents[i].shown) continue;
      const float off = squared_norm(lens.place_of(origin_pixel(i)));
      if (off < least) best = i;
      least = lesser(least, off);
    }
    return best;
  }

  ORRERY_HD Vec2 origin_pixel(int content) const {
    return project_or(lens.camera, contents[content].camera_from_target.translation, kNoPixel);
  }
};

/// The anchor whose content this is, or -1 if it is a target's.
ORRERY_HD int anchor_of(int content, const DisplayOptions& options, bool target_is_world, bool anchors_chosen) {
  if (content < options.first_anchor_content || (content == 0 && target_is_world && !anchors_chosen)) return -1;
  return content - options.first_anchor_content;
}

ORRERY_HD ContentPose on_anchor(const SeenAnchor& seen, const DisplayOptions& options, bool metric) {
  const Sim3& pose = seen.camera_from_anchor;
  const float unit = options.true_to_scale && metric ? 1 : pose.scale / options.anchor_content_width_m;
  return {true, {pose.rotation, (1 / unit) * pose.translation}, unit, seen.velocity};
}

}  // namespace orrery
