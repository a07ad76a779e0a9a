#include "slam/map/anchor.hpp"

#include <algorithm>
#include <utility>

#include "math/samples.hpp"

namespace orrery {

Anchor::Anchor(int keyframe, const MovingPoint& chosen, const std::optional<PatchSighting>& patch,
               std::vector<Neighbour> neighbours, bool upright)
    : keyframe_(keyframe), chosen_(chosen), upright_(upright), neighbours_(std::move(neighbours)) {
  if (patch) sights_.push_back({{keyframe}, 1, *patch});
}

void Anchor::see(const PatchSighting& patch, const RelativePose& pose, float zoom, const std::optional<Basis>& basis) {
  constexpr std::size_t kMostSights = 24;
  constexpr int kSettlingFrames = 30;
  if (sights_.empty()) return;
  stale_ = stale_ || seen_ < kSettlingFrames;
  // The one whose neighbours are nearest each other goes, so that a long rest does not crowd out the rest.
  if (sights_.size() == kMostSights) {
    const auto gap = [](auto own) {
      return (own[1].pose.keyframe - own[-1].pose.keyframe) * 1000 + std::min(own[1].frame - own[-1].frame, 999);
    };
    auto least = sights_.begin() + 1;
    for (auto own = least; own + 1 != sights_.end(); ++own) least = gap(own) < gap(least) ? own : least;
    sights_.erase(least);
  }
  sights_.push_back({pose, zoom, patch, ++seen_, basis});
}

void Anchor::follow(const SparseMap& map, const MapUpdate& update) {
  constexpr float kMostFocalChange = 0.02F;
  constexpr int kOutlineKeyframes = 16;  // Later ones are too far away to measure the outline better.
  std::erase_if(sights_, [&](const Sight& sight) {
    return update.revised() && sight.basis &&
           (!sight.basis->has_position || std::abs(sight.basis->focal / map.lens.camera.fx - 1) > kMostFocalChange);
  });
  // A dropped keyframe is no longer adjusted, so the anchor keeps its place against it.
  if (keyframe_ <= map.newest() && !map.keyframes.contains(keyframe_)) return;
  for (Neighbour& neighbour : neighbours_) {
    const auto found = map.landmarks.find(neighbour.id);
    if (found != map.landmarks.end() && found->second.span() > 0) {
      stale_ = stale_ || found->second.point.inverse_depth != neighbour.point.inverse_depth;
      neighbour.point = found->second.point;
    } else if (update.jumps()) {
      neighbour.point.known = false;
    }
  }
  // The outline takes milliseconds, so it is measured as the keyframes since its own double.
  const int since = update.keyframe - keyframe_;
  const bool due = since >= outline_due_ && outline_due_ <= kOutlineKeyframes;
  if (due) outline_due_ = 2 * since;
  outline_stale_ = outline_stale_ || update.jumps() || due;
  stale_ = stale_ || outline_stale_ || seen_ != fitted_at_;
}

void Anchor::refit(const std::vector<KeyframePose>& keyframe_poses, const Thumbnails& thumbnails,
                   const BundleLens& lens, const std::optional<Level>& level) {
  constexpr float kEasing = 0.2F;  // The share of a change of the surface's slope that shows in each frame.
  const bool first = !fitted_;
  if (std::exchange(stale_, false)) {
    const KeyframePose& own = keyframe_poses[keyframe_];
    const Rigid camera_from_map = inverse(own.rigid());
    SurfaceEvidence evidence{.lens = lens,
                             .zoom = own.zoom,
                             .chosen = chosen_,
                             .typical_inverse_depth = own.inverse_depth,
                             .up = level ? camera_from_map.rotation * level->up : kCameraUp,
                             .up_measured = level && level->floor,
                             .upright = upright_,
                             .last = fitted_};
    for (const auto& [id, point, noise_px] : neighbours_) {
      if (point.known)
        evidence.points.push_back({normalized(point.in_camera(own.rigid())), point.inverse_depth_to(own.centre()),
                                   noise_px / (own.zoom * lens.camera.fx * point.baseline), id == 0});
    }
    const auto add = [&](const Sight& sight) {
      const KeyframePose& near = keyframe_poses[sight.pose.keyframe];
      if (near.submap != own.submap) return;
      const Rigid pose = camera_from_map * (near.map_from_camera * sight.pose.keyframe_from_camera);
      evidence.sightings.push_back({{pose, sight.zoom * near.zoom}, sight.patch});
    };
    std::ranges::for_each(sights_, add);
    if (std::exchange(outline_stale_, false)) {
      std::vector<PosedThumbnail> pictures;
      for (const auto& [id, picture] : thumbnails) {
        const KeyframePose& other = keyframe_poses[id];
        if (other.submap == own.submap)
          pictures.push_back({{camera_from_map * other.rigid(), other.zoom}, picture.get()});
      }
      outline_ = measure_outline(evidence, pictures).value_or(Outline{}).points;
    }
    evidence.outline = outline_;
    fitted_ = fit_surface(evidence);
    fitted_at_ = seen_;
  }
  if (fitted_) shown_ = first ? fitted_->rotation : between({shown_, {}}, fitted_->rigid(), kEasing).rotation;
}

MappedAnchor Anchor::in_map(const std::vector<KeyframePose>& keyframe_poses, const BundleLens& lens) const {
  if (!fitted_) return {};
  const KeyframePose& own = keyframe_poses[keyframe_];
  const Sim3 map_from_camera = Sim3::of(own.rigid());
  MappedAnchor mapped{own.submap, map_from_camera * Sim3{shown_, fitted_->translation, fitted_->scale}};
  if (sights_.empty()) return mapped;
  const Vec3 into = fitted_->rotation.column(2);
  const auto on_surface = [&](Vec2 offset) {
    MovingPoint point = sights_.front().patch.centre;
    point.pixel = point.pixel + sights_.front().patch.shape * offset;
    const Vec3 ray = instant_ray(lens, own.zoom, point);
    // One that is upright says nothing of its surface, which is then taken to face the camera at least a little.
    const Vec3 normal = dot(into, ray) > 0.1F ? into : ray;
    return map_from_camera * ((dot(normal, fitted_->translation) / dot(normal, ray)) * ray);
  };
  mapped.has_patch = true;
  mapped.patch_centre = on_surface({});
  mapped.patch_across = on_surface({1, 0}) - mapped.patch_centre;
  mapped.patch_down = on_surface({0, 1}) - mapped.patch_centre;
  return mapped;
}

}  // namespace orrery
