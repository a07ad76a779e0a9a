#include "display/occlusion.hpp"

#include <algorithm>

#include "display/solved_content.hpp"
#include "features/colour.hpp"
#include "layout.h"
#include "solve/solved_scene.hpp"

namespace orrery {

Occlusion::Occlusion(Device& device, const FrameFormat& format, const ColourImage& frame,
                     std::span<const Target> targets)
    : device_(device),
      format_(format),
      frame_(frame),
      depth_(device, frame, targets),
      decoded_(arena_.make<std::uint8_t>(format.bytes())),
      spare_{arena_.make<Rgba>(frame.size()), frame.width, frame.height} {}

void Occlusion::reset() {
  slots_ = {};
  depth_.reset();
}

bool Occlusion::differ(const PosedCamera& first, const PosedCamera& second, float inverse_depth) const {
  constexpr float kParallax = 4;  // In the grid's pixels.
  constexpr float kTurn = 0.15F;  // Of the frame's diagonal.
  const Camera& camera = second.lens.camera;
  const float turn = angle_between(first.world_from_camera.rotation, second.world_from_camera.rotation);
  const float parallax = norm(second.parallax_to(first, {0, 0, 1 / inverse_depth}));
  return camera.fx * parallax > kParallax * static_cast<float>(depth_.grid().factor) ||
         camera.fx * turn > kTurn * diagonal(camera);
}

void Occlusion::serve(const Solution* solution) {
  if (solution == nullptr ? !solved_ : solved_ && scene_.lock() == solution->scene) return;
  reset();
  keys_.clear();
  solved_ = solution != nullptr;
  if (!solved_) return;
  scene_ = solution->scene;
  for (std::size_t i = 0; i < solution->frames.size(); ++i) {
    const FrameSolution& frame = solution->frames[i];
    if (has_position(frame) &&
        (keys_.empty() || solution->frames[keys_.back()].map != frame.map ||
         differ(solved_camera(*solution, keys_.back()), solved_camera(*solution, i), frame.inverse_depth)))
      keys_.push_back(i);
  }
}

void Occlusion::offer_tracked(const FrameState& state, const MapSnapshot& map,
                              std::span<const KeyframePose> keyframes) {
  ContentFrame now;
  now.take_tracked(state, map);
  if (!now.has_position) return;
  const ViewPoses stored = tracked_views(state, map, keyframes);
  // A view that the camera has come back to is renewed, so that a sway does not crowd out the others.
  auto* slot = std::ranges::min_element(slots_, {}, &Slot::order);
  for (int i = 0; i < kStoredViews; ++i) {
    const std::optional<ViewPose>& view = stored.at(i);
    if (!view || differ(view->against(now.view), now.view.camera, now.inverse_depth)) continue;
    if (slots_.at(i).order == tracked_) return;
    slot = &slots_.at(i);
  }
  TrackedPlace place{now.view, now.reference, !state.pose.by_map, std::nullopt, 1};
  if (const FrontendState& slam = state.slam;
      slam.tracked && slam.has_position && !keyframes.empty() && keyframes.back().submap == slam.submap) {
    if (const std::optional<Rigid>& by_map = now.view.world_from_camera_by_map) {
      place.in_map = RelativePose::to_newest(keyframes, inverse(map.world_from_map) * *by_map);
    } else if (!state.plan.skipped) {
      place.in_map = RelativePose::to_newest(keyframes, slam.map_from_camera);
    }
    place.zoom = slam.zoom / keyframes.back().zoom;
  }
  *slot = {++tracked_, place};
  depth_.store_view(static_cast<int>(slot - slots_.data()), frame_);
}

ViewPoses Occlusion::tracked_views(const FrameState& state, const MapSnapshot& map,
                                   std::span<const KeyframePose> keyframes) {
  serve(nullptr);
  ContentFrame last;
  last.take_tracked(state, map);
  ViewPoses views{};
  for (int i = 0; i < kStoredViews; ++i) {
    const std::optional<TrackedPlace>& place = slots_.at(i).place;
    if (!place) continue;
    ViewPose view{place->view.camera, place->view.weak};
    const KeyframePose* keyframe = place->in_map ? &keyframes[place->in_map->keyframe] : nullptr;
    if (place->in_map && keyframe->submap == map.submap && (state.pose.by_map || map.metric))
      view.world_from_camera_by_map =
          map.world_from_map * (keyframe->map_from_camera * place->in_map->keyframe_from_camera);
    if (view.world_from_camera_by_map && (state.pose.by_map || !place->by_target)) {
      view.camera.world_from_camera = *view.world_from_camera_by_map;
      view.camera.lens = {map.has_own_camera ? map.lens.zoomed(place->zoom * keyframe->zoom) : state.camera(),
                          map.lens.readout};
    } else if (!place->by_target || place->reference != last.reference) {
      continue;
    }
    views.at(i) = view;
  }
  return views;
}

std::vector<std::size_t> Occlusion::missing_views(const Solution& solution, std::size_t frame) {
  constexpr std::ptrdiff_t kEachWay = kStoredViews / 2 - 1;
  serve(&solution);
  std::vector<std::size_t> missing;
  if (!has_position(solution.frames[frame])) return missing;
  const std::ptrdiff_t middle = std::ranges::lower_bound(keys_, frame) - keys_.begin();
  for (std::ptrdiff_t i = std::max<std::ptrdiff_t>(middle - kEachWay, 0);
       i < std::min(middle + kEachWay, std::ssize(keys_)); ++i) {
    if (std::ranges::count(slots_, static_cast<long>(keys_[i]), &Slot::order) == 0) missing.push_back(keys_[i]);
  }
  wanted_about_ = middle;
  return missing;
}

void Occlusion::add_view(const Solution& solution, std::size_t frame, const std::function<void(void*)>& upload) {
  serve(&solution);
  const auto distance = [&](const Slot& slot) {
    if (slot.order < 0) return std::numeric_limits<std::ptrdiff_t>::max();
    return std::abs(std::ranges::lower_bound(keys_, static_cast<std::size_t>(slot.order)) - keys_.begin() -
                    wanted_about_);
  };
  auto* slot = std::ranges::max_element(slots_, {}, distance);
  *slot = {static_cast<long>(frame), std::nullopt};
  upload(decoded_);
  enqueue_colour(device_, format_, decoded_, spare_);
  depth_.store_view(static_cast<int>(slot - slots_.data()), spare_);
  device_.wait();
}

ViewPoses Occlusion::solved_views(const Solution& solution, std::size_t frame) {
  serve(&solution);
  ViewPoses views{};
  for (int i = 0; i < kStoredViews; ++i) {
    const long other = slots_.at(i).order;
    if (other >= 0 && solution.frames[other].map == solution.frames[frame].map)
      views.at(i) = solved_view_pose(solution, other);
  }
  solved_seeds_->count = 0;
  for (const PixelDepth& point : solution.scene->depths_in(frame)) {
    if (solved_seeds_->count < DepthSeeds::kMost)
      solved_seeds_->all.at(solved_seeds_->count++) = {point.pixel, 1 / point.distance};
  }
  device_.copy(depth_.seeds(), solved_seeds_, sizeof(DepthSeeds));
  return views;
}

DepthMap Occlusion::read() {
  constexpr float kMostDoubt = 0.2F;  // Of the inverse distance.
  device_.clear(spare_.pixels, spare_.size() * sizeof(Rgba));
  depth_.enqueue_copy(spare_);
  const std::vector<Rgba> texels = device_.read(spare_.pixels, spare_.size());
  const DepthPlan plan = device_.read(depth_.plan());
  DepthMap map{spare_.width, spare_.height, std::vector<float>(texels.size())};
  const Image<const Rgba> image{texels.data(), map.width, map.height};
  const Image<float> depths{map.depths.data(), map.width, map.height};
  const std::vector<Vec3> rays = device_.read(depth_.rays().pixels, depth_.rays().size());
  const Image<const Vec3> nodes{rays.data(), depth_.rays().width, depth_.rays().height};
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      const auto level = static_cast<int>(image(x, y) & 0xFFFF);
      const float share = static_cast<float>(level) / (layout::kInFront - 1);
      const float doubt = layout::kMostDoubt * static_cast<float>(channel(image(x, y), 2)) / 255;
      if (channel(image(x, y), 3) < 128 || level == layout::kInFront || !(doubt < kMostDoubt * share)) continue;
      const Vec3 ray = between_nodes(nodes, depth_.grid().from_frame(to_vec2(x, y)));
      depths(x, y) = greater(ray.z, 0.0F) / (share * plan.nearest);
    }
  }
  return map;
}

}  // namespace orrery
