#include "photos/chain.hpp"

#include <complex>

#include "camera/focal_scale.hpp"
#include "math/samples.hpp"

namespace orrery {
namespace {

/// A pair of a tree, from the photo that was placed before to the new one.
struct TreeStep {
  int from, to;
  std::vector<PixelMatch> matches;
};

std::vector<TreeStep> steps_of(const PhotoTree& tree) {
  constexpr std::size_t kMostMatches = 40;
  std::vector<TreeStep> steps;
  for (std::size_t i = 0; i < tree.pairs.size(); ++i) {
    const PhotoPair& pair = *tree.pairs[i];
    TreeStep& step = steps.emplace_back(TreeStep{pair.first, pair.second, thinned(pair.matches, kMostMatches)});
    if (step.to == tree.photos[i + 1]) continue;
    std::swap(step.from, step.to);
    for (PixelMatch& match : step.matches) std::swap(match.first, match.second);
  }
  return steps;
}

std::vector<Vec3d> rays_of(const TreeStep& step, Vec2 PixelMatch::*side, const Camera& camera) {
  std::vector<Vec3d> rays;
  rays.reserve(step.matches.size());
  for (const PixelMatch& match : step.matches)
    rays.push_back(normalized(cast<double>(to_ray(camera.from_pixel(match.*side)))));
  return rays;
}

Vec3d mean_of(const std::vector<Vec3d>& rays) {
  Vec3d total{};
  for (const Vec3d& ray : rays) total = total + ray;
  return (1 / static_cast<double>(rays.size())) * total;
}

double spread_of(const std::vector<Vec3d>& rays) { return std::sqrt(std::max(1 - squared_norm(mean_of(rays)), 1e-14)); }

struct Turn {
  Mat3 from_from_to;
  float error;  ///< The median, as a share of the diagonal.
};

/// It takes the mean ray to the mean ray, and turns about that as fits best.
Turn turn_of(const TreeStep& step, const Camera& from, const Camera& to) {
  const std::vector<Vec3d> a = rays_of(step, &PixelMatch::first, from);
  const std::vector<Vec3d> b = rays_of(step, &PixelMatch::second, to);
  const Mat3d axes_a = frame_from(mean_of(a), Vec3d{1, 0, 0});
  const Mat3d axes_b = frame_from(mean_of(b), Vec3d{1, 0, 0});
  std::complex<double> roll{1e-30, 0};
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Vec3d p = axes_a * a[i];
    const Vec3d q = axes_b * b[i];
    roll += std::complex(p.y, p.z) * std::complex(q.y, -q.z);
  }
  roll /= std::abs(roll);
  const Mat3d rotation =
      transpose(axes_a) * Mat3d{{1, 0, 0}, {0, roll.real(), -roll.imag()}, {0, roll.imag(), roll.real()}} * axes_b;
  std::vector<double> misses(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) misses[i] = norm(rotation * b[i] - a[i]);
  return {cast<float>(rotation), static_cast<float>(median(misses)) * from.fx / diagonal(from)};
}

/// With the focal length at which the matches lie as far apart as they do for `from`.
Camera zoomed_like(const TreeStep& step, const Camera& from, Camera to) {
  const double wanted = spread_of(rays_of(step, &PixelMatch::first, from));
  for (int i = 0; i < 6; ++i) {
    const auto ratio = static_cast<float>(wanted / spread_of(rays_of(step, &PixelMatch::second, to)));
    to = with_focal_scale(to, clamp(ratio, 0.3F, 3.0F));
  }
  return to;
}

/// The ratio for `with_focal_scale` that the pairs like best, for focal lengths that are only guessed.
float search_focal_scale(const std::vector<TreeStep>& all, const std::vector<StudiedPhoto>& photos) {
  constexpr float kPairWeight = 4;  // A pair's matches share their errors.
  const std::vector<TreeStep> steps = thinned(all, 24);
  std::pair best{INFINITY, 1.0F};
  for (int i = -24; i <= 9; ++i) {
    const float log_ratio = 0.1F * static_cast<float>(i);
    float cost = std::log(1 + square(log_ratio / kGuessDeviation));
    for (const TreeStep& step : steps) {
      const Camera from = with_focal_scale(photos[step.from].camera, std::exp(log_ratio));
      const Camera to = zoomed_like(step, from, with_focal_scale(photos[step.to].camera, std::exp(log_ratio)));
      cost += kPairWeight * std::log(turn_of(step, from, to).error + 2e-4F);
    }
    best = std::min(best, {cost, std::exp(log_ratio)});
  }
  return best.second;
}

}  // namespace

void chain_rotations(const PhotoTree& tree, Cameras& cameras) {
  cameras[tree.photos[0]].pose = {Mat3::identity(), {}};
  for (const TreeStep& step : steps_of(tree)) {
    const PlacedCamera& from = cameras[step.from];
    const Mat3 rotation = from.pose.rotation * turn_of(step, from.camera, cameras[step.to].camera).from_from_to;
    cameras[step.to].pose = {frame_from(rotation.x, rotation.y), {}};
  }
}

void chain_focal_lengths(const PhotoTree& tree, const std::vector<StudiedPhoto>& photos, Cameras& cameras) {
  constexpr float kUnzoomed = 0.03F;  // Less is not believed here, since it would add up along the chain.
  const std::vector<TreeStep> steps = steps_of(tree);
  const StudiedPhoto& root = photos[tree.photos[0]];
  const bool guessed = root.focal_is_guess();
  cameras[tree.photos[0]].camera = with_focal_scale(root.camera, guessed ? search_focal_scale(steps, photos) : 1);
  for (const TreeStep& step : steps) {
    const Camera& from = cameras[step.from].camera;
    const Camera alike = with_focal_scale(photos[step.to].camera, photos[step.from].camera.fx / from.fx);
    const Camera measured = zoomed_like(step, from, alike);
    cameras[step.to].camera = std::abs(std::log(measured.fx / alike.fx)) < kUnzoomed ? alike : measured;
  }
}

float overlap_of(const PlacedCamera& own, const PlacedCamera& other) {
  constexpr int kSide = 10;
  const Mat3 other_from_own = other.camera_from_scene() * own.scene_from_camera();
  int shown = 0;
  for (int i = 0; i < kSide * kSide; ++i) {
    const Vec2 place = (1.0F / kSide) * (to_vec2(i % kSide, i / kSide) + Vec2{0.5F, 0.5F});
    const Vec2 size = to_vec2(own.camera.width, own.camera.height);
    const Vec2 point = own.camera.pinhole().from_pixel({place.x * size.x, place.y * size.y});
    const std::optional<Vec2> pixel = project(other.camera, other_from_own * to_ray(point));
    shown += pixel && other.camera.shows(*pixel) ? 1 : 0;
  }
  return static_cast<float>(shown) / (kSide * kSide);
}

Rigid pose_over_plane(const std::vector<PixelMatch>& matches, const PlacedCamera& first, const Camera& second) {
  using Complex = std::complex<float>;
  const auto complex = [](Vec2 p) { return Complex(p.x, p.y); };
  const Mat3 scene_from_first = first.scene_from_camera();
  std::vector<std::array<Complex, 2>> points;
  std::array<Complex, 2> means{};
  for (const PixelMatch& match : matches) {
    points.push_back({complex(to_plane(scene_from_first * to_ray(first.camera.from_pixel(match.first)))),
                      complex(second.from_pixel(match.second))});
    for (int k = 0; k < 2; ++k) means.at(k) += points.back().at(k) / static_cast<float>(matches.size());
  }
  Complex similarity{};
  float spread = 0;
  for (const auto& [on_plane, in_view] : points) {
    similarity += (on_plane - means[0]) * std::conj(in_view - means[1]);
    spread += std::norm(in_view - means[1]);
  }
  similarity /= spread;
  const Complex below = means[0] - similarity * means[1];
  return {rotation_from_vector({0, 0, std::arg(similarity)}), {below.real(), below.imag(), 1 - std::abs(similarity)}};
}

void chain_over_plane(const PhotoTree& tree, Cameras& cameras) {
  cameras[tree.photos[0]].pose = {Mat3::identity(), {}};
  for (const TreeStep& step : steps_of(tree))
    cameras[step.to].pose = pose_over_plane(step.matches, cameras[step.from], cameras[step.to].camera);
}

}  // namespace orrery
