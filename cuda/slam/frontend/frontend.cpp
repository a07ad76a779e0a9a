#include "slam/frontend/frontend.hpp"

#include "slam/frontend/conclude_tracks.hpp"
#include "slam/frontend/detect_tracks.hpp"
#include "slam/frontend/follow_anchors.hpp"
#include "slam/frontend/follow_tracks.hpp"
#include "slam/frontend/locate.hpp"
#include "slam/frontend/record_tracks.hpp"

namespace orrery {

Frontend::Frontend(Device& device, const FrontendViews& views)
    : device_(device),
      views_(views),
      followed_(arena_, 1, kMaxTracks, views.camera, &memory_->ransac, Refinement::kSharp),
      searched_(arena_, 1, kMaxFeatures, views.camera, views.ransac, Refinement::kSharp) {
  views_.previous = views.pyramid;
  for (int i = 1; i < views.pyramid.count; ++i)
    views_.previous.levels.at(i).pixels = arena_.make<std::uint8_t>(views.pyramid.levels.at(i).size());
  views_.tracks = arena_.make<Track>(kMaxTracks);
  views_.patches = arena_.make<LandmarkPatch>(kMaxTracks);
  views_.memory = memory_;
}

void Frontend::cut_anchor_patch(int index, const MovingPoint& chosen) const {
  constexpr float kLongestSide = 480;  // Pixels of its level, so that it spans about a thirtieth of the frame.
  const ColourImage& frame = views_.colour;
  const int level = views_.pyramid.level_for(static_cast<float>(greater(frame.width, frame.height)) / kLongestSide);
  const float size = Pyramid::scale(level);
  const MovingPoint centre{{0, patch_centre_near(chosen.pixel, size), {0.1F * size}}, chosen.flow};
  std::optional<PatchSighting>& sighting = anchor_sightings_->at(index);
  sighting.reset();
  if (!frame.contains(centre.pixel, 0.5F * size * LandmarkPatch::kSide)) return;
  sighting = {centre, {{size, 0}, {0, size}}};
  device_.launch(1, CutAnchorPatch{views_.pyramid, level, centre.pixel, anchor_patches_ + index});
}

void Frontend::reset() const {
  *anchor_sightings_ = {};
  device_.clear(views_.tracks, sizeof(Tracks));
  device_.clear(memory_, sizeof(FrontendMemory));
}

void Frontend::enqueue() const {
  constexpr int kFollowedSamples = 96;
  constexpr int kSearchedSamples = 2048;
  device_.launch(PredictInMap::kTeams, PredictInMap{views_});
  device_.launch(kMaxTracks, FollowTracks{views_, FollowTracks::Pass::kPredicted});
  device_.launch(1, JudgeStep{views_});
  enqueue_matching(device_, views_.frame, &memory_->reference, 1, matches_);
  device_.launch(1, KeepCoherentMatches{views_, matches_});
  device_.launch(kMaxTracks, FollowTracks{views_, FollowTracks::Pass::kBridged});

  device_.launch(1, GatherFollowed{views_, followed_.tables()});
  followed_.enqueue(device_, kFollowedSamples);
  device_.launch(1, JudgeFollowed{views_, followed_.tables(), followed_.fits()});

  enqueue_matching(device_, views_.frame, &memory_->reference, 1, matches_);
  device_.launch(1, GatherSearched{views_, matches_, searched_.tables()});
  searched_.enqueue(device_, kSearchedSamples);
  device_.launch(1, JudgeSearched{views_, searched_.fits()});

  device_.launch(kMaxTracks, FollowTracks{views_, FollowTracks::Pass::kLocated});
  device_.launch(1, ConcludeTracks{views_});
  device_.launch(1, DetectTracks{views_});
  device_.side_by_side({
      [&] {
        device_.launch(kMaxTracks, CutPatches{views_});
        device_.launch(1, RecordTracks{views_, found_});
      },
      [&] {
        device_.launch(kMaxAnchors, FollowAnchors{views_, anchor_patches_, anchor_sightings_});
      },
      [&] {
        device_.launch(KeepFrame::kTeams,
                       KeepFrame{views_.pyramid, views_.previous, views_.frame, &memory_->last_features});
      },
  });
}

}  // namespace orrery
