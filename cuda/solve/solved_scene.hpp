// What the final solve knows of the scene's surfaces, so that anchors can be placed in any frame afterwards.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "anchors/level.hpp"
#include "anchors/outline.hpp"
#include "solve/map_path.hpp"
#include "solve/trajectory.hpp"

namespace orrery {

/// Whether its pose rests on enough of a target's patches to fit the room too.
bool on_ample_target(const FrameSolution& frame);

/// That a frame's pose holds for.
BundleLens lens_of(const Solution& solution, std::size_t frame);

/// Per second, by the frames on either side. `point_in_camera` gives the point for a frame, if it is known there.
Vec2 pixel_velocity(const Solution& solution, std::size_t frame,
                    const std::function<std::optional<Vec3>(std::size_t)>& point_in_camera);

/// Each `solution` is the one that it was made with.
class SolvedScene {
 public:
  /// One frame of the solution, in the maps.
  struct Link {
    int tracked;  ///< Its frame among the tracks, or -1.
    std::optional<SolvedFrame> solved;
    float unit;  ///< Of its map, in the world's.
  };

  /// Each map has one of the `levels`. Those that are not given are found.
  SolvedScene(std::vector<Reconstruction> maps, std::vector<TrackStore::Frame> tracks, Thumbnails thumbnails,
              std::vector<Link> links, std::optional<AlignedMap> main, std::span<const std::optional<Level>> levels);

  const std::vector<Reconstruction>& maps() const { return maps_; }
  const std::vector<Level>& levels() const { return levels_; }
  const std::vector<TrackStore::Frame>& tracks() const { return tracks_; }
  const Thumbnails& thumbnails() const { return thumbnails_; }
  const std::vector<Link>& links() const { return links_; }
  const std::optional<AlignedMap>& main() const { return main_; }

  /// Sets the solution's `up` and `floor`.
  void find_up(Solution& solution) const;
  /// As the solution's world moves.
  void move_world(const Sim3& new_from_old, const Solution& solution);

  /// Of the solve, or -1.
  int map_of(std::size_t frame) const;
  /// That frame's `world_from_camera` by the main map, if a target has measured the map's scale.
  std::optional<Rigid> pose_by_map(std::size_t frame, const Solution& solution) const;
  /// These two are the solution's.
  std::vector<std::size_t> mapped_frames() const;
  Map map_seen_from(std::span<const std::size_t> views) const;

  /// Gives every frame that anchor. False if its own frame has no pose.
  bool place(int index, const AnchorRecord& record, Solution& solution) const;
  /// Those of the saved map that it started from, but an automatic one only if that is `wanted`.
  void place_saved(const SavedMap& saved, bool wanted, Solution& solution) const;
  /// Anchor 0, where most frames show it well.
  void place_automatically(Solution& solution) const;

  AnchorResult surface_at(const AnchorRecord& record, const Solution& solution) const;
  /// The points of that frame whose depth is well known.
  std::vector<PixelDepth> depths_in(std::size_t frame) const;
  /// Whether its outline tells the depth of a blank surface there, or else several points near it have a known one.
  bool knows_depth(FramePixel at, const Solution& solution) const;

 private:
  struct SeenPoint {
    Vec2 pixel;
    SurfacePoint point;
  };

  /// The trusted ones, in the units of its map. None if that has no depth.
  std::vector<SeenPoint> points_in(std::size_t frame) const;
  /// The `camera_from_anchor` in the record's frame, in the units of its map if it has one.
  Sim3 fit(const AnchorRecord& record, const Solution& solution, bool upright) const;
  /// The points about that pixel, and how the camera is held.
  SurfaceEvidence evidence_at(FramePixel at, const Solution& solution) const;
  std::optional<Outline> outline_in(const SolvedFrame& frame, const SurfaceEvidence& evidence) const;
  void add_points_about(Vec3 point_in_camera, const SolvedFrame& frame, SurfaceEvidence& evidence) const;
  /// From that frame's camera to another's, in the world's units. Nothing if the two do not meet.
  std::optional<Sim3> carried(const Sim3& camera_from_anchor, std::size_t from, std::size_t to,
                              const Solution& solution) const;
  Vec2 velocity(const Sim3& camera_from_anchor, std::size_t from, std::size_t to, const Solution& solution) const;
  AnchorResult result(const Sim3& camera_from_anchor, std::size_t from, std::size_t to, const Solution& solution) const;
  void give(int index, const Sim3& camera_from_anchor, std::size_t from, Solution& solution) const;

  std::vector<Reconstruction> maps_;
  // For each.
  std::vector<std::vector<LevelPoint>> sure_points_;
  std::vector<Level> levels_;
  std::vector<TrackStore::Frame> tracks_;
  Thumbnails thumbnails_;  ///< By the solution's frames.
  std::vector<Link> links_;
  std::optional<AlignedMap> main_;
};

}  // namespace orrery
