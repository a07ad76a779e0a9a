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
    if (landmark != nullptr && landmark->span() > 0 && (landmark->point.known || update.revised())) {
      track.point = landmark->point;
      track.adjusted = landmark->point.known;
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
    const Landmark& landmark = map.landmarks.at(id);
    filled.push_back(free.back());
    free.pop_back();
    tracks.at(filled.back()) = {.id = id,
                                .point = landmark.point,
                                .noise_px = landmark.observations.back().seen.noise_px.rms(),
                                .trust = landmark.trust,
                                .bend = {{1, 0}, {0, 1}},
                                .age = Track::kProvenAge,
                                .misses = 1,
                                .mapped = true,
                                .adjusted = landmark.point.known};
  }
  return filled;
}

}  // namespace orrery
