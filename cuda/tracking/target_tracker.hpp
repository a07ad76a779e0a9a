// The camera against each target.
//
// Features propose a pose by PnP-RANSAC, and so does the last frames' motion. Patches are searched for around both, a
// second PnP-RANSAC picks what they agree on, and a finer alignment gives the pose. Only the patches can vouch for it.
#pragma once

#include "pose/pnp_ransac.hpp"
#include "tracking/patches.hpp"
#include "tracking/state.hpp"

namespace orrery {

constexpr int kSeedsPerTarget = 2;

/// What one target's tracking carries from kernel to kernel and from frame to frame.
struct TargetMemory {
  bool moving;  ///< It was seen in the two frames before this one.
  Rigid motion;
  int coarse_tried;
  float focal_information, focal_pull;  ///< For the relative change of the focal length.
};

/// The device memory that the kernels below share. Each has one team for each target.
struct TargetViews {
  TrackerState* state;
  const RansacOptions* options;
  const TargetModel* targets;
  TargetMemory* memory;
};

/// Two thirds of a target's features are of slanted views. They can be left out while it is followed nearly face-on.
struct ChooseTargetFeatures {
  static constexpr int kThreads = 32;
  static constexpr float kFrontalCosine = 0.77F;  // 40 degrees.

  TargetViews views;
  Reference* references;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    team.once([&] {
      const TargetModel& target = views.targets[team.index()];
      const TargetSighting& last = views.state->targets[team.index()];
      const Rigid& pose = last.camera_from_target;
      references[team.index()] = target.reference;
      if (last.seen && dot(pose.rotation.column(2), normalized(pose.translation)) > kFrontalCosine)
        references[team.index()].count = target.frontal_features;
    });
  }
};

struct GatherTargetMatches {
  static constexpr int kThreads = 512;

  TargetViews views;
  const FeatureSet* frame;
  const Matches* matches;
  const MatchTable* tables;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const TargetModel& target = views.targets[team.index()];
    const Matches& match = matches[team.index()];
    const MatchTable table = tables[team.index()];
    const int count = team.scan(
        frame->count, [&](int i) { return match[i] >= 0 ? 1 : 0; },
        [&](int i, int row) {
          const Feature seen = frame->features[i];
          table.set(row, target.point_in_target(target.reference.features[match[i]].pixel), seen.pixel, seen.scale,
                    views.state->camera);
        });
    team.once([&] { *table.count = count; });
  }
};

struct ProposeSeeds {
  static constexpr int kThreads = 32;
  static constexpr int kMinDetectionInliers = 5;
  static constexpr float kSamePosePx = 3;

  TargetViews views;
  const PoseFit* detections;
  PoseFit* seeds;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    team.once([&] {
      const int index = team.index();
      const TargetSighting& last = views.state->targets[index];
      const TargetMemory& memory = views.memory[index];
      PoseFit detected = detections[index];
      detected.found = detected.found && detected.support.inliers >= kMinDetectionInliers;
      PoseFit predicted{
          last.seen, memory.moving ? memory.motion * last.camera_from_target : last.camera_from_target, {}, {}};
      if (detected.found && predicted.found) {
        float apart = 0;
        for (int i = 0; i < 4; ++i) {
          const auto pixel = [&](const PoseFit& fit) {
            return project_anyway(views.state->camera, fit.camera_from_world * views.targets[index].corner(i));
          };
          apart = greater(apart, norm(pixel(detected) - pixel(predicted)));
        }
        detected.found = apart > kSamePosePx;  // One search serves both.
      }
      PoseFit* own = seeds + std::ptrdiff_t{index} * kSeedsPerTarget;
      own[0] = predicted;
      own[1] = detected;
    });
  }
};

struct GatherCoarsePatches {
  static constexpr int kThreads = kMaxAnchors;

  TargetViews views;
  const PatchMeasurements* measurements;
  const MatchTable* tables;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int index = team.index();
    const int tried =
        gather_patches(team, views.targets[index], views.state->camera,
                       measurements + std::ptrdiff_t{index} * kSeedsPerTarget, kSeedsPerTarget, tables[index]);
    team.once([&] { views.memory[index].coarse_tried = tried; });
  }
};

/// Fits the pose to the fine patches, and decides whether the target was really seen.
struct ConcludeTarget {
  static constexpr int kThreads = 128;
  static constexpr int kMinInliers = 12;
  static constexpr float kMinFineShare = 0.2F;
  /// Blur can defeat the fine patches and leave the coarse ones. They are less distinctive, so more must agree.
  static constexpr float kMinCoarseShare = 0.5F;
  static constexpr float kMaxCornerDeviationPx = 2;

  TargetViews views;
  const PoseFit* coarse_fits;

  const PatchMeasurements* measurements;
  const MatchTable* tables;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int index = team.index();
    const TargetModel& target = views.targets[index];
    const Camera camera = views.state->camera;
    const int tried = gather_patches(team, target, camera, &measurements[index], 1, tables[index]);
    PoseFit fit = coarse_fits[index];
    if (fit.found) {
      const PoseFit fine = fit_both_ways(team, tables[index], camera, fit.camera_from_world);
      if (trustworthy(fine, target, camera, kMinFineShare * static_cast<float>(tried))) {
        fit = fine;
      } else {
        fit.found =
            trustworthy(fit, target, camera, kMinCoarseShare * static_cast<float>(views.memory[index].coarse_tried));
      }
    }
    team.once([&] { record(fit, target, camera, views.state->targets[index], views.memory[index]); });
  }

  template <class Team>
  ORRERY_TEAM PoseFit fit_both_ways(Team& team, const MatchTable& table, const Camera& camera,
                                    const Rigid& start) const {
    // Patches are placed better than corners, unless the focal length may be wrong.
    const float limit = (views.state->focal.estimated() ? 1 : 0.5F) * views.options->max_error_px;
    const PoseProblem problem{table, *table.count, camera};
    const RefineOptions options = RefineOptions::sharp(limit);
    const PoseFit fit = refine_pose(team, problem, start, {}, options);
    if (!fit.found) return fit;
    const PoseFit other = refine_pose(team, problem, planar_twin(fit.camera_from_world, {0, 0, 1}, {}), {}, options);
    return other.found && fit.support.cost_above(other.support) > 9 * fit.support.noise2() ? other : fit;
  }

  /// Enough patches agree, and they pin down the part of the target that is in the frame.
  ORRERY_HD static bool trustworthy(const PoseFit& fit, const TargetModel& target, const Camera& camera,
                                    float inliers_needed) {
    if (!fit.found || fit.support.inliers < greater(inliers_needed, float{kMinInliers})) return false;
    const Factorisation<6> factors(fit.support.equations);
    for (int i = 0; i < 4; ++i) {
      const std::optional<Vec2> pixel = project(camera, fit.camera_from_world * target.corner(i));
      if (!pixel || !camera.shows(*pixel)) continue;
      const PoseGradients d =
          d_pixel_d_pose(camera, about(fit.camera_from_world, fit.pivot), target.corner(i) - fit.pivot);
      if (!(fit.support.noise2() * (factors.variance(d.x) + factors.variance(d.y)) < square(kMaxCornerDeviationPx)))
        return false;
    }
    return true;
  }

  ORRERY_HD static void record(const PoseFit& fit, const TargetModel& target, const Camera& camera,
                               TargetSighting& sighting, TargetMemory& memory) {
    memory.moving = sighting.seen && fit.found;
    sighting.seen = fit.found;
    sighting.inliers = fit.found ? static_cast<int>(fit.support.inliers) : 0;
    if (!fit.found) return;
    memory.motion = fit.camera_from_world * inverse(sighting.camera_from_target);
    const Marginal<6> focal = marginal_of_last(fit.support.equations, Factorisation<6>(fit.support.equations));
    memory.focal_information = focal.information;
    memory.focal_pull = focal.pull;
    sighting.camera_from_target = fit.camera_from_world;
    for (int i = 0; i < 4; ++i) sighting.corners[i] = project_anyway(camera, fit.camera_from_world * target.corner(i));
  }
};

class TargetTracker {
 public:
  TargetTracker(Arena& arena, const std::vector<TargetPicture>& pictures, TrackerState* state,
                const RansacOptions* options)
      : count_(static_cast<int>(pictures.size())),
        detection_(arena, count_, kMaxFeatures, &state->camera, options, Refinement::kSharp),
        coarse_(arena, count_, kMaxAnchors, &state->camera, options, Refinement::kSharp),
        fine_tables_(MatchTable::allocate_batch(arena, count_, kMaxAnchors)),
        references_(arena.make<Reference>(count_)),
        matches_(arena.make<Matches>(count_)),
        seeds_(arena.make<PoseFit>(pictures.size() * kSeedsPerTarget)),
        patches_(arena.make<PatchMeasurements>(pictures.size() * kSeedsPerTarget)) {
    std::vector<TargetModel> targets;
    targets.reserve(pictures.size());
    for (const TargetPicture& picture : pictures) targets.push_back(learn_target(arena, picture));
    views_ = {state, options, arena.upload(targets), arena.make<TargetMemory>(count_)};
  }

  int count() const { return count_; }
  const TargetViews& views() const { return views_; }
  /// The features that matched each target.
  const MatchTable* tables() const { return detection_.tables(); }

  template <class Executor>
  void enqueue_matches(Executor& executor, const FeatureSet* frame) const {
    executor.launch(count_, ChooseTargetFeatures{views_, references_});
    enqueue_matching(executor, frame, references_, count_, matches_);
    executor.launch(count_, GatherTargetMatches{views_, frame, matches_, detection_.tables()});
  }

  template <class Executor>
  void enqueue_detection(Executor& executor) const {
    detection_.enqueue(executor, kMaxSamples);
  }

  template <class Executor>
  void enqueue_alignment(Executor& executor, const Pyramid& frame) const {
    const Camera* camera = &views_.state->camera;
    executor.launch(count_, ProposeSeeds{views_, detection_.fits(), seeds_});
    executor.launch(count_ * kSeedsPerTarget * kMaxAnchors,
                    AlignPatches{frame, camera, views_.targets, seeds_, kSeedsPerTarget, true, patches_});
    executor.launch(count_, GatherCoarsePatches{views_, patches_, coarse_.tables()});
    coarse_.enqueue(executor, kMaxSamples);
    executor.launch(count_ * kMaxAnchors,
                    AlignPatches{frame, camera, views_.targets, coarse_.fits(), 1, false, patches_});
    executor.launch(count_, ConcludeTarget{views_, coarse_.fits(), patches_, fine_tables_});
  }

 private:
  static constexpr int kMaxSamples = 4096;

  int count_;
  PnpRansac detection_;
  PnpRansac coarse_;
  const MatchTable* fine_tables_;
  Reference* references_;
  Matches* matches_;
  PoseFit* seeds_;
  PatchMeasurements* patches_;

  TargetViews views_{};
};

}  // namespace orrery
