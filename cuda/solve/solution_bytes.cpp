// A solution as it is kept between runs. Of its scene it holds what anchors, depth and exports ask for later.
#include <algorithm>

#include "camera/calibrations.hpp"
#include "exec/byte_archive.hpp"
#include "library/arguments.hpp"
#include "math/plausible.hpp"
#include "orrery/frame.hpp"
#include "orrery/target.hpp"
#include "solve/solved_scene.hpp"

namespace orrery {
namespace {

constexpr std::uint32_t kSolutionVersion = 2;  // The first had no thumbnails.
constexpr std::size_t kAnyCount = INT32_MAX;   // Of items that take about as many bytes stored as in memory.

struct SolutionWriter : ByteWriter {
  template <class... T>
  void floats(const T&... values) {
    numbers(values...);
  }
  void seconds(double value) { numbers(value); }
  void length(float value) { numbers(value); }
  void direction(Vec3 value) { numbers(value); }
  void pose(const Rigid& value) { numbers(value); }
  void index(std::size_t value) { numbers(static_cast<std::uint32_t>(value)); }
};

void require_sound(bool condition, const char* cause) {
  if (!condition) throw std::invalid_argument(cause);
}

/// It checks each value by its kind.
struct SolutionReader : ByteReader {
  /// Of types that hold only floats.
  template <class T, class... More>
  void floats(T& value, More&... more) {
    numbers(value);
    for (const float own : std::bit_cast<std::array<float, sizeof(T) / sizeof(std::uint32_t)>>(value))
      require_sound(std::abs(own) <= kLargestLength, "a number is not finite");
    if constexpr (sizeof...(More) > 0) floats(more...);
  }
  void seconds(double& value) {
    numbers(value);
    require_sound(std::abs(value) <= 1e12, "a time is not finite");
  }
  void length(float& value) {
    numbers(value);
    require_sound(is_length(value), "a length is not above zero");
  }
  void direction(Vec3& value) {
    numbers(value);
    require_sound(is_direction(value), "a direction is not of unit length");
  }
  void pose(Rigid& value) {
    numbers(value);
    require_sound(is_pose(value), "a pose is not rigid");
  }
  void index(std::size_t& value) {
    std::uint32_t stored = 0;
    numbers(stored);
    value = stored;
  }
};

/// What a SolvedScene is made of.
struct StoredScene {
  struct Part {
    Calibration camera;
    Level level;
    Reconstruction map;
  };
  struct Tracks {
    double seconds = 0;
    TrackId newest = 0;
    std::vector<TrackPoint> points;
  };

  struct Picture {
    std::size_t frame = 0;
    GreyThumbnail thumbnail;
  };

  std::vector<Part> parts;
  std::vector<Tracks> tracks;
  std::vector<SolvedScene::Link> links;
  std::optional<AlignedMap> main;
  std::vector<Picture> pictures;
};

// These are the one statement of the layout, for both directions. A change to it needs a new version.

void visit_calibration(auto& archive, auto& camera) {
  archive.numbers(camera.width, camera.height);
  archive.floats(camera.fx, camera.fy, camera.cx, camera.cy, camera.skew, camera.distortion, camera.prism_and_tilt);
  archive.choice(camera.lens_model, LensModel::kFisheye);
}

void visit_target_result(auto& archive, auto& target) {
  archive.flags(target.seen, target.followed, target.mirrored);
  archive.numbers(target.inliers, target.marker);
  if (!target.seen) return;
  archive.pose(target.camera_from_target);
  archive.floats(target.corners);
}

void visit_frame_solution(auto& archive, auto& frame) {
  const auto plain = [&](auto& value) { archive.floats(value); };
  archive.seconds(frame.time);
  archive.choice(frame.state, TrackingState::kTarget);
  archive.choice(frame.reason, LostReason::kMirrored);
  archive.numbers(frame.map, frame.inliers);
  archive.flags(frame.metric);
  archive.pose(frame.world_from_camera);
  archive.length(frame.focal_px);
  archive.floats(frame.inverse_depth);
  archive.optional(frame.error_px, plain);
  archive.list(frame.targets, kMaxAllTargets, [&](auto& target) { visit_target_result(archive, target); });
  archive.list(frame.markers, kMaxMarkers, [&](auto& marker) {
    archive.numbers(marker.target);
    visit_target_result(archive, marker);
  });
  archive.list(frame.anchors, kMaxAnchors, [&](auto& anchor) {
    archive.flags(anchor.known);
    if (!anchor.known) return;
    archive.pose(anchor.world_from_anchor);
    archive.length(anchor.width);
    archive.optional(anchor.pixel, plain);
  });
}

void visit_public_map(auto& archive, auto& map) {
  visit_calibration(archive, map.camera);
  archive.list(map.keyframes, kAnyCount, [&](auto& keyframe) {
    archive.numbers(keyframe.id);
    archive.seconds(keyframe.seconds);
    archive.pose(keyframe.world_from_camera);
    archive.length(keyframe.zoom);
  });
  archive.list(map.landmarks, kAnyCount, [&](auto& landmark) {
    archive.floats(landmark.position);
    archive.numbers(landmark.rgba);
    archive.list(landmark.observations, map.keyframes.size(), [&](auto& observation) {
      archive.index(observation.keyframe);
      archive.floats(observation.pixel);
    });
  });
}

void visit_solution(auto& archive, auto& solution) {
  const auto plain = [&](auto& value) { archive.floats(value); };
  visit_calibration(archive, solution.camera);
  archive.choice(solution.focal_source, FocalSource::kMap);
  archive.floats(solution.readout);
  archive.optional(solution.contradicting_focal_px, plain);
  archive.flags(solution.hurried, solution.automatic_anchor, solution.levelled, solution.scaled);
  archive.direction(solution.up);
  archive.optional(solution.floor, plain);
  archive.numbers(solution.world_target);
  archive.list(solution.world_from_targets, kMaxAllTargets,
               [&](auto& slot) { archive.optional(slot, [&](auto& pose) { archive.pose(pose); }); });
  archive.list(solution.frames, kAnyCount, [&](auto& frame) { visit_frame_solution(archive, frame); });
  archive.list(solution.poses, solution.frames.size(), [&](auto& pose) {
    archive.seconds(pose.time);
    archive.pose(pose.world_from_camera);
  });
  visit_public_map(archive, solution.map);
}

void visit_reconstruction(auto& archive, auto& map) {
  archive.flags(map.model.travels);
  archive.floats(map.lens.readout);
  archive.length(map.noise);
  archive.list(map.views, kAnyCount, [&](auto& view) {
    archive.numbers(view.frame);
    archive.pose(view.world_from_camera);
    archive.length(view.zoom);
    archive.floats(view.inverse_depth);
  });
  archive.list(map.points, kAnyCount, [&](auto& point) {
    archive.numbers(point.look.track, point.look.colour);
    archive.flags(point.placed, point.has_depth, point.place.held);
    archive.floats(point.place.origin, point.place.direction, point.place.inverse_depth, point.trust);
    archive.list(point.sightings, map.views.size(), [&](auto& sighting) {
      archive.numbers(sighting.view);
      archive.floats(sighting.noise_px, sighting.slack_px);
    });
  });
}

void visit_stored_scene(auto& archive, auto& scene) {
  archive.list(scene.parts, kAnyCount, [&](auto& part) {
    visit_calibration(archive, part.camera);
    archive.direction(part.level.up);
    archive.optional(part.level.floor, [&](auto& height) { archive.floats(height); });
    visit_reconstruction(archive, part.map);
  });
  archive.list(scene.tracks, kAnyCount, [&](auto& frame) {
    archive.seconds(frame.seconds);
    archive.numbers(frame.newest);
    archive.list(frame.points, kAnyCount, [&](auto& point) {
      archive.numbers(point.track);
      archive.floats(point.pixel, point.noise_px.round, point.noise_px.along);
    });
  });
  archive.list(scene.links, kAnyCount, [&](auto& link) {
    archive.numbers(link.tracked);
    archive.length(link.unit);
    archive.optional(link.solved, [&](auto& solved) {
      archive.numbers(solved.map, solved.inliers);
      archive.flags(solved.has_position);
      archive.pose(solved.map_from_camera);
      archive.length(solved.zoom);
      archive.floats(solved.error_px, solved.inverse_depth);
    });
  });
  archive.optional(scene.main, [&](auto& main) {
    archive.numbers(main.map);
    archive.floats(main.world_from_map.rotation, main.world_from_map.translation);
    archive.length(main.world_from_map.scale);
    archive.index(main.metric_frames.first);
    archive.index(main.metric_frames.second);
  });
}

void visit_pictures(auto& archive, auto& scene) {
  archive.list(scene.pictures, scene.links.size(), [&](auto& picture) {
    archive.index(picture.frame);
    archive.numbers(picture.thumbnail.width, picture.thumbnail.height);
    archive.length(picture.thumbnail.scale);
    archive.floats(picture.thumbnail.flow);
    archive.list(picture.thumbnail.grey, kAnyCount, [&](auto& grey) { archive.numbers(grey); });
  });
}

template <class T>
bool is_index_of(std::ptrdiff_t index, const std::vector<T>& values) {
  return index >= 0 && index < std::ssize(values);
}

void check_solution_indices(const Solution& solution) {
  const auto& targets = solution.world_from_targets;
  require_sound(solution.world_target == -1 || is_index_of(solution.world_target, targets), "its world is no target");
  for (const FrameSolution& frame : solution.frames) {
    require_sound(frame.targets.empty() || frame.targets.size() == targets.size(), "a frame has other targets");
    for (const MarkerResult& marker : frame.markers)
      require_sound(is_index_of(marker.target, targets), "a marker is of no target");
  }
  for (const Map::Landmark& landmark : solution.map.landmarks) {
    for (const Map::Observation& observation : landmark.observations)
      require_sound(observation.keyframe < solution.map.keyframes.size(), "a landmark is seen from no keyframe");
  }
}

void check_scene_indices(const StoredScene& scene) {
  for (const auto& [camera, level, map] : scene.parts) {
    require_sound(!map.views.empty() && std::ranges::is_sorted(map.views, {}, &SceneView::frame) &&
                      is_index_of(map.views.front().frame, scene.tracks) &&
                      is_index_of(map.views.back().frame, scene.tracks),
                  "a map's views are not frames, in their order");
    for (const ScenePoint& point : map.points) {
      for (const Sighting& sighting : point.sightings)
        require_sound(is_index_of(sighting.view, map.views), "a point is seen from no view");
    }
  }
  for (const SolvedScene::Link& link : scene.links) {
    if (!link.solved) continue;
    require_sound(is_index_of(link.solved->map, scene.parts), "a frame is in no map");
    const std::vector<SceneView>& views = scene.parts[link.solved->map].map.views;
    require_sound(link.tracked >= views.front().frame && link.tracked <= views.back().frame,
                  "a frame is outside its map");
  }
  for (const auto& [frame, picture] : scene.pictures) {
    require_sound(frame < scene.links.size(), "a thumbnail is of no frame");
    require_sound(std::min(picture.width, picture.height) > 0 &&
                      std::max(picture.width, picture.height) <= kMaxImageSide &&
                      std::ssize(picture.grey) == std::int64_t{picture.width} * picture.height,
                  "a thumbnail's size is not that of its pixels");
  }
  require_sound(!scene.main || is_index_of(scene.main->map, scene.parts), "its main map is none");
}

}  // namespace

std::string Solution::to_bytes() const {
  Arguments("Solution::to_bytes").require(scene && !frames.empty(), "the solution has no frames");
  StoredScene stored{.links = scene->links(), .main = scene->main()};
  for (const Reconstruction& own : scene->maps())
    stored.parts.push_back({to_calibration(own.lens.camera), scene->levels()[stored.parts.size()], own});
  for (const TrackStore::Frame& frame : scene->tracks())
    stored.tracks.push_back({frame.seconds, frame.newest, *frame.points});
  for (const auto& [frame, picture] : scene->thumbnails()) stored.pictures.push_back({frame, *picture});
  SolutionWriter writer;
  writer.numbers(kSolutionVersion);
  visit_solution(writer, *this);
  visit_stored_scene(writer, stored);
  visit_pictures(writer, stored);
  return std::move(writer.bytes);
}

Solution Solution::from_bytes(std::string_view bytes) {
  const Arguments arguments("Solution::from_bytes");
  SolutionReader reader{{bytes}};
  std::uint32_t version = 0;
  reader.numbers(version);
  require_sound(version >= 1 && version <= kSolutionVersion, "its version is not 1 or 2");
  Solution solution;
  StoredScene stored;
  visit_solution(reader, solution);
  visit_stored_scene(reader, stored);
  if (version > 1) visit_pictures(reader, stored);
  reader.require_end();
  require_sound(!solution.frames.empty() && stored.links.size() == solution.frames.size(), "it lacks frames");
  check_solution_indices(solution);
  check_scene_indices(stored);
  arguments.camera(solution.camera);
  if (!solution.map.landmarks.empty()) arguments.camera(solution.map.camera);

  std::vector<Reconstruction> maps;
  std::vector<std::optional<Level>> levels;
  for (auto& [camera, level, map] : stored.parts) {
    map.lens.camera = arguments.camera(camera);
    map.index_points();
    maps.push_back(std::move(map));
    levels.emplace_back(level);
  }
  std::vector<TrackStore::Frame> tracks;
  tracks.reserve(stored.tracks.size());
  for (auto& [seconds, newest, points] : stored.tracks) {
    tracks.push_back({.seconds = seconds,
                      .points = std::make_shared<const std::vector<TrackPoint>>(std::move(points)),
                      .newest = newest});
  }
  Thumbnails thumbnails;
  for (auto& [frame, picture] : stored.pictures)
    thumbnails.emplace_back(frame, std::make_shared<const GreyThumbnail>(std::move(picture)));
  solution.scene = std::make_shared<const SolvedScene>(std::move(maps), std::move(tracks), std::move(thumbnails),
                                                       std::move(stored.links), stored.main, levels);
  return solution;
}

}  // namespace orrery
