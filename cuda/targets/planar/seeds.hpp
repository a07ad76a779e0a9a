// The poses that an alignment starts from: the one that the last frames predict, or failing that, a detection.
#pragma once

#include "targets/planar/cluster_seed.hpp"
#include "targets/planar/target_memory.hpp"

namespace orrery {

/// How a change of pose moves a target's picture: its centre, and the rest about it.
struct Flow {
  Vec2 centre, shift;
  Mat2 d_shift_d_pixel;

  ORRERY_HD static Flow between(const Rigid& before, const Rigid& after, const Camera& camera) {
    if (!camera.faces(before.translation) || !camera.faces(after.translation)) return {};
    const auto d_pixel_d_target = [&](const Rigid& pose) {
      const PixelGradients d = d_pixel_d_point(camera, pose.translation);
      const Vec3 x = d.x * pose.rotation;
      const Vec3 y = d.y * pose.rotation;
      return Mat2{{x.x, x.y}, {y.x, y.y}};
    };
    const Mat2 change = d_pixel_d_target(after) * inverse(d_pixel_d_target(before));
    const Vec2 centre = project_anyway(camera, after.translation);
    return {
        centre, centre - project_anyway(camera, before.translation), {change.x - Vec2{1, 0}, change.y - Vec2{0, 1}}};
  }
};

struct PredictTarget {
  static constexpr int kThreads = 128;

  TargetViews views;
  Votes* votes;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int index = team.index();
    TargetMemory& memory = views.memory[index];
    team.once([&] {
      memory.measured.found = false;
      memory.refusal = memory.patience > 0 ? TargetRefusal::kPatchesDisagree : TargetRefusal::kNotDetected;
      views.alignments[index].stage = Alignment::Stage::kIdle;
    });
    if (memory.patience == 0) return;
    team.for_each(kSearchPlaces, [&](int i) { votes[index][i] = 0; });
    const float seconds = views.elapsed(index);
    const Rigid predicted =
        Rigid{rotation_from_vector(seconds * memory.turn_rate), seconds * memory.velocity} * memory.camera_from_target;
    const Flow flow = Flow::between(memory.camera_from_target, predicted, *views.camera);
    const float share = lesser(memory.exposure() / seconds, 1.0F);
    Alignment alignment = Alignment::from(homography_of(predicted, memory.shape), Alignment::Stage::kSearching);
    alignment.predicted = predicted;
    alignment.blur = {memory.softness2,
                      share * flow.shift,
                      flow.centre,
                      {share * flow.d_shift_d_pixel.x, share * flow.d_shift_d_pixel.y}};
    begin_alignment(team, views, alignment);
  }
};

/// Turns the camera so that the target lands where the votes say.
struct TakeShift {
  static constexpr int kThreads = 128;

  TargetViews views;
  const Votes* votes;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int index = team.index();
    if (views.alignments[index].stage != Alignment::Stage::kSearching) return;
    Alignment alignment = views.alignments[index];
    const PatchGrid grid = alignment.grid;
    const float scale = Pyramid::scale(grid.level);
    const Vec2 shift = scale * winning_shift(team, votes[index]);
    const Vec2 middle = scale * (to_vec2(grid.left, grid.top) + 0.5F * kPatchSide * to_vec2(grid.columns, grid.rows));
    const auto ray = [&](Vec2 pixel) { return normalized(to_ray(views.camera->from_pixel(pixel))); };
    const Rigid turn{rotation_from_vector(cross(ray(middle), ray(middle + shift))), {}};

    alignment.stage = Alignment::Stage::kAligning;
    alignment.predicted = turn * alignment.predicted;
    alignment.ray_from_target = turn.rotation * alignment.ray_from_target;
    Blur& blur = alignment.blur;
    blur.centre = blur.centre + shift;
    blur.streak = blur.streak + lesser(views.memory[index].exposure() / views.elapsed(index), 1.0F) * shift;
    alignment.searched_px = norm(shift);
    begin_alignment(team, views, alignment);
  }
};

/// One team. Whether any picture is still missing after the common search.
struct PlanRareSearch {
  static constexpr int kThreads = 32;

  TargetViews views;
  int targets;
  bool* wanted;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int missing = sum<int>(team, targets, [&](int i, int& total) { total += views.searches_for(i) ? 1 : 0; });
    team.once([&] { *wanted = views.input->searches_rare && missing > 0; });
  }
};

/// A target that was surely followed costs no matching.
struct ChooseTargetFeatures {
  static constexpr int kThreads = 32;

  TargetViews views;
  Reference* references;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    team.once([&] {
      const int index = team.index();
      references[index] = views.searches_for(index) ? views.targets[index].looks(views.search).reference : Reference{};
    });
  }
};

struct GatherTargetMatches {
  static constexpr int kThreads = 512;

  TargetViews views;
  const FeatureSet* frame;
  const Matches* matches;
  const MatchTable* tables;
  MatchShapes* shapes;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int index = team.index();
    const TargetModel& target = views.targets[index];
    const MatchTable table = tables[index];
    int count = 0;
    if (!views.searches_for(index)) {
      // Nothing is to be detected.
    } else if (target.is_chessboard()) {
      const BoardCorners board = views.input->boards[index];
      count = board.count;
      team.for_each(count, [&](int i) { table.set(i, target.inner_corner(i), board.pixels[i], 1, *views.camera); });
    } else {
      const Matches& match = matches[index];
      const TargetLooks& looks = target.looks(views.search);
      count = team.scan(
          frame->count, [&](int i) { return match[i] >= 0 ? 1 : 0; },
          [&](int i, int row) {
            const Feature seen = frame->features[i];
            table.set(row, target.point_in_target(looks.reference.features[match[i]].pixel), seen.pixel, seen.scale,
                      *views.camera);
            const Mat2 d = frame->d_pixel_d_descriptor(i) * looks.d_descriptor_d_picture[match[i]];
            shapes[index][row] = {{(1 / target.metres_per_pixel) * d.x, (1 / target.metres_per_pixel) * d.y},
                                  hamming_distance(frame->descriptors[i], looks.reference.descriptors[match[i]])};
          });
    }
    team.once([&] { *table.count = count; });
  }
};

/// Even a weak detection is worth trying, since only the patches vouch for a target.
struct SeedFromDetection {
  static constexpr int kThreads = 256;

  TargetViews views;
  const MatchTable* tables;
  const MatchShapes* shapes;
  const PoseFit* detections;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int index = team.index();
    TargetMemory& memory = views.memory[index];
    if (memory.is_sure(views.options) || views.targets[index].is_markers) return;
    const PoseFit& detection = detections[index];
    if (views.search == TargetSearch::kRare) {
      // A plane's mirror image is what it would show from behind.
      const bool mirrored = detection.found && detection.support.inliers >= views.options.min_mirrored_inliers &&
                            inverse(detection.camera_from_world).translation.z > 0;
      team.once([&] {
        memory.mirrored = mirrored;
        if (mirrored) memory.refusal = TargetRefusal::kMirrored;
      });
      if (mirrored) return;
    }
    std::optional<Mat3> seed;
    if (detection.found && detection.support.inliers >= views.options.min_detection_inliers) {
      if (!memory.measured.found || lies_elsewhere(team, detection, memory.measured))
        seed = homography_of(detection.camera_from_world, memory.shape);
    } else if (!memory.measured.found && !views.targets[index].is_chessboard()) {
      seed = seed_from_cluster(team, tables[index], shapes[index], *views.camera);
    }
    if (!seed) return;
    begin_alignment(team, views, Alignment::from(*seed, Alignment::Stage::kAligning));
    team.once([&] { memory.refusal = greater(memory.refusal, TargetRefusal::kPatchesDisagree); });
  }

  /// Whether most of the detection's matches miss the pose that was followed.
  template <class Team>
  ORRERY_TEAM bool lies_elsewhere(Team& team, const PoseFit& detection, const PoseFit& followed) const {
    const PoseProblem problem{tables[team.index()], *tables[team.index()].count, *views.camera};
    const auto fits = [&](const PoseFit& fit, int i) {
      return problem.error2(fit.camera_from_world, i) < square(views.ransac->max_error_px);
    };
    return sum<int>(team, problem.count, [&](int i, int& lead) {
             if (fits(detection, i)) lead += fits(followed, i) ? -1 : 1;
           }) > 0;
  }
};

}  // namespace orrery
