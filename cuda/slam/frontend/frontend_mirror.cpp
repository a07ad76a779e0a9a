#include "slam/frontend/frontend_mirror.hpp"

#include "bundle/resect.hpp"
#include "exec/cpu_executor.hpp"
#include "slam/frontend/align_patch.hpp"
#include "slam/frontend/update_tracks.hpp"

namespace orrery {
namespace {

LandmarkPatch patch_of(const SparseMap& map, LandmarkId id) {
  const SavedMap::Point* saved = map.saved_point(id);
  if (saved == nullptr) return map.landmarks.at(id).patch.value_or(LandmarkPatch{});
  LandmarkPatch patch{.descriptor = {saved->looks.front()}, .colour = saved->rgba, .track = id};
  std::ranges::copy(saved->patch, patch.grey.begin());
  CpuTeam team(0, 1);
  prepare_patch(team, patch);
  return patch;
}

}  // namespace

FrontendMirror::FrontendMirror(Device& device, const FrontendViews& views, FrontendState& state)
    : device_(device), views_(views), state_(state) {}

void FrontendMirror::fetch_tracks() {
  device_.copy(copy_->tracks.data(), views_.tracks, sizeof(Tracks));
  device_.wait();
}

void FrontendMirror::fetch_frame() {
  device_.copy(&copy_->features, views_.frame, sizeof(FeatureSet));
  fetch_tracks();
}

GreyThumbnail FrontendMirror::read_thumbnail() const {
  const Pyramid& pyramid = views_.pyramid;
  const int side = std::max(views_.colour.width, views_.colour.height);
  const int level = pyramid.level_for(2 * static_cast<float>(side - 1) / GreyThumbnail::kLongestSide);
  const GreyImage& image = pyramid.levels.at(level);
  return {image.width, image.height, Pyramid::scale(level), state_.pixel_velocity_of({0, 0, 1 / state_.inverse_depth}),
          device_.read(image.pixels, image.size())};
}

/// It does not wait. Every change to the copy comes after a fetch, which does.
void FrontendMirror::send_tracks() { device_.copy(views_.tracks, copy_->tracks.data(), sizeof(Tracks)); }

std::vector<NewObservation> FrontendMirror::take_observations() {
  device_.copy(copy_->patches.data(), views_.patches, sizeof(LandmarkPatches));
  fetch_frame();
  std::vector<NewObservation> observations;
  observations.reserve(state_.inliers);
  for (int i = 0; i < kMaxTracks; ++i) {
    Track& track = copy_->tracks.at(i);
    // One that misses the pose may show that the map is wrong, unless it was only just found again.
    if (!track.found || track.orphan || !(track.agrees() || track.flows)) continue;
    track.mapped = true;
    observations.push_back({track.id, track.point, track.seen(), track.stale_ray, copy_->patches.at(i)});
  }
  send_tracks();
  return observations;
}

BundleView FrontendMirror::resect(const BundleLens& lens, const BundleView& start, bool zooms, float noise) const {
  constexpr int kSteps = 10;
  std::vector<Correspondence> matches;
  for (const Track& track : copy_->tracks) {
    if (!track.found || track.orphan || !track.adjusted) continue;
    const InverseDepthPoint& point = track.point;
    matches.push_back({{point.origin, point.direction, point.inverse_depth},
                       {.pixel = track.instant_pixel(lens), .weight = track.trust / (noise * track.noise_px)}});
  }
  if (std::ssize(matches) < views_.options.min_inliers) return start;
  return orrery::resect(lens, start, matches, {.zooms = zooms}, kSteps);
}

bool FrontendMirror::take(const SparseMap& map, const MapUpdate& update) {
  fetch_tracks();
  if (state_.submap != update.submap) return false;
  const KeyframePose& newest = map.pose(update.keyframe);
  state_.submap = newest.submap;
  state_.restructured = update.jumps();
  state_.has_depth = state_.has_depth || newest.has_position();
  state_.map_from_camera = update.correction * state_.map_from_camera;
  state_.velocity = update.correction.scale * state_.velocity;
  state_.inverse_depth /= update.correction.scale;
  state_.zoom = map.zooms ? state_.zoom * update.zoom_correction : 1;
  if (!map.zooms) state_.zoom_rate = 0;
  if (update.revised()) {
    state_.inverse_depth = newest.inverse_depth;
    state_.lens = {map.lens.zoomed(state_.zoom), map.lens.readout};
  }

  const std::vector<int> filled = update_tracks(copy_->tracks, map, update, views_.options);
  if (update.revised() && state_.tracked) {
    const BundleView view = resect(map.lens, {state_.map_from_camera, state_.zoom}, map.zooms, map.noise);
    state_.map_from_camera = view.world_from_camera;
    state_.zoom = view.zoom;
    state_.lens.camera = map.lens.zoomed(view.zoom);
  }
  if (update.found_saved) {  // Until the saved points are found, only these can give the next frame a pose.
    state_.has_position = false;
    for (Track& track : copy_->tracks) {
      if (track.found && track.stale_ray) track.take_ray(state_.lens, state_.map_from_camera);
    }
  }
  if (!filled.empty()) {
    const std::size_t bytes = sizeof(LandmarkPatch) * (filled.back() + 1 - filled.front());
    device_.copy(&copy_->patches.at(filled.front()), views_.patches + filled.front(), bytes);
    device_.wait();
    for (const int slot : filled) copy_->patches.at(slot) = patch_of(map, copy_->tracks.at(slot).id);
    device_.copy(views_.patches + filled.front(), &copy_->patches.at(filled.front()), bytes);
  }
  send_tracks();
  return true;
}

}  // namespace orrery
