#include "reconstruction/image_motion.hpp"

#include <utility>

#include "math/samples.hpp"
#include "optim/least_squares.hpp"

namespace orrery {
namespace {

using Match = std::pair<Vec2, Vec2>;

/// The median miss, by reweighted linear least squares. A weak prior on each term keeps few matches solvable.
float homography_miss(std::vector<Match> matches) {
  constexpr int kRounds = 4;
  const float share = 1 / static_cast<float>(matches.size());
  Match centre{};
  for (const auto& [from, to] : matches) centre = {centre.first + share * from, centre.second + share * to};
  float size = 1;
  for (const Match& match : matches) size += share * norm(match.first - centre.first);
  for (auto& [from, to] : matches) {
    from = (1 / size) * (from - centre.first);
    to = (1 / size) * (to - centre.second);
  }
  std::vector<float> misses(matches.size());
  float typical = 1;
  for (int round = 0; round < kRounds; ++round) {
    NormalEquations<8> equations{};
    for (int k = 0; k < 8; ++k) equations.lower[NormalEquations<8>::at(k, k)] = 1e-3F;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const auto [p, q] = matches[i];
      const float weight = robust_weight(square(misses[i] / typical));
      equations.add({p.x, p.y, 1, 0, 0, 0, -q.x * p.x, -q.x * p.y}, q.x - p.x, weight);
      equations.add({0, 0, 0, p.x, p.y, 1, -q.y * p.x, -q.y * p.y}, q.y - p.y, weight);
    }
    const Factorisation<8> factors(equations);
    if (!factors.regular()) return 0;
    const std::array<float, 8> h = factors.solve(equations.right);
    const Mat3 homography = Mat3::identity() + Mat3{{h[0], h[1], h[2]}, {h[3], h[4], h[5]}, {h[6], h[7], 0}};
    for (std::size_t i = 0; i < matches.size(); ++i)
      misses[i] = lesser(1e3F, norm(to_plane(homography * to_ray(matches[i].first)) - matches[i].second));
    typical = median(misses) + 1e-6F;
  }
  return size * typical;
}

/// Calls `visit(i, point)` for each of the first frame's points that the second has too.
template <class Visit>
void for_each_shared(const TrackStore::Frame& first, const TrackStore::Frame& second, Visit visit) {
  auto other = second.points->begin();
  for (std::size_t i = 0; i < first.points->size(); ++i) {
    const TrackId track = (*first.points)[i].track;
    while (other != second.points->end() && other->track < track) ++other;
    if (other != second.points->end() && other->track == track) visit(i, *other);
  }
}

Vec2 median_of(const std::vector<Vec2>& values) {
  if (values.empty()) return {};
  std::vector<float> x;
  std::vector<float> y;
  for (const Vec2 value : values) {
    x.push_back(value.x);
    y.push_back(value.y);
  }
  return {median(std::move(x)), median(std::move(y))};
}

}  // namespace

ImageMotion motion_between(const TrackStore::Frame& first, const TrackStore::Frame& second) {
  constexpr std::size_t kSample = 100;
  std::vector<Match> matches;
  for_each_shared(first, second, [&](std::size_t i, const TrackPoint& to) {
    matches.emplace_back((*first.points)[i].pixel, to.pixel);
  });
  if (matches.empty()) return {};
  const auto shared = static_cast<int>(matches.size());
  matches = thinned(std::move(matches), kSample);
  std::vector<float> flows;
  flows.reserve(matches.size());
  for (const auto& [from, to] : matches) flows.push_back(norm(to - from));
  return {shared, median(std::move(flows)), homography_miss(std::move(matches))};
}

std::vector<MovingPoint> moving_points(std::span<const TrackStore::Frame> frames, int frame) {
  const TrackStore::Frame& own = frames[frame];
  const std::size_t count = own.points->size();
  std::vector<MovingPoint> points;
  points.reserve(count);
  for (const TrackPoint& point : *own.points) points.push_back({point});
  std::array<float, 2> seconds{-1, 1};  // To the frame before, and to the one after.
  std::array<std::vector<std::optional<Vec2>>, 2> slopes;
  for (int side = 0; side < 2; ++side) {
    slopes.at(side).resize(count);
    const int other = frame + 2 * side - 1;
    if (other < 0 || other == std::ssize(frames)) continue;
    seconds.at(side) *= seconds_between(0, std::abs(frames[other].seconds - own.seconds));
    for_each_shared(own, frames[other], [&](std::size_t i, const TrackPoint& point) {
      if (side == 1 && !slopes[0][i]) points[i].noise_px = point.noise_px;  // A track's first place was not fitted.
      slopes.at(side)[i] = (1 / seconds.at(side)) * (point.pixel - (*own.points)[i].pixel);
    });
  }
  const auto acceleration_of = [&](std::size_t i) {
    return (2 / (seconds[1] - seconds[0])) * (*slopes[1][i] - *slopes[0][i]);
  };
  std::vector<Vec2> values;
  for (std::size_t i = 0; i < count; ++i) {
    if (slopes[0][i] && slopes[1][i]) values.push_back(acceleration_of(i));
  }
  const Vec2 usual_acceleration = median_of(std::exchange(values, {}));
  for (std::size_t i = 0; i < count; ++i) {
    points[i].acceleration = slopes[0][i] && slopes[1][i] ? acceleration_of(i) : usual_acceleration;
    const int side = slopes[0][i] ? 0 : 1;
    if (const std::optional<Vec2>& slope = slopes.at(side)[i])
      values.push_back(points[i].flow = *slope - (0.5F * seconds.at(side)) * points[i].acceleration);
  }
  const Vec2 usual_flow = median_of(values);
  for (std::size_t i = 0; i < count; ++i) {
    if (!slopes[0][i] && !slopes[1][i]) points[i].flow = usual_flow;
  }
  return points;
}

}  // namespace orrery
