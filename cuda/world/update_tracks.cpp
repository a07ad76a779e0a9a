#include "world/update_tracks.hpp"

#include <algorithm>
#include <unordered_set>

#include "world/conclude_tracks.hpp"

namespace orrery {

std::vector<int> update_tracks(Tracks& tracks, const WorldMap& map, const MapNews& news) {
  constexpr std::size_t kKeptFree = 256;  // For new tracks.
  std::unordered_set<LandmarkId> recalled(news.recalled.begin(), news.recalled.end());
  std::vector<int> free;
  for (int i = kMaxTracks - 1; i >= 0; --i) {
    Track& track = tracks.at(i);
    const bool wanted = recalled.erase(track.id) > 0;
    if (!wanted && track.misses > 2 * ConcludeTracks::kPatience) track = {};
    if (track.id == 0) {
      free.push_back(i);
      continue;
    }
    const auto found = map.landmarks.find(track.id);
    const Landmark* landmark = found == map.landmarks.end() ? nullptr : &found->second;
    const Place own = news.correction * track.place;
    // The track may have seen more parallax than the keyframes have yet.
    if (landmark != nullptr && landmark->span() > 0 && (landmark->place.known || news.reshaped || news.calibrated)) {
      track.place = landmark->place;
      track.adjusted = landmark->place.known;
      track.strikes = news.reshaped ? 0 : track.strikes;
    } else {
      track.place = own;
      if (news.reshaped || news.calibrated) {
        track.adrift = true;
        track.adjusted = false;
        track.place.baseline = 0;
        track.place.known = false;
      }
    }
  }

  std::vector<int> filled;
  for (const LandmarkId id : news.recalled) {
    if (!recalled.contains(id) || free.size() <= kKeptFree) continue;
    const Landmark& landmark = map.landmarks.at(id);
    filled.push_back(free.back());
    free.pop_back();
    tracks.at(filled.back()) = {.id = id,
                                .place = landmark.place,
                                .noise_px = landmark.observations.back().noise_px,
                                .bend = {{1, 0}, {0, 1}},
                                .age = Track::kProvenAge,
                                .misses = 1,
                                .mapped = true,
                                .adjusted = landmark.place.known};
  }
  return filled;
}

}  // namespace orrery
