#include "slam/frontend/update_tracks.hpp"

#include <algorithm>
#include <unordered_set>

namespace orrery {

std::vector<int> update_tracks(Tracks& tracks, const SparseMap& map, const MapUpdate& update,
                               const FrontendOptions& options) {
  constexpr std::size_t kKeptFree = 256;  // For new tracks.
  std::unordered_set<LandmarkId> relocalised(update.relocalised.begin(), update.relocalised.end());
  std::vector<int> free;
  for (int i = kMaxTracks - 1; i >= 0; --i) {
    Track& track = tracks.at(i);
    const bool wanted = relocalised.erase(track.id) > 0;
    if (!wanted && track.misses > 2 * options.frames_of_patience) track = {};
    if (track.id == 0) {
      free.push_back(i);
      continue;
    }
    const auto found = map.landmarks.find(track.id);
    const Landmark* landmark = found == map.landmarks.end() ? nullptr : &found->second;
    const InverseDepthPoint own = update.correction * track.point;
    if (landmark != nullptr) track.trust = landmark->trust;
    // The track may have seen more parallax than the keyframes have yet.
    const SavedMap::Point* saved = map.saved_point(track.id);
    if (saved != nullptr ||
        (landmark != nullptr && landmark->span() > 0 && (landmark->point.known || update.revised()))) {
      track.point = saved != nullptr ? place_of(*saved) : landmark->point;
      track.adjusted = track.point.known;
      track.outlier_frames = update.revised() ? 0 : track.outlier_frames;
    } else {
      track.point = own;
      if (update.revised()) {
        track.stale_ray = true;
        track.adjusted = false;
        track.point.baseline = 0;
        track.point.known = false;
      }
    }
  }

  std::vector<int> filled;
  for (const LandmarkId id : update.relocalised) {
    if (!relocalised.contains(id) || free.size() <= kKeptFree) continue;
    filled.push_back(free.back());
    free.pop_back();
    Track& track = tracks.at(filled.back()) = {.id = id,
                                               .noise_px = 1,
                                               .trust = 1,
                                               .bend = {{1, 0}, {0, 1}},
                                               .age = Track::kProvenAge,
                                               .misses = 1,
                                               .mapped = true};
    if (const auto found = map.landmarks.find(id); found != map.landmarks.end()) {
      track.point = found->second.point;
      track.noise_px = found->second.observations.back().seen.noise_px.rms();
      track.trust = found->second.trust;
    } else {
      track.point = place_of(*map.saved_point(id));
    }
    track.adjusted = track.point.known;
  }
  return filled;
}

}  // namespace orrery
