// The camera against each marker, and against each set of them.
#pragma once

#include "targets/fiducial/marker_memory.hpp"
#include "targets/fiducial/marker_slot.hpp"
#include "targets/planar/patch_pose.hpp"
#include "targets/planar/target_memory.hpp"

namespace orrery {

/// One team for each slot.
struct FollowMarkers {
  static constexpr int kThreads = 128;
  using Scratch = MarkerScratch;
  /// Where it is tried, in turn. If a marker touches something dark, OpenCV may give a quad within its border.
  enum Start : int { kPredicted, kDetected, kWidened };

  TargetViews views;
  MarkerSlots* slots;
  MarkerMemory* markers;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    constexpr float kLongestStep = 0.25F;  // Seconds. The last motion tells nothing of a longer gap.
    const MarkerOrder order = slots->orders[team.index()];
    MarkerMemory& memory = markers[team.index()];
    const bool known = order.active && !order.fresh && memory.known;
    const bool was_seen = known && memory.seen;
    team.once([&] {
      memory.seen = false;
      memory.known = known;
      if (order.active) slots->results[team.index()] = {};
    });
    if (!order.active) return;
    const Camera& camera = *views.camera;
    const MarkerAligner aligner(views.frame, camera, order.code, s);
    const float elapsed = seconds_between(memory.seconds, views.input->seconds);
    const float ahead = was_seen && elapsed < kLongestStep ? elapsed : 0;
    MarkerFit fit{};
    bool followed = false;
    for (int start = known ? kPredicted : kDetected; start <= (order.detected ? kWidened : kPredicted) && !fit.found;
         ++start) {
      followed = start == kPredicted;
      Quad quad{};
      for (int i = 0; i < 4; ++i)
        quad[i] = camera.from_pixel(followed ? memory.corners[i] + ahead * memory.velocities[i] : order.corners[i]);
      const float size = start == kWidened ? 1 + 1 / static_cast<float>(order.code.side) : 1;
      fit = aligner.align(team,
                          {MarkerInFrame::through(quad).ray_from_marker * Mat3{{size, 0, 0}, {0, size, 0}, {0, 0, 1}}});
    }
    if (fit.found) conclude(team, aligner, order, fit, followed, followed ? ahead : 0);
  }

  /// `seconds` is zero if the last frame says nothing of the motion.
  template <class Team>
  ORRERY_TEAM void conclude(Team& team, const MarkerAligner& aligner, const MarkerOrder& order, const MarkerFit& fit,
                            bool followed, float seconds) const {
    MarkerMemory& memory = markers[team.index()];
    const Camera& camera = *views.camera;
    const float half_side = views.targets[order.target].half_size().x;
    aligner.write_patches(team, fit, half_side, memory.edges.data());
    const PatchProblem problem{memory.edges.data(), fit.edges, square(fit.noise_px), {}, 1};
    const Mat3 marker_from_target{{1 / half_side, 0, 0}, {0, 1 / half_side, 0}, {0, 0, 1}};
    Rigid start = pose_of_homography(fit.place.ray_from_marker * marker_from_target);
    // Its two poses meet where it is face-on, and only its turn tells which of them leaves that view.
    if (followed)
      start.rotation = rotation_from_vector(seconds * memory.turn_rate) * memory.camera_from_marker.rotation;
    float twin_evidence = followed ? memory.twin_evidence : 0;
    const PoseFit pose = fit_both_ways(team, problem, start, followed, views.options.min_twin_evidence, twin_evidence);
    if (!pose.found) return;
    const float shared = shared_errors(team, problem, fit.edges, pose.camera_from_world);
    const UncertainPose filtered = memory.filter.update(team, with_covariance(pose, shared),
                                                        views.intrinsics->jumped() ? 0 : static_cast<double>(seconds));
    team.once([&] {
      constexpr float kEasing = 0.3F;  // The share of a change of its turn that is believed at once.
      const Quad in_plane = fit.place.corners();
      Quad corners{};
      for (int i = 0; i < 4; ++i) {
        corners[i] = camera.to_pixel(in_plane[i]);
        memory.velocities[i] = seconds > 0 ? (1 / seconds) * (corners[i] - memory.corners[i]) : Vec2{};
      }
      Rigid reported = inverse(filtered.pose);
      reported.rotation = orthonormalized(reported.rotation);
      const Vec3 turn = rotation_to_vector(reported.rotation * transpose(memory.camera_from_marker.rotation));
      memory.turn_rate = seconds > 0 ? (1 - kEasing) * memory.turn_rate + (kEasing / seconds) * turn : Vec3{};
      // As many patches as a picture of its size would have.
      const float area = 0.5F * determinant(Mat2{corners[2] - corners[0], corners[3] - corners[1]});
      const int patches = clamp(round_to_int(area / kPatchArea), 1, fit.agreeing);
      slots->results[team.index()] = memory.result = {true, followed, patches, reported, corners, order.id};
      memory.seen = memory.known = true;
      memory.target = order.target;
      memory.id = order.id;
      memory.measured = pose;
      memory.filtered = filtered;
      memory.fit = fit;
      memory.seconds = views.input->seconds;
      memory.corners = corners;
      memory.camera_from_marker = reported;
      memory.twin_evidence = twin_evidence;
    });
  }
};

/// One team for each target. A set of markers is where its lead marker is, and the later stages take it for a picture.
struct ReportLeadMarker {
  static constexpr int kThreads = 128;

  TargetViews views;
  const MarkerMemory* markers;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    constexpr int kNone = 1 << 30;
    const int index = team.index();
    if (!views.targets[index].is_markers) return;
    TargetMemory& memory = views.memory[index];
    const int key = least(team, kMaxMarkers, kNone, [&](int i) {
      const MarkerMemory& own = markers[i];
      const bool may_lead = own.seen && own.target == index && memory.lead_marker.value_or(own.id) == own.id;
      return may_lead ? own.id * kMaxMarkers + i : kNone;
    });
    if (key == kNone) {
      return team.once([&] {
        memory.measured.found = false;
        views.detections->all[index] = {};
      });
    }
    const MarkerMemory& lead = markers[key % kMaxMarkers];
    team.for_each(lead.fit.edges, [&](int i) { views.patches[index][i] = lead.edges[i]; });
    team.once([&] {
      memory.lead_marker = lead.id;
      memory.measured = lead.measured;
      memory.filtered = lead.filtered;
      memory.present = 1;
      views.alignments[index].grid = {.columns = lead.fit.edges, .rows = 1};
      views.alignments[index].noise2 = square(lead.fit.noise_px);
      views.detections->all[index] = {lead.result, TargetRefusal::kNone, views.targets[index].half_size()};
    });
  }
};

}  // namespace orrery
