// PnP-RANSAC for a batch of match tables: hypothesise, score and refine, all on the device.
#pragma once

#include "math/random.hpp"
#include "pose/consensus.hpp"
#include "pose/p3p.hpp"
#include "pose/refine_pose.hpp"

namespace orrery {

constexpr int kSamplesPerTeam = 16;
/// A short first round, which is enough when most matches are right, and a long second one for when it was not.
constexpr int kFirstRoundTeams = 8;
constexpr int kRansacTeams = 256;

/// What the kernels of one batch share. All of it is in device memory.
struct PnpBatch {
  const MatchTable* tables;
  const Camera* camera;
  const RansacOptions* options;
  Hypothesis<Rigid>* winners;  ///< `kRansacTeams` for each table.
  PoseFit* fits;

  ORRERY_HD Hypothesis<Rigid>* winners_of(int table) const { return winners + std::ptrdiff_t{table} * kRansacTeams; }
};

/// Each team solves and scores its own samples of one table, and keeps the best.
struct HypothesisePoses {
  static constexpr int kThreads = 256;
  static constexpr int kPoses = 4 * kSamplesPerTeam;
  static constexpr float kFailureRate = 1e-4F;  // Of having drawn no sample without outliers.
  struct Scratch {
    std::array<Hypothesis<Rigid>, kPoses> poses;
  };

  PnpBatch batch;
  int first_team, teams;  ///< This round's share of `kRansacTeams`.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const MatchTable matches = batch.tables[team.index() / teams];
    Hypothesis<Rigid>* winners = batch.winners_of(team.index() / teams);
    const int own = first_team + team.index() % teams;
    const int count = *matches.count;
    if (count < 4 || (first_team > 0 && own * kSamplesPerTeam >= samples_needed(team, winners, count))) {
      team.once([&] { winners[own].valid = false; });
      return;
    }
    team.for_each(kSamplesPerTeam, [&](int sample) {
      const std::array<int, 3> picks = Random(batch.options->seed, own * kSamplesPerTeam + sample).three_below(count);
      const auto ray = [&](int i) { return cast<double>(to_ray(matches.observed(picks[i]))); };
      const auto point = [&](int i) { return cast<double>(matches.point(picks[i])); };
      const P3pSolutions solutions = solve_p3p({ray(0), ray(1), ray(2)}, {point(0), point(1), point(2)});
      for (int i = 0; i < 4; ++i)
        s.poses[i * kSamplesPerTeam + sample] = {solutions.camera_from_world[i], 0, i < solutions.count};
    });
    const float inverse_threshold2 = square(batch.camera->fx / batch.options->max_error_px);
    score_hypotheses(team, s.poses.data(), kPoses, count, [&](const Rigid& camera_from_world, int i) {
      return truncated_cost(camera_from_world * matches.point(i), matches.observed(i), inverse_threshold2);
    });
    const Hypothesis<Rigid> best = best_hypothesis(team, s.poses.data(), kPoses);
    team.once([&] { winners[own] = best; });
  }

  /// Judged by the best pose of the earlier round, whose cost gives a lower bound on the share of inliers.
  template <class Team>
  ORRERY_TEAM int samples_needed(Team& team, const Hypothesis<Rigid>* winners, int count) const {
    const Hypothesis<Rigid> best = best_hypothesis(team, winners, first_team);
    const float share =
        best.valid ? 1 - static_cast<float>(best.cost) / static_cast<float>(kOutlierCost * count) : 0.0F;
    const float clean = clamp(share * share * share, 1e-6F, 0.999F);
    return static_cast<int>(std::log(kFailureRate) / std::log1p(-clean));
  }
};

/// One team for each table.
struct RefineBestPose {
  static constexpr int kThreads = 128;

  PnpBatch batch;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const Hypothesis<Rigid> best = best_hypothesis(team, batch.winners_of(team.index()), kRansacTeams);
    PoseFit fit{};
    if (best.valid)
      fit = refine_pose(team, batch.tables[team.index()], *batch.camera, best.model, batch.options->max_error_px);
    team.once([&] { batch.fits[team.index()] = fit; });
  }
};

class PnpRansac {
 public:
  /// `camera` and `options` are in device memory, and are read anew by every run.
  PnpRansac(Arena& arena, int tables, int capacity, const Camera* camera, const RansacOptions* options)
      : count_(tables),
        batch_{MatchTable::allocate_batch(arena, tables, capacity), camera, options,
               arena.make<Hypothesis<Rigid>>(std::size_t{kRansacTeams} * static_cast<std::size_t>(tables)),
               arena.make<PoseFit>(tables)} {}

  /// To be filled before `enqueue`.
  const MatchTable* tables() const { return batch_.tables; }
  /// The best pose for each table. Whether its support is enough is for the caller to judge.
  const PoseFit* fits() const { return batch_.fits; }

  template <class Executor>
  void enqueue(Executor& executor) const {
    constexpr int kRest = kRansacTeams - kFirstRoundTeams;
    executor.launch(count_ * kFirstRoundTeams, HypothesisePoses{batch_, 0, kFirstRoundTeams});
    executor.launch(count_ * kRest, HypothesisePoses{batch_, kFirstRoundTeams, kRest});
    executor.launch(count_, RefineBestPose{batch_});
  }

 private:
  int count_;
  PnpBatch batch_;
};

}  // namespace orrery
