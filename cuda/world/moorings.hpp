// Ties the map's islands to the world, frame by frame.
#pragma once

#include "tracking/state.hpp"
#include "world/anchor.hpp"

namespace orrery {

/// All is told against keyframes, so that it follows their corrections. `stations` are those of every keyframe.
class Moorings {
 public:
  /// After each frame. Ties to another world are of no use.
  void take_world(int world_target);
  /// After each frame that the map tracked. `target` is the world's, if the frame showed it.
  void note(const std::vector<Station>& stations, const TrackerState& state, const std::optional<TargetFix>& target);
  /// After the map has changed.
  void refit(const std::vector<Station>& stations, const WorldMap& map);

  /// For the newest keyframe's island, if anything ties it to the world.
  std::optional<Similarity> world_from_map(const std::vector<Station>& stations) const;
  /// Whether its scale was measured for this gauge.
  bool metric(const std::vector<Station>& stations, int gauge) const;

 private:
  struct Sighting {
    Foothold foothold;
    TargetFix target;
  };

  struct Mooring {
    int keyframe;
    Similarity world_from_keyframe;
    int measured_at = -1;  ///< A keyframe of the gauge whose scale was measured,
    float metres = 1;      ///< its unit,
    float travel = 0;      ///< and over how much travel, as in an AnchorFit.
    std::optional<Sighting> last;
    bool lasts = false;  ///< Its island has depth.

    Similarity world_from_map(const std::vector<Station>& stations) const;
    void tie(const std::vector<Station>& stations, int to_keyframe, const Similarity& world_from_map);
    /// The world goes with a target that has been moved.
    void follow_target(const std::vector<Station>& stations, const Camera& camera);
  };

  /// Into `moorings_`, or -1.
  int find(const std::vector<Station>& stations, int island) const;

  std::vector<Mooring> moorings_;  ///< The newest last.
  int world_target_ = -1;
};

}  // namespace orrery
