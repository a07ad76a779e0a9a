#include "rotation/view_graph.hpp"

#include <algorithm>
#include <utility>

#include "rotation/adjust_rotations.hpp"
#include "rotation/pair_misses.hpp"
#include "rotation/parallax.hpp"
#include "rotation/viewpoints.hpp"

namespace orrery {
namespace {

constexpr std::size_t kKeptMatches = 300;  // Of a pair.
/// In one adjustment, so that its time is bounded.
constexpr int kLiveMatches = 4000;
constexpr int kFinalMatches = 24000;

/// From 0 to 1: how plainly the median misses show a camera that is swung. Blur alone makes those along the travel up
/// to 1.5 times those across it.
float swing(Vec2 median_px) { return std::clamp(median_px.x / (median_px.y + 1e-6F) - 1.5F, 0.0F, 1.0F); }

/// The loss is wide, so that it settles between the depths of a scene with parallax and does not pick one.
void expect_misses(AdjustOptions& options, Vec2 median_px) {
  const Vec2 px{std::max(median_px.x, median_px.y) + 0.01F, median_px.y + 0.01F};
  options.noise_px = 10 * px;
  options.ground = 10 * swing(px);
}

bool tell_of_camera(const RotationMap& map, const Pairs& pairs, float min_distance) {
  return std::ranges::any_of(pairs, [&](const ViewPair* pair) {
    return view_distance(map.camera, map.scene_from(pair->first), map.scene_from(pair->second)) > min_distance;
  });
}

void thin(std::vector<PixelMatch>& matches) {
  if (matches.size() <= kKeptMatches) return;
  for (std::size_t i = 0; i < kKeptMatches; ++i) matches[i] = matches[i * matches.size() / kKeptMatches];
  matches.resize(kKeptMatches);
  matches.shrink_to_fit();
}

}  // namespace

void ViewGraph::add(RotationMap& map, std::vector<ViewPair> pairs, DecisionLog& log) {
  std::vector<ViewPair> closing;
  for (ViewPair& pair : pairs) {
    thin(pair.matches);
    const bool agrees = norm(gap_of(map, pair)) < options_.max_pair_gap;
    const bool round = a_turn_apart(map.keyframes[pair.first].orientation, map.keyframes[pair.second].orientation);
    if (round && !(agrees && map.closed)) {
      closing.push_back(std::move(pair));
    } else if (agrees || pair.first == map.keyframes[pair.second].relative_rotation.keyframe) {
      pairs_.push_back(std::move(pair));
    }
  }
  std::ranges::stable_sort(closing, std::greater(), &ViewPair::inliers);
  bool closed = false;
  for (ViewPair& pair : closing) {
    // The turn of a camera that walked tells nothing of its focal length.
    const std::vector<int> viewpoints = find_viewpoints(map, pairs_);
    const bool tries = !closed && viewpoints[pair.first] == viewpoints[pair.second];
    closed = closed || (tries && close_turn(map, pair, log));
    if (tries ? closed : norm(gap_of(map, pair)) < options_.max_pair_gap) pairs_.push_back(std::move(pair));
  }
}

/// A pair of lookalikes would close a turn too, but only by straining all the other pairs.
bool ViewGraph::close_turn(RotationMap& map, const ViewPair& pair, DecisionLog& log) {
  const auto refuse = [&](const auto&... cause) {
    log.add("rotation", "keyframes ", pair.first, " and ", pair.second, " close no turn: ", cause...);
    return false;
  };
  if (pair.inliers < options_.min_closing_inliers) return refuse("they have only ", pair.inliers, " inliers");
  RotationMap trial = map;
  Vec3 gap = gap_of(map, pair);
  if (unknowns_.focal_deviation > 0 && !map.closed) {
    const Vec3 lever = map.keyframes[pair.second].orientation.d_rotation_d_focal_scale -
                       map.keyframes[pair.first].orientation.d_rotation_d_focal_scale;
    const float step = dot(gap, lever) / squared_norm(lever);
    const float focal_scale = pair.focal_scale + step;
    if (!(focal_scale > map.focal_scale / options_.max_closing_focal_factor &&
          focal_scale < map.focal_scale * options_.max_closing_focal_factor))
      return refuse("the focal length would change too much");
    trial.set_focal_scale(focal_scale);
    gap = gap - step * lever;
  }
  const bool given = unknowns_.focal_deviation == 0;
  if (given && turn_gap_ == 0) turn_gap_ = norm(gap);
  if (norm(gap) > options_.max_closing_gap) return refuse("a gap of ", norm(gap), " radians is more than drift");

  const Pairs others = steady(pairs_);
  Pairs all = others;
  all.push_back(&pair);
  adjust_rotations(
      trial, all,
      {unknowns_.focal_deviation, false, 30, ParallaxTally::kPlausible * diagonal(map.camera) * Vec2{1, 1}});
  fit(trial, all, Effort::kLive, true);
  RotationMap open = map;
  fit(open, others, Effort::kLive, true);
  const Vec2 before = median_miss(open, others);
  const Vec2 after = median_miss(trial, others);
  const float swung = options_.swing_strain * swing(before);
  const float slack_px = given ? options_.given_focal_slack_px : 0.005F;
  if (norm(after) > (options_.max_closing_strain + swung) * norm(before) + slack_px ||
      after.y > (options_.max_closing_strain_across + swung) * before.y + slack_px ||
      norm(median_miss(trial, {&pair})) > ParallaxTally::kClose * diagonal(map.camera))
    return refuse("the pairs would miss by too much");
  if (given && !map.closed) turn_gap_ = norm(gap);  // Whatever missed before was a lookalike.
  log.add("rotation", "keyframes ", pair.first, " and ", pair.second, " close a turn, with ", pair.inliers, " inliers");
  map = std::move(trial);
  map.closed = true;
  refined_keyframes_ = 0;
  return true;
}

void ViewGraph::refine(RotationMap& map, Effort effort, bool trust_camera) {
  fitted_camera_ = false;
  // The more keyframes there are, the longer it takes, and the less one more can change.
  if (effort == Effort::kLive && 8 * map.keyframes.size() < 9 * refined_keyframes_) return;
  refined_keyframes_ = map.keyframes.size();
  const RotationMap before = map;
  for (int round = 0; round < 2; ++round) {
    const Pairs pairs = steady(pairs_);
    map = before;
    fitted_camera_ = (trust_camera || map.closed) && tell_of_camera(map, pairs, options_.min_calibrating_distance);
    fit(map, pairs, effort, fitted_camera_);
    if (!judge_parallax(map)) break;
  }
  leave_out_other_viewpoints(map, find_viewpoints(map, pairs_));
}

/// A lens is taken as ideal unless its distortion explains a good part of the misses.
void ViewGraph::fit(RotationMap& map, const Pairs& pairs, Effort effort, bool free_camera) const {
  if (pairs.empty()) return;
  const int budget = effort == Effort::kLive ? kLiveMatches : kFinalMatches;
  AdjustOptions options{free_camera ? unknowns_.focal_deviation : 0, false,
                        std::max(budget / static_cast<int>(pairs.size()), 12)};
  const auto adjust = [&](RotationMap& trial, bool radial) {
    options.radial = radial;
    for (int round = 0; round < 2; ++round) {
      expect_misses(options, median_miss(trial, pairs));
      adjust_rotations(trial, pairs, options);
    }
    return norm(median_miss(trial, pairs));
  };
  if (!free_camera || !unknowns_.radial) {
    adjust(map, false);
    return;
  }
  RotationMap ideal = map;
  ideal.camera.lens = {};
  if (adjust(map, true) > options_.max_miss_with_lens * adjust(ideal, false)) map = std::move(ideal);
}

/// Returns whether any verdict changed.
bool ViewGraph::judge_parallax(const RotationMap& map) {
  bool changed = false;
  for (ViewPair& pair : pairs_) {
    const bool before = std::exchange(pair.parallax, shows_parallax(map, pair));
    changed = changed || before != pair.parallax;
  }
  return changed;
}

}  // namespace orrery
