// PnP-RANSAC for a batch of match tables, all on the device.
//
// It runs in rounds, each many times as long as the one before. In a round, teams draw samples and keep their best
// pose; then one team refines the round's best, and works out how many samples its inliers call for. Teams past that
// number leave at once.
#pragma once

#include "math/random.hpp"
#include "pose/consensus.hpp"
#include "pose/p3p.hpp"
#include "pose/refine_pose.hpp"

namespace orrery {

constexpr int kSamplesPerDraw = 32;
constexpr int kMostRansacTeams = 256;

/// The samples of one round, and the teams that share them in each table.
struct RansacRound {
  int first, end;

  ORRERY_HD int teams() const { return lesser(divide_up(end - first, kSamplesPerDraw), kMostRansacTeams); }
};

/// What the rounds so far found in one table.
struct PnpProgress {
  bool any;        ///< Some sample gave a pose.
  int drawn_cost;  ///< Of the best pose as it was drawn.
  int drawn, needed;

  /// Where this round's samples end.
  ORRERY_HD int end_of(const RansacRound& round) const {
    return round.first == 0 ? round.end : lesser(round.end, needed);
  }
};

/// Which of the RefineOptions.
enum class Refinement { kWide, kSharp };

/// What the kernels of one batch share. All of it is in device memory.
struct PnpBatch {
  const MatchTable* tables;
  const Camera* camera;
  const RansacOptions* options;
  Hypothesis<Rigid>* winners;  ///< One for each team of a round.
  PnpProgress* progress;
  PoseFit* fits;
  Refinement refinement;

  ORRERY_HD PoseProblem problem(int table) const {
    return {tables[table], lesser(*tables[table].count, kSearchedRows), *camera};
  }
};

/// A draw solves a few samples, scores their poses on a random preview of the matches, and only the best on all.
struct HypothesisePoses {
  static constexpr int kThreads = 128;
  static constexpr int kPoses = 4 * kSamplesPerDraw;
  struct Scratch {
    std::array<Hypothesis<Rigid>, kPoses> solved, poses;
    MatchTile preview;
  };

  PnpBatch batch;
  RansacRound round;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const int table = team.index() / round.teams();
    const int samples = batch.progress[table].end_of(round) - round.first;
    const int own = team.index() % round.teams();
    if (own * kSamplesPerDraw >= samples) return;
    const PoseProblem problem = batch.problem(table);
    const int draws = problem.count < kMinPoseInliers ? 0 : divide_up(samples, kSamplesPerDraw);
    team.once([&] { batch.winners[team.index()].valid = false; });
    for (int i = own; i < draws; i += round.teams()) {
      const int done = i * kSamplesPerDraw;
      const Hypothesis<Rigid> drawn =
          draw(team, s, problem, round.first + done, lesser(samples - done, kSamplesPerDraw));
      team.once([&] {
        Hypothesis<Rigid>& best = batch.winners[team.index()];
        if (drawn.valid && (!best.valid || drawn.cost < best.cost)) best = drawn;
      });
    }
  }

  template <class Team>
  ORRERY_TEAM Hypothesis<Rigid> draw(Team& team, Scratch& s, const PoseProblem& problem, int first, int samples) const {
    const MatchTable& table = problem.table;
    const Strata preview(problem.count, MatchTile::kRows, Random(~batch.options->seed, first).bits());
    team.for_each(samples, [&](int sample) {
      const std::array<int, 3> picks = Random(batch.options->seed, first + sample).three_below(problem.count);
      const auto ray = [&](int i) { return cast<double>(to_ray(table.observed(picks[i]))); };
      const auto point = [&](int i) { return cast<double>(table.point(picks[i])); };
      // A pose fits its own sample, which must not give it a lead in the preview.
      int handicap = 0;
      for (const int pick : picks) handicap += preview.takes(pick) ? kOutlierCost : 0;
      int count = 0;
      solve_p3p<float>({ray(0), ray(1), ray(2)}, {point(0), point(1), point(2)}, [&](const Rigid& camera_from_world) {
        s.solved[4 * sample + count++] = {camera_from_world, handicap, true};
      });
      while (count < 4) s.solved[4 * sample + count++].valid = false;
    });
    const int poses = team.scan(
        4 * samples, [&](int i) { return s.solved[i].valid ? 1 : 0; },
        [&](int i, int place) { s.poses[place] = s.solved[i]; });
    if (poses == 0) return {};
    s.preview.fill(team, table, preview);

    const float inverse_limit2 = 1 / square(batch.options->max_error_px);
    const auto cost = [=](float error2) { return truncated_cost(error2 * inverse_limit2); };
    s.preview.score(team, problem.camera, s.poses.data(), poses, preview.count(), cost);
    Hypothesis<Rigid> best = best_hypothesis(team, s.poses.data(), poses);
    if (preview.count() == problem.count) return best;
    with_simplest_model(problem.camera, [&](const auto model) {
      best.cost = sum<int>(team, problem.count, [&](int i, int& total) {
        total += cost(squared_norm(reprojection_error(model, best.model * table.point(i), table.pixels[i])));
      });
    });
    return best;
  }
};

/// How many samples give this confidence of one that is all inliers, and good enough to be found.
ORRERY_HD int samples_needed(float inliers, int matches, float confidence) {
  constexpr float kUsableShare =
      0.75F;  // The rest are so noisy, or so unlucky in the preview, that they are passed over.
  float usable = kUsableShare;
  for (int i = 0; i < 3; ++i)
    usable *= greater(inliers - static_cast<float>(i), 1.0F) / static_cast<float>(matches - i);
  const float needed = std::ceil(std::log1p(-confidence) / std::log1p(-usable));
  return needed < 2e9F ? static_cast<int>(needed) : INT32_MAX;
}

/// One team for each table. Refines the round's best pose if it beats those drawn before. A pose as drawn is a poor
/// guide to what it becomes, so it also refines a strong one of another kind, as of a second object.
struct OptimiseBestPose {
  static constexpr int kThreads = 256;
  static constexpr int kMostPoses = 3;

  PnpBatch batch;
  RansacRound round;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    PnpProgress& progress = batch.progress[team.index()];
    PoseFit& kept = batch.fits[team.index()];
    const int end = progress.end_of(round);
    if (end <= round.first) return;
    const PoseProblem problem = batch.problem(team.index());
    const float limit = batch.options->max_error_px;
    const RefineOptions options =
        batch.refinement == Refinement::kWide ? RefineOptions::wide(limit, 2) : RefineOptions::sharp(limit);
    Hypothesis<Rigid>* winners = batch.winners + std::ptrdiff_t{team.index()} * round.teams();
    const int count = RansacRound{round.first, end}.teams();
    if (round.first == 0) {
      team.once([&] {
        progress.any = false;
        kept = {};
      });
    }
    for (int i = 0; i < kMostPoses; ++i) {
      const int index = cheapest(team, count, [&](int own) {
        return worth_refining(winners[own], progress, kept, problem) ? winners[own].cost : INT32_MAX;
      });
      const Hypothesis<Rigid> best = winners[index];
      if (!worth_refining(best, progress, kept, problem)) break;
      const PoseFit fit =
          refine_pose(team, problem, best.model, find_pivot(team, problem, best.model, options.max_error_px), options);
      team.once([&] {
        if (!progress.any || fit.support.cost_above(kept.support) < 0) kept = fit;
        progress.drawn_cost = progress.any ? lesser(progress.drawn_cost, best.cost) : best.cost;
        progress.any = true;
        winners[index].valid = false;
      });
    }
    team.once([&] {
      const bool solvable = problem.count >= kMinPoseInliers;
      progress.drawn = solvable ? end : 0;
      progress.needed = solvable ? samples_needed(kept.support.inliers, problem.count, batch.options->confidence) : 0;
    });
  }

  ORRERY_HD bool worth_refining(const Hypothesis<Rigid>& pose, const PnpProgress& progress, const PoseFit& kept,
                                const PoseProblem& problem) const {
    constexpr float kLikeTrace = 2.88F;  // Of a turn by 20 degrees.
    constexpr float kLikeThresholds = 8;
    if (!pose.valid || !progress.any || pose.cost < progress.drawn_cost) return pose.valid;
    const auto gain = [&](int cost) { return kOutlierCost * (problem.count - kMinPoseInliers) - cost; };
    if (2 * gain(pose.cost) <= greater(gain(progress.drawn_cost), 0)) return false;
    const Vec2 pivot = project_or(problem.camera, kept.camera_from_world * kept.pivot, 0);
    return inner(pose.model.rotation, kept.camera_from_world.rotation) < kLikeTrace ||
           norm(reprojection_error(problem.camera, pose.model * kept.pivot, pivot)) >
               kLikeThresholds * batch.options->max_error_px;
  }
};

class PnpRansac {
 public:
  /// `camera` and `options` are in device memory, and are read anew by every run.
  PnpRansac(Arena& arena, int tables, int capacity, const Camera* camera, const RansacOptions* options,
            Refinement refinement)
      : count_(tables),
        batch_{MatchTable::allocate_batch(arena, tables, capacity),
               camera,
               options,
               arena.make<Hypothesis<Rigid>>(std::size_t{kMostRansacTeams} * static_cast<std::size_t>(tables)),
               arena.make<PnpProgress>(tables),
               arena.make<PoseFit>(tables),
               refinement} {}

  /// To be filled before `enqueue`.
  const MatchTable* tables() const { return batch_.tables; }
  /// The best pose for each table. Whether its support is enough is for the caller to judge.
  const PoseFit* fits() const { return batch_.fits; }
  const PnpBatch& batch() const { return batch_; }

  /// `max_samples` decides the launches, so it is taken from the host and not from the options.
  void enqueue(Device& device, int max_samples) const { enqueue(device, max_samples, count_); }

  /// For only the first `tables`.
  void enqueue(Device& device, int max_samples, int tables) const {
    constexpr int kFirstSamples = 256;
    constexpr int kGrowth = 16;
    for (RansacRound round{0, lesser(kFirstSamples, max_samples)}; round.first < max_samples;
         round = {round.end, round.end > max_samples / kGrowth ? max_samples : kGrowth * round.end}) {
      device.launch(tables * round.teams(), HypothesisePoses{batch_, round});
      device.launch(tables, OptimiseBestPose{batch_, round});
    }
  }

 private:
  int count_;
  PnpBatch batch_;
};

}  // namespace orrery
