#include "panorama/plan.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "exec/cpu_executor.hpp"
#include "library/arguments.hpp"
#include "math/samples.hpp"
#include "optim/least_squares.hpp"
#include "panorama/crop.hpp"

namespace orrery {

/// People turn a camera about the vertical and keep it from rolling, so down is what is most nearly square to its x
/// axes (Brown and Lowe, 2007). Where they leave a choice, as in a vertical sweep, it is nearest the mean y axis. A
/// view that is plainly rolled has little say.
Vec3 find_down(const std::vector<Mat3>& scene_from_cameras, const std::vector<AxisScatter>& scatters) {
  constexpr float kRollVariance = 0.004F;
  Vec3 mean = 1e-3F * scene_from_cameras[0].column(1);
  for (const Mat3& scene_from_camera : scene_from_cameras) mean = mean + scene_from_camera.column(1);
  Vec3 down = normalized(mean);
  for (const float plain_roll : {0.4F, 0.25F, 0.25F}) {
    Mat3 spread{};
    Vec3 pull = 1e-3F * down;
    for (std::size_t i = 0; i < scatters.size(); ++i) {
      const Mat3& scene_from_camera = scene_from_cameras[i];
      const float weight = robust_weight(square(square(dot(scene_from_camera.column(0), down) / plain_roll)));
      spread = spread + weight * (scene_from_camera * scatters[i].spread(down * scene_from_camera) *
                                  transpose(scene_from_camera));
      pull = pull + weight * scene_from_camera.column(1);
    }
    spread = (1 / inner(spread, Mat3::identity())) * spread;
    // The wider the pan, the less the y axes are asked: they lean with the camera's pitch.
    const float doubt = 1e-5F + kRollVariance * robust_weight(square(svd3x3(spread).s.y / 0.03F));
    down = cast<float>(normalized(inverse(cast<double>(spread + doubt * Mat3::identity())) * cast<double>(pull)));
  }
  // Views that all look at a pole are far more likely those of a camera that was rolled.
  const auto polar = [&](const Mat3& scene_from_camera) {
    return std::abs(dot(scene_from_camera.column(2), down)) > 0.85F;
  };
  return std::ranges::all_of(scene_from_cameras, polar) ? scene_from_cameras[0].column(1) : down;
}

Mat3 find_panorama_from_scene(Vec3 down, const std::vector<PlacedCamera>& cameras) {
  const Mat3& first = cameras[0].pose.rotation;
  const Mat3 axes = frame_from(down, cross(down, first.column(std::abs(dot(down, first.column(2))) < 0.99F ? 2 : 1)));
  const Mat3 level_from_scene{axes.y, axes.x, -axes.z};

  std::vector<float> headings;
  headings.reserve(cameras.size() + 1);
  float narrowest = kPi;
  for (const auto& [camera, pose] : cameras) {
    headings.push_back(surface_point(Projection::kSphere, level_from_scene * pose.rotation.column(2)).x);
    narrowest = std::min(narrowest, 2 * std::atan(0.5F * static_cast<float>(camera.width) / camera.fx));
  }
  std::ranges::sort(headings);
  headings.push_back(headings.front() + 2 * kPi);
  float gap = 0;
  float behind = 0;
  for (std::size_t i = 1; i < headings.size(); ++i) {
    if (headings[i] - headings[i - 1] <= gap) continue;
    gap = headings[i] - headings[i - 1];
    behind = headings[i] - 0.5F * gap;
  }
  if (gap < narrowest) return level_from_scene;
  return rotation_from_vector({0, -(behind + kPi), 0}) * level_from_scene;
}

Extent footprint(Projection projection, const Camera& camera, const Mat3& panorama_from_camera) {
  CpuTeam team(0, 1);
  return footprint(team, projection, camera, panorama_from_camera);
}

Extent extent_of(Projection projection, const Mat3& panorama_from_scene, const std::vector<PlacedCamera>& cameras) {
  Extent extent = Extent::nothing();
  for (const PlacedCamera& placed : cameras)
    extent = extent | footprint(projection, placed.camera, panorama_from_scene * placed.scene_from_camera());
  return extent.within_a_turn();
}

void check_panorama(const char* function, const PanoramaOptions& options, bool mosaic) {
  const Arguments arguments(function);
  const auto [projection, width, crop, max_side] = options;
  arguments.require(
      projection == Projection::kSphere || projection == Projection::kCylinder || projection == Projection::kPlane,
      "the projection is unknown");
  arguments.require(width == 0 || (width >= kMinTurnWidth && width <= kMaxTurnWidth && (mosaic || width % 2 == 0)),
                    "the turn_width must be even, and from 64 to 4000000, or else zero");
  arguments.require(max_side >= kMinTurnWidth && max_side <= kMaxPanoramaSide, "max_side must be from 64 to 262144");
}

PanoramaPlan plan_panorama(const PanoramaOptions& options, const Mat3& panorama_from_scene,
                           const std::vector<PlacedCamera>& cameras, const std::optional<Extent>& bounds) {
  const Projection projection = options.projection;
  const Extent extent = bounds ? *bounds : extent_of(projection, panorama_from_scene, cameras);
  const float height = std::max(-extent.low.y, extent.high.y);
  const float reach = projection == Projection::kPlane ? std::max({height, -extent.low.x, extent.high.x}) : height;
  const Vec2 size = extent.high - extent.low;
  PanoramaPlan plan{projection, options.width, {}, projection != Projection::kSphere && reach >= kFlatLimit, 1, {}};
  if (options.width == 0) {
    std::vector<float> scales(cameras.size());
    std::ranges::transform(cameras, scales.begin(), &PlacedCamera::scale);
    const float wanted = 2 * kPi * median(scales);
    const float most = 2 * kPi * static_cast<float>(options.max_side - 2) / std::max(size.x, size.y);
    const float turn = std::min({wanted, most, static_cast<float>(kMaxTurnWidth)});
    plan.reduced = turn / wanted;
    plan.turn_width = std::max(2 * round_to_int(turn / 2), kMinTurnWidth);
  } else if (bounds) {
    plan.turn_width = 2 * round_to_int(std::min(kPi * static_cast<float>(options.width) / size.x, 1e8F));
  }
  plan.range = PixelRange::covering(projection, extent, plan.turn_width, 0);
  if (bounds && options.width > 0) plan.range.width = options.width;
  plan.range.width = std::max(plan.range.width, 1);
  plan.range.height = std::max(plan.range.height, 1);
  if (std::max(plan.range.width, plan.range.height) > options.max_side) {
    throw std::runtime_error("at this width it would be " + std::to_string(plan.range.width) + "x" +
                             std::to_string(plan.range.height) + " pixels, and a side can have at most " +
                             std::to_string(options.max_side));
  }
  for (const PlacedCamera& placed : cameras) {
    const Extent own = footprint(projection, placed.camera, panorama_from_scene * placed.scene_from_camera());
    plan.views.push_back({transpose(panorama_from_scene * placed.pose.rotation), placed.pose.translation,
                          PixelRange::covering(projection, own, plan.turn_width, 2 + plan.turn_width / 20'000)});
  }
  if (options.crop) plan.range = largest_full_range(plan, cameras);
  return plan;
}

}  // namespace orrery
