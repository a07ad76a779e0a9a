// What the frame reports of a target, and what is kept for the next.
#pragma once

#include "targets/planar/seeds.hpp"

namespace orrery {

struct RecordTarget {
  static constexpr int kThreads = 32;

  TargetViews views;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int index = team.index();
    if (views.targets[index].is_markers) return;
    TargetMemory& memory = views.memory[index];
    TargetDetection& detection = views.detections->all[index];
    if (!memory.measured.found || memory.outdone) {
      return team.once([&] {
        detection = {{}, memory.measured.found ? TargetRefusal::kLookalike : memory.refusal};
        detection.mirrored = memory.mirrored;
        memory.patience = greater(memory.patience - 1, 0);
        memory.turn_rate = memory.velocity = {};
      });
    }
    const float seconds = detection.seen && memory.followed && !views.intrinsics->jumped() ? views.elapsed(index) : 0;
    const UncertainPose filtered = memory.filter.update(team, with_covariance(memory.measured, memory.shared_errors),
                                                        static_cast<double>(seconds));
    team.once([&] {
      remember(memory, views.alignments[index].blur, seconds);
      memory.filtered = filtered;
      detection = {{true, memory.followed, views.alignments[index].agreeing, inverse(filtered.pose)},
                   TargetRefusal::kNone,
                   views.targets[index].half_size(),
                   memory.shape};
      detection.outline(*views.camera);
      memory.shape = memory.shape_estimate.shape();
    });
  }

  /// `seconds` is zero if the last frame says nothing of the motion.
  ORRERY_HD void remember(TargetMemory& memory, const Blur& blur, float seconds) const {
    constexpr float kFading = 0.9F;  // Each frame.
    const Rigid pose{orthonormalized(memory.measured.camera_from_world.rotation),
                     memory.measured.camera_from_world.translation};
    memory.turn_rate = memory.velocity = {};
    if (seconds > 0) {
      const Rigid motion = pose * inverse(memory.camera_from_target);
      memory.turn_rate = (1 / seconds) * rotation_to_vector(motion.rotation);
      memory.velocity = (1 / seconds) * motion.translation;
      const Vec2 speed = (1 / seconds) * Flow::between(memory.camera_from_target, pose, *views.camera).shift;
      memory.streaks = kFading * memory.streaks + std::abs(dot(blur.streak, speed));
      memory.speeds = kFading * memory.speeds + squared_norm(speed);
    }
    memory.mirrored = false;
    memory.patience = views.options.frames_of_patience;
    memory.steady = seconds > 0 && !memory.would_drop(memory.present, views.options) ? memory.steady + 1 : 0;
    memory.was_present = memory.present;
    memory.seconds = views.input->seconds;
    memory.camera_from_target = pose;
    // What a coarse level says of the lens's softness is too rough to keep.
    memory.softness2 = lesser(blur.softness2, memory.softness2 + 0.5F);
  }
};

}  // namespace orrery
