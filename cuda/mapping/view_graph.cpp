#include "mapping/view_graph.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "mapping/adjust_rotations.hpp"
#include "mapping/parallax.hpp"
#include "math/least_squares.hpp"

namespace orrery {
namespace {

using Pairs = std::vector<const ViewPair*>;

constexpr std::size_t kKeptMatches = 300;  // Of a pair.
/// In one adjustment, so that its time is bounded.
constexpr int kLiveMatches = 4000;
constexpr int kFinalMatches = 24000;
/// Between a pair's own rotation and the map's: what parallax explains, and what the drift of a full turn does.
constexpr float kAgreeRadians = 0.08F;
constexpr float kDriftRadians = 0.2F;

/// Calls `visit(match, pixels)` with how far each of a pair's matches misses the map.
template <class Visit>
void for_each_miss(const SceneMap& map, const ViewPair& pair, Visit visit) {
  const Mat3 second_from_first = transpose(map.scene_from(pair.second)) * map.scene_from(pair.first);
  for (const PixelMatch& match : pair.matches) {
    const Vec3 ray = second_from_first * to_ray(map.camera.from_pixel(match.first));
    visit(match, project_anyway(map.camera, ray) - match.second);
  }
}

/// Along and across the travel, in the pixels of the images that the features were found in.
Vec2 median_miss(const SceneMap& map, const Pairs& pairs) {
  std::vector<float> along;
  std::vector<float> across;
  for (const ViewPair* pair : pairs) {
    const Mat2 travel = travel_of(map, *pair);
    for_each_miss(map, *pair, [&](const PixelMatch& match, Vec2 px) {
      along.push_back(std::abs(dot(travel.x, px)) / match.scale);
      across.push_back(std::abs(dot(travel.y, px)) / match.scale);
    });
  }
  const auto median = [](std::vector<float>& values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.empty() ? 0 : *middle;
  };
  return {median(along), median(across)};
}

/// The loss is wide, so that it settles between the depths of a scene with parallax and does not pick one.
void expect_misses(AdjustOptions& options, Vec2 median_px) {
  const Vec2 px{std::max(median_px.x, median_px.y) + 0.01F, median_px.y + 0.01F};
  options.noise_px = 10 * px;
  options.ground = 10 * std::clamp(px.x / px.y - 1.5F, 0.0F, 1.0F);  // Blur alone makes the first up to 1.5 times more.
}

/// Whether even the rotation that suits this pair best leaves much of it unexplained. Less will do if the
/// tracker saw parallax too.
bool shows_parallax(const SceneMap& map, const ViewPair& pair) {
  const Camera& camera = map.camera;
  const float close = ParallaxTally::kClose * diagonal(camera);
  std::vector<std::array<Vec3, 2>> rays;
  rays.reserve(pair.matches.size());
  for (const PixelMatch& match : pair.matches)
    rays.push_back(
        {normalized(to_ray(camera.from_pixel(match.first))), normalized(to_ray(camera.from_pixel(match.second)))});
  Mat3 second_from_first = transpose(map.scene_from(pair.second)) * map.scene_from(pair.first);
  ParallaxTally tally{};
  for (int round = 0; round < 4; ++round) {
    Mat3 correlation{};
    tally = {};
    for (const auto& [first, second] : rays) {
      const float px = camera.fx * norm(second_from_first * first - second);
      correlation = correlation + robust_weight(square(px / close)) * outer(second, first);
      tally.add(camera, std::min(px, 2 * close));  // All were near the pair's own rotation, so none is a wrong match.
    }
    second_from_first = cast<float>(orthonormalized(cast<double>(correlation)));
  }
  return map.keyframes[pair.second].parallax ? tally.some() : tally.much();
}

/// The turn about the scene's axes from where the map has the second view to where the pair puts it.
Vec3 gap_of(const SceneMap& map, const ViewPair& pair) {
  const Mat3 first = map.keyframes[pair.first].orientation.at(pair.widening);
  const Mat3 second = map.keyframes[pair.second].orientation.at(pair.widening);
  return rotation_to_vector(first * transpose(pair.second_from_first) * transpose(second));
}

bool tell_of_camera(const SceneMap& map, const Pairs& pairs) {
  return std::ranges::any_of(pairs, [&](const ViewPair* pair) {
    return view_distance(map.camera, map.scene_from(pair->first), map.scene_from(pair->second)) > 0.1F;
  });
}

void thin(std::vector<PixelMatch>& matches) {
  if (matches.size() <= kKeptMatches) return;
  for (std::size_t i = 0; i < kKeptMatches; ++i) matches[i] = matches[i * matches.size() / kKeptMatches];
  matches.resize(kKeptMatches);
  matches.shrink_to_fit();
}

}  // namespace

void ViewGraph::add(SceneMap& map, std::vector<ViewPair> pairs) {
  std::vector<ViewPair> closing;
  for (ViewPair& pair : pairs) {
    thin(pair.matches);
    const bool agrees = norm(gap_of(map, pair)) < kAgreeRadians;
    const bool round = a_turn_apart(map.keyframes[pair.first].orientation, map.keyframes[pair.second].orientation);
    if (round && !(agrees && map.closed)) {
      closing.push_back(std::move(pair));
    } else if (agrees || pair.first == map.keyframes[pair.second].bearing.keyframe) {
      edges_.push_back({std::move(pair)});
    }
  }
  std::ranges::stable_sort(closing, std::greater(), &ViewPair::inliers);
  bool closed = false;
  for (ViewPair& pair : closing) {
    const bool fits = closed ? norm(gap_of(map, pair)) < kAgreeRadians : close_turn(map, pair);
    closed = closed || fits;
    if (fits) edges_.push_back({std::move(pair)});
  }
}

/// A pair of lookalikes would close a turn too, but only by straining all the other pairs.
bool ViewGraph::close_turn(SceneMap& map, const ViewPair& pair) {
  constexpr int kMinInliers = 25;
  constexpr float kMostWidening = 1.5F;
  if (pair.inliers < kMinInliers) return false;
  SceneMap trial = map;
  Vec3 gap = gap_of(map, pair);
  if (unknowns_.focal_deviation > 0 && !map.closed) {
    const Vec3 lever = map.keyframes[pair.second].orientation.d_rotation_d_widening -
                       map.keyframes[pair.first].orientation.d_rotation_d_widening;
    const float step = dot(gap, lever) / squared_norm(lever);
    const float widening = pair.widening + step;
    if (!(widening > map.widening / kMostWidening && widening < map.widening * kMostWidening)) return false;
    trial.widen(widening);
    gap = gap - step * lever;
  }
  if (norm(gap) > kDriftRadians) return false;

  const Pairs others = steady_pairs();
  Pairs all = others;
  all.push_back(&pair);
  adjust_rotations(
      trial, all,
      {unknowns_.focal_deviation, false, 30, ParallaxTally::kPlausible * diagonal(map.camera) * Vec2{1, 1}});
  fit(trial, all, Effort::kLive, true);
  if (norm(median_miss(trial, others)) > 2 * norm(median_miss(map, others)) + 0.3F ||
      norm(median_miss(trial, {&pair})) > ParallaxTally::kClose * diagonal(map.camera))
    return false;
  map = std::move(trial);
  map.closed = true;
  refined_keyframes_ = 0;
  return true;
}

void ViewGraph::refine(SceneMap& map, Effort effort, bool trust_camera) {
  fitted_camera_ = false;
  // The more keyframes there are, the longer it takes, and the less one more can change.
  if (effort == Effort::kLive && 8 * map.keyframes.size() < 9 * refined_keyframes_) return;
  refined_keyframes_ = map.keyframes.size();
  const SceneMap before = map;
  for (int round = 0; round < 2; ++round) {
    const Pairs pairs = steady_pairs();
    map = before;
    fitted_camera_ = (trust_camera || map.closed) && tell_of_camera(map, pairs);
    fit(map, pairs, effort, fitted_camera_);
    if (!judge_parallax(map)) break;
  }
  leave_out(map);
}

Pairs ViewGraph::steady_pairs() const {
  Pairs pairs;
  for (const Edge& edge : edges_) {
    if (!edge.parallax) pairs.push_back(&edge.pair);
  }
  return pairs;
}

/// A lens is taken as ideal unless its distortion explains a good part of the misses.
void ViewGraph::fit(SceneMap& map, const Pairs& pairs, Effort effort, bool free_camera) const {
  constexpr float kWorthALens = 0.95F;
  if (pairs.empty()) return;
  const int budget = effort == Effort::kLive ? kLiveMatches : kFinalMatches;
  AdjustOptions options{free_camera ? unknowns_.focal_deviation : 0, false,
                        std::max(budget / static_cast<int>(pairs.size()), 12)};
  const auto adjust = [&](SceneMap& trial, bool radial) {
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
  SceneMap ideal = map;
  ideal.camera.lens = {};
  if (adjust(map, true) > kWorthALens * adjust(ideal, false)) map = std::move(ideal);
}

/// Returns whether any verdict changed.
bool ViewGraph::judge_parallax(const SceneMap& map) {
  bool changed = false;
  for (Edge& edge : edges_) {
    const bool before = std::exchange(edge.parallax, shows_parallax(map, edge.pair));
    changed = changed || before != edge.parallax;
  }
  return changed;
}

/// Steady pairs join the keyframes into groups. A group stands where its first keyframe was tracked from, unless that
/// step showed parallax. Returns, for each keyframe, the first one on its spot.
std::vector<int> ViewGraph::find_spots(const SceneMap& map) const {
  std::vector<int> spots = group_keyframes(map.keyframes.size(), steady_pairs());
  for (int i = 0; i < std::ssize(spots); ++i) {
    const Keyframe& keyframe = map.keyframes[i];
    const bool moved =
        keyframe.parallax || std::ranges::any_of(edges_, [&](const Edge& edge) { return edge.pair.second == i; });
    spots[i] = spots[i] == i && !moved ? spots[keyframe.bearing.keyframe] : spots[spots[i]];
  }
  return spots;
}

/// The spot with most views is in the panorama. Another one's views are, where they show much that is new, unless it
/// has only one, as each step of a walk does.
void ViewGraph::leave_out(SceneMap& map) const {
  constexpr float kMostlyNew = 0.75F;
  const std::vector<int> spots = find_spots(map);
  std::vector<int> order(spots.size());
  std::vector<int> sizes(spots.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](int i) { return map.keyframes[i].role == KeyframeRole::kDropped; });
  for (const int i : order) sizes[spots[i]] += map.keyframes[i].role == KeyframeRole::kTracked ? 1 : 0;
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return std::pair(sizes[spots[i]], -spots[i]); });
  std::vector<int> taken;
  for (const int i : order) {
    const auto clashes = [&](int other) {
      return spots[other] != spots[i] &&
             view_distance(map.camera, map.scene_from(i), map.scene_from(other)) < kMostlyNew;
    };
    map.keyframes[i].left_out =
        spots[i] != spots[order.front()] && (sizes[spots[i]] < 2 || std::ranges::any_of(taken, clashes));
    if (!map.keyframes[i].left_out) taken.push_back(i);
  }
}

}  // namespace orrery
