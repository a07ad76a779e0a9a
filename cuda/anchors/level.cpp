#include "anchors/level.hpp"

#include <algorithm>
#include <vector>

#include "exec/parallel.hpp"
#include "math/random.hpp"
#include "math/samples.hpp"
#include "optim/least_squares.hpp"

namespace orrery {
namespace {

struct Plane {
  static constexpr float kThickness = 0.012F;  ///< Over a point's distance.

  Vec3 up;
  float height;

  float offset(const LevelPoint& point) const {
    return (dot(up, point.position) - height) / (kThickness * point.distance);
  }
  /// From 1 on it to 0 at its thickness.
  float support(const LevelPoint& point) const { return std::max(1 - square(offset(point)), 0.0F); }
  float support(std::span<const LevelPoint> points) const {
    float total = 0;
    for (const LevelPoint& point : points) total += support(point);
    return total;
  }
};

/// Fitted to the points that lie on it. Along a line of points it keeps its slope.
Plane refined(const Plane& plane, std::span<const LevelPoint> points) {
  constexpr float kHeld = 0.02F;
  Vec3 centre{};
  float total = 0;
  for (const LevelPoint& point : points) {
    const float weight = plane.support(point) / square(point.distance);
    centre = centre + weight * point.position;
    total += weight;
  }
  if (total == 0) return plane;
  centre = (1 / total) * centre;
  Mat3 scatter = kHeld * (Mat3::identity() - outer(plane.up, plane.up));
  for (const LevelPoint& point : points) {
    const Vec3 off = (1 / point.distance) * (point.position - centre);
    scatter = scatter + square(plane.support(point)) * outer(off, off);
  }
  const Vec3 normal = svd3x3(scatter).v.column(2);
  const Vec3 up = dot(normal, plane.up) < 0 ? -normal : normal;
  return {up, dot(up, centre)};
}

constexpr float kModelRadius = 0.2F;  // Over its distance.

/// Whether several points would hide a part of a model. Those of its `ground` hide nothing.
bool is_hidden(const LevelPoint& spot, const std::optional<Plane>& ground, Vec3 eye,
               std::span<const LevelPoint> points) {
  constexpr float kNearer = 0.7F;  // Without a ground, points that are less near may be of the spot's own surface.
  const float radius = kModelRadius * spot.distance;
  const Vec3 middle = spot.position + (ground ? 0.3F * radius * ground->up : Vec3{});
  const Vec3 sight = normalized(middle - eye);
  const float distance = norm(middle - eye);
  return std::ranges::count_if(points, [&](const LevelPoint& point) {
           const float along = dot(point.position - eye, sight);
           return along > 0 && along < (ground ? 1 : kNearer) * distance &&
                  squared_norm(point.position - eye) < (1 + square(radius / distance)) * square(along) &&
                  (!ground || ground->offset(point) > 2);
         }) >= 2;
}

/// From 0 to 1: how much of a level surface, and how little else, there is around a spot.
float room_about(const LevelPoint& spot, const std::optional<Plane>& ground, std::span<const LevelPoint> points) {
  constexpr float kReach = 0.15F;  // Over its distance.
  Vec3 lean{};                     // At a surface's edge, its points all lie to one side.
  float level = 0;
  float clutter = 0;
  for (const LevelPoint& point : points) {
    const Vec3 off = (1 / (kReach * spot.distance)) * (point.position - spot.position);
    if (squared_norm(off) > 1) continue;
    if (ground && std::abs(ground->offset(point)) > 2) ++clutter;
    if (ground && std::abs(ground->offset(point)) > 1) continue;
    ++level;
    lean = lean + off;
  }
  return level / (level + 3 * clutter + 3 * norm(lean) + 3);
}

/// What the views say of a direction that may be up.
class Posture {
 public:
  explicit Posture(std::span<const BundleView> views) {
    const float share = 1 / static_cast<float>(views.size());
    for (const BundleView& view : views) {
      const Rigid& pose = view.world_from_camera;
      rights_ = rights_ + share * outer(pose.rotation.column(0), pose.rotation.column(0));
      up_ = up_ + share * (pose.rotation * kCameraUp);
      centre_ = centre_ + share * pose.translation;
    }
    up_ = norm(up_) > 0.1F ? normalized(up_) : views.front().world_from_camera.rotation * kCameraUp;
  }

  Vec3 up() const {
    constexpr float kUpright = 0.02F;  // A turn of less than about 30 degrees tells less than the camera's own up.
    return normalized(inverse(rights_ + kUpright * Mat3::identity()) * up_);
  }

  Vec3 turned_up(Vec3 normal) const { return dot(normal, up_) < 0 ? -normal : normal; }

  bool allows(const Plane& floor, float distance) const {
    constexpr float kMostRoll = 0.25F;      // Radians.
    constexpr float kLeastUpright = 0.35F;  // The cosine of 70 degrees.
    constexpr float kLeastHeight = 0.03F;   // Of the camera, over the distance.
    return dot(floor.up, rights_ * floor.up) < square(kMostRoll) && dot(floor.up, up_) > kLeastUpright &&
           dot(floor.up, centre_) - floor.height > kLeastHeight * distance;
  }

 private:
  Mat3 rights_{};
  Vec3 up_{}, centre_{};
};

}  // namespace

Level find_level(std::span<const BundleView> views, std::span<const LevelPoint> points) {
  constexpr std::size_t kSample = 500;
  constexpr int kDraws = 300;
  constexpr float kLeastPoints = 15;
  constexpr float kLeastShare = 0.06F;  // Any level slice through walls holds some 3%.
  const Posture posture(views);
  Level level{posture.up()};
  const std::vector<LevelPoint> sample = thinned(std::vector(points.begin(), points.end()), kSample);
  float most = std::max(kLeastPoints, kLeastShare * static_cast<float>(sample.size()));
  std::optional<Plane> best;
  for (int draw = 0; draw < kDraws && sample.size() > 2; ++draw) {
    Random random(0, draw);
    const std::array<int, 3> picks = random.three_below(static_cast<int>(sample.size()));
    const LevelPoint& point = sample[picks[0]];
    const Vec3 right = views[random.below(static_cast<int>(views.size()))].world_from_camera.rotation.column(0);
    const Vec3 normal = cross(right, sample[picks[1]].position - point.position);
    if (!(squared_norm(normal) > 0)) continue;
    const Vec3 up = posture.turned_up(normalized(normal));
    Plane plane{up, dot(up, point.position)};
    if (!posture.allows(plane, point.distance) || plane.support(sample) < 0.5F * most) continue;
    for (int round = 0; round < 3; ++round) plane = refined(plane, sample);
    if (const float support = plane.support(sample); support > most && posture.allows(plane, point.distance)) {
      most = support;
      best = plane;
    }
  }
  if (!best) return level;
  const Plane floor = refined(refined(*best, points), points);
  return {floor.up, floor.height};
}

float centrality(const BundleLens& lens, const BundleView& view, Vec3 point) {
  const Vec2 place =
      lens.place_of(project_or(lens.zoomed(view.zoom), inverse(view.world_from_camera) * point, kNoPixel));
  constexpr float kLow = 0.12F;  // A model rises from its foot, so that is best a little below the centre.
  const float down = place.y > kLow ? (place.y - kLow) / (0.5F - kLow) : (kLow - place.y) / (0.5F + kLow);
  return std::max(1 - square(2 * place.x), 0.0F) * std::max(1 - square(down), 0.0F);
}

std::optional<Vec3> choose_spot(const Level& level, const BundleLens& lens, std::span<const BundleView> views,
                                std::span<const LevelPoint> points) {
  constexpr std::size_t kCandidates = 120;
  constexpr std::size_t kSample = 1500;
  constexpr std::size_t kViews = 24;
  constexpr float kGoodSlant = 0.3F;  // The sine of the angle under which the floor is seen. Less tells depth poorly.
  constexpr float kLeastRoom = 0.5F;  // Of a level surface other than the floor.
  const Plane floor{level.up, level.floor.value_or(0)};
  const std::vector<LevelPoint> sample = thinned(std::vector(points.begin(), points.end()), kSample);
  const std::vector<BundleView> judges = thinned(std::vector(views.begin(), views.end()), kViews);
  const auto on_floor = [&](const LevelPoint& point) { return !level.floor || floor.support(point) > 0.5F; };
  const auto ground_of = [&](const LevelPoint& point) -> std::optional<Plane> {
    if (!level.floor) return std::nullopt;
    return on_floor(point) ? floor : Plane{level.up, dot(level.up, point.position)};
  };
  std::vector<float> rooms(sample.size(), 1);
  in_parallel(sample.size(), kWorthwhilePoints, [&](int i) {
    if (!on_floor(sample[i])) rooms[i] = room_about(sample[i], ground_of(sample[i]), sample);
  });
  std::vector<LevelPoint> candidates;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if (rooms[i] > kLeastRoom) candidates.push_back(sample[i]);
  }
  candidates = thinned(std::move(candidates), kCandidates);
  std::vector<float> worths(candidates.size());
  in_parallel(candidates.size(), 2, [&](int i) {
    const LevelPoint& candidate = candidates[i];
    const std::optional<Plane> ground = ground_of(candidate);
    float in_view = 1e-6F;
    float clear = 0;
    for (const BundleView& view : judges) {
      const Vec3 eye = view.world_from_camera.translation;
      const float merit =
          centrality(lens, view, candidate.position) *
          (ground ? clamp(dot(normalized(eye - candidate.position), level.up) / kGoodSlant, 0.0F, 1.0F) : 1);
      in_view += merit;
      clear += merit > 0 && is_hidden(candidate, ground, eye, sample) ? 0.3F * merit : merit;
    }
    worths[i] = greater(0.0F, clear * square(clear / in_view) * room_about(candidate, ground, sample));
  });
  const auto best = std::ranges::max_element(worths);
  if (best == worths.end() || !(*best > 0)) return std::nullopt;
  return candidates[best - worths.begin()].position;
}

}  // namespace orrery
