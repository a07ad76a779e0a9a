#include "solve/solved_scene.hpp"

#include <algorithm>

#include "camera/calibrations.hpp"
#include "exec/parallel.hpp"
#include "math/samples.hpp"
#include "reconstruction/localise.hpp"
#include "solve/export_map.hpp"
#include "targets/target_detection.hpp"

namespace orrery {
namespace {

constexpr std::size_t kMostViews = 100;
constexpr float kLeastTrust = 0.3F;

std::vector<BundleView> views_of(const Reconstruction& map) {
  return thinned(std::vector<BundleView>(map.views.begin(), map.views.end()), kMostViews);
}

/// The deviation of its inverse depth from there, by the view that lies furthest aside.
float depth_deviation(const Reconstruction& map, const ScenePoint& point, Vec3 centre) {
  const Vec3 ray = normalized(point.place.seen_from(centre));
  float information = 1e-12F;
  for (const Sighting& sighting : point.sightings) {
    const SceneView& view = map.views[sighting.view];
    information = std::max(information, norm(cross(ray, view.centre() - centre)) * view.zoom * map.lens.camera.fx *
                                            point.trust / (map.noise * sighting.noise_px));
  }
  return 1 / information;
}

std::vector<LevelPoint> sure_points(const Reconstruction& map) {
  constexpr float kSure = 0.02F;  // The relative deviation of a depth.
  std::vector<LevelPoint> points;
  for (const ScenePoint& point : map.points) {
    const BundlePoint& place = point.place;
    if (!map.model.travels || !point.placed || point.trust < kLeastTrust || point.sightings.size() < 3) continue;
    const Vec3 centre = map.views[point.sightings.front().view].centre();
    const float inverse_depth = place.inverse_depth / norm(place.seen_from(centre));
    if (const float deviation = depth_deviation(map, point, centre); deviation < kSure * inverse_depth)
      points.push_back({place.origin + (1 / place.inverse_depth) * place.direction, 1 / inverse_depth,
                        deviation / square(inverse_depth)});
  }
  return points;
}

BundleView view_from(const SolvedFrame& origin, const SolvedFrame& other) {
  return {inverse(origin.map_from_camera) * other.map_from_camera, other.zoom / origin.zoom};
}

bool has_pose(const FrameSolution& frame) { return frame.state != TrackingState::kLost; }

}  // namespace

bool on_ample_target(const FrameSolution& frame) {
  return frame.state == TrackingState::kTarget && frame.inliers >= kAmplePatches;
}

BundleLens lens_of(const Solution& solution, std::size_t frame) {
  const BundleLens lens{to_camera(solution.camera)};
  return {lens.zoomed(solution.frames[frame].focal_px / solution.camera.fx), solution.readout};
}

Vec2 pixel_velocity(const Solution& solution, std::size_t frame,
                    const std::function<std::optional<Vec3>(std::size_t)>& point_in_camera) {
  constexpr double kLongestStep = 0.25;  // Seconds.
  std::vector<std::pair<double, Vec2>> places;
  for (std::size_t i = std::max<std::size_t>(frame, 1) - 1; i < std::min(frame + 2, solution.frames.size()); ++i) {
    const double time = solution.frames[i].time;
    const std::optional<Vec3> point = point_in_camera(i);
    if (!point || std::abs(time - solution.frames[frame].time) > kLongestStep) continue;
    if (const std::optional<Vec2> pixel = project(lens_of(solution, i).camera, *point))
      places.emplace_back(time, *pixel);
  }
  if (places.size() < 2 || !(places.back().first > places.front().first)) return {};
  return static_cast<float>(1 / (places.back().first - places.front().first)) *
         (places.back().second - places.front().second);
}

SolvedScene::SolvedScene(std::vector<Reconstruction> maps, std::vector<TrackStore::Frame> tracks, Thumbnails thumbnails,
                         std::vector<Link> links, std::optional<AlignedMap> main,
                         std::span<const std::optional<Level>> levels)
    : maps_(std::move(maps)),
      tracks_(std::move(tracks)),
      thumbnails_(std::move(thumbnails)),
      links_(std::move(links)),
      main_(main) {
  for (const Reconstruction& map : maps_) {
    const std::vector<LevelPoint>& points = sure_points_.emplace_back(sure_points(map));
    const std::optional<Level>& given = levels[levels_.size()];
    levels_.push_back(given ? *given : find_level(views_of(map), points));
  }
}

void SolvedScene::find_up(Solution& solution) const {
  if (main_) {
    const Level& level = levels_[main_->map];
    solution.up = main_->world_from_map.rotation * level.up;
    if (level.floor) solution.floor = dot(solution.up, main_->world_from_map * (*level.floor * level.up));
  } else if (!solution.poses.empty()) {
    std::vector<BundleView> views;
    for (const TimedPose& pose : thinned(solution.poses, kMostViews)) views.push_back({pose.world_from_camera});
    solution.up = find_level(views, {}).up;
  }
}

void SolvedScene::move_world(const Sim3& new_from_old, const Solution& solution) {
  if (main_) main_->world_from_map = new_from_old * main_->world_from_map;
  for (std::size_t i = 0; i < links_.size(); ++i)
    links_[i].unit *= solution.frames[i].map == 0 ? new_from_old.scale : 1;
}

int SolvedScene::map_of(std::size_t frame) const {
  const std::optional<SolvedFrame>& solved = links_[frame].solved;
  return solved ? solved->map : -1;
}

std::optional<Rigid> SolvedScene::pose_by_map(std::size_t frame, const Solution& solution) const {
  if (!main_ || frame < main_->metric_frames.first || frame >= main_->metric_frames.second) return std::nullopt;
  // A frame that the front end skipped has moved against the last as the target says.
  std::size_t last = frame;
  while (last > 0 && links_[last].tracked < 0 && on_ample_target(solution.frames[last])) --last;
  const std::optional<SolvedFrame>& solved = links_[last].solved;
  if (!solved || solved->map != main_->map || !solved->has_position) return std::nullopt;
  return (main_->world_from_map * solved->map_from_camera) * inverse(solution.frames[last].world_from_camera) *
         solution.frames[frame].world_from_camera;
}

std::vector<std::size_t> SolvedScene::mapped_frames() const {
  std::vector<std::size_t> frames;
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const std::optional<SolvedFrame>& solved = links_[i].solved;
    if (main_ && solved && solved->map == main_->map && solved->has_position) frames.push_back(i);
  }
  return frames;
}

Map SolvedScene::map_seen_from(std::span<const std::size_t> views) const {
  std::vector<ExportedView> exported;
  for (const std::size_t frame : views) {
    if (const std::optional<SolvedFrame>& solved = links_[frame].solved)
      exported.push_back({static_cast<int>(frame), links_[frame].tracked, *solved});
  }
  return main_ ? export_map(maps_[main_->map], tracks_, exported, main_->world_from_map, 2) : Map{};
}

std::vector<SolvedScene::SeenPoint> SolvedScene::points_in(std::size_t frame) const {
  std::vector<SeenPoint> seen;
  const Link& link = links_[frame];
  if (!link.solved || !maps_[link.solved->map].model.travels) return seen;
  const Reconstruction& map = maps_[link.solved->map];
  const Rigid& pose = link.solved->map_from_camera;
  std::vector<int> points;
  const std::vector<Correspondence> matches = match_frame(map, tracks_, link.tracked, points);
  for (std::size_t k = 0; k < matches.size(); ++k) {
    const ScenePoint& point = map.points[points[k]];
    const Vec3 sight = point.place.seen_from(pose.translation);
    if (point.trust > kLeastTrust)
      seen.push_back({matches[k].seen.pixel,
                      {normalized(sight) * pose.rotation, point.place.inverse_depth / norm(sight),
                       depth_deviation(map, point, pose.translation)}});
  }
  return seen;
}

SurfaceEvidence SolvedScene::evidence_at(FramePixel at, const Solution& solution) const {
  SurfaceEvidence evidence{.lens = lens_of(solution, at.frame), .chosen = {{0, at.pixel}}};
  const std::optional<SolvedFrame>& solved = links_[at.frame].solved;
  if (!solved) {
    const FrameSolution& frame = solution.frames[at.frame];
    if (frame.map == 0) evidence.up = solution.up * frame.world_from_camera.rotation;
    return evidence;
  }
  evidence.typical_inverse_depth = solved->inverse_depth;
  evidence.up = levels_[solved->map].up * solved->map_from_camera.rotation;
  evidence.up_measured = levels_[solved->map].floor.has_value();
  const std::vector<SeenPoint> seen = points_in(at.frame);
  std::vector<Vec2> offsets;
  offsets.reserve(seen.size());
  for (const SeenPoint& own : seen) offsets.push_back(own.pixel - evidence.chosen.pixel);
  for (const std::size_t k : points_around(offsets)) {
    if (seen[k].point.deviation < solved->inverse_depth) evidence.points.push_back(seen[k].point);
  }
  return evidence;
}

std::optional<Outline> SolvedScene::outline_in(const SolvedFrame& frame, const SurfaceEvidence& evidence) const {
  std::vector<PosedThumbnail> pictures;
  for (const auto& [index, picture] : thumbnails_) {
    const std::optional<SolvedFrame>& other = links_[index].solved;
    if (other && other->map == frame.map) pictures.push_back({view_from(frame, *other), picture.get()});
  }
  return measure_outline(evidence, pictures);
}

void SolvedScene::add_points_about(Vec3 point_in_camera, const SolvedFrame& frame, SurfaceEvidence& evidence) const {
  constexpr float kReach = 0.2F;  // Of the distance.
  const Rigid camera_from_map = inverse(frame.map_from_camera);
  const Vec3 centre = frame.map_from_camera * point_in_camera;
  std::vector<SurfacePoint> near;
  for (const LevelPoint& point : sure_points_[frame.map]) {
    if (norm(point.position - centre) > kReach * norm(point_in_camera)) continue;
    const Vec3 seen = camera_from_map * point.position;
    near.push_back({normalized(seen), 1 / norm(seen), point.deviation / squared_norm(seen)});
  }
  std::ranges::copy(thinned(std::move(near), 2 * kSurfacePoints), std::back_inserter(evidence.points));
}

Sim3 SolvedScene::fit(const AnchorRecord& record, const Solution& solution, bool upright) const {
  SurfaceEvidence evidence = evidence_at({record.frame, record.pixel}, solution);
  evidence.upright = upright;
  const std::optional<SolvedFrame>& own = links_[record.frame].solved;
  if (!own) return fit_surface(evidence);
  for (const PixelDepth& depth : record.depths)
    evidence.points.push_back(SurfacePoint::of_dense(evidence.lens.camera, depth, links_[record.frame].unit));
  for (const auto& [index, patch] : thinned(record.sightings, kMostViews)) {
    const std::optional<SolvedFrame>& other = links_[index].solved;
    if (other && other->map == own->map) evidence.sightings.push_back({view_from(*own, *other), patch});
  }
  evidence.outline = outline_in(*own, evidence).value_or(Outline{}).points;
  const Sim3& first = evidence.last.emplace(fit_surface(evidence));
  // A rolling shutter shifts the pixel by its own motion. And points that other frames saw have other errors.
  evidence.chosen.flow = velocity(first, record.frame, record.frame, solution);
  if (!evidence.sightings.empty()) evidence.sightings.front().patch.centre.flow = evidence.chosen.flow;
  add_points_about(first.translation, *own, evidence);
  return fit_surface(evidence);
}

std::optional<Sim3> SolvedScene::carried(const Sim3& camera_from_anchor, std::size_t from, std::size_t to,
                                         const Solution& solution) const {
  const FrameSolution& first = solution.frames[from];
  const FrameSolution& second = solution.frames[to];
  const std::optional<SolvedFrame>& own = links_[from].solved;
  const std::optional<SolvedFrame>& other = links_[to].solved;
  if (!has_pose(second)) return std::nullopt;
  const Sim3 to_world{.scale = links_[from].unit};
  // By the map where it can be, since the world goes along with a target that is carried.
  if (own && other && own->map == other->map)
    return to_world * Sim3::of(inverse(other->map_from_camera) * own->map_from_camera) * camera_from_anchor;
  if (first.map != second.map) return std::nullopt;
  return Sim3::of(inverse(second.world_from_camera) * first.world_from_camera) * to_world * camera_from_anchor;
}

Vec2 SolvedScene::velocity(const Sim3& camera_from_anchor, std::size_t from, std::size_t to,
                           const Solution& solution) const {
  return pixel_velocity(solution, to, [&](std::size_t i) {
    const std::optional<Sim3> near = carried(camera_from_anchor, from, i, solution);
    return near ? std::optional(near->translation) : std::nullopt;
  });
}

AnchorResult SolvedScene::result(const Sim3& camera_from_anchor, std::size_t from, std::size_t to,
                                 const Solution& solution) const {
  const std::optional<Sim3> seen = carried(camera_from_anchor, from, to, solution);
  if (!seen) return {};
  return SeenAnchor{*seen, velocity(camera_from_anchor, from, to, solution)}.result(
      lens_of(solution, to), solution.frames[to].world_from_camera);
}

void SolvedScene::give(int index, const Sim3& camera_from_anchor, std::size_t from, Solution& solution) const {
  const bool replaces = std::exchange(solution.automatic_anchor, false);
  in_parallel(solution.frames.size(), 2, [&](int i) {
    std::vector<AnchorResult>& anchors = solution.frames[i].anchors;
    if (replaces) anchors.clear();
    if (std::ssize(anchors) <= index) anchors.resize(index + 1);
    anchors[index] = result(camera_from_anchor, from, i, solution);
  });
}

bool SolvedScene::place(int index, const AnchorRecord& record, Solution& solution) const {
  if (!has_pose(solution.frames[record.frame])) return false;
  give(index, fit(record, solution, false), record.frame, solution);
  return true;
}

void SolvedScene::place_saved(const SavedMap& saved, bool wanted, Solution& solution) const {
  const auto first =
      std::ranges::find_if(solution.frames, [](const FrameSolution& own) { return has_pose(own) && own.map == 0; });
  if (first == solution.frames.end() || (saved.automatic_anchor && !wanted)) return;
  for (int i = 0; i < std::ssize(saved.anchors); ++i) {
    if (const std::optional<SavedMap::Anchor>& anchor = saved.anchors[i])
      give(i, Sim3::of(inverse(first->world_from_camera) * anchor->world_from_anchor, anchor->width),
           first - solution.frames.begin(), solution);
  }
  solution.automatic_anchor = saved.automatic_anchor;
}

AnchorResult SolvedScene::surface_at(const AnchorRecord& record, const Solution& solution) const {
  if (!has_pose(solution.frames[record.frame])) return {};
  return result(fit(record, solution, false), record.frame, record.frame, solution);
}

std::vector<PixelDepth> SolvedScene::depths_in(std::size_t frame) const {
  constexpr float kSure = 0.05F;  // The relative deviation of a depth.
  std::vector<PixelDepth> depths;
  const Link& link = links_[frame];
  if (!link.solved || !link.solved->has_position) return depths;
  for (const auto& [pixel, point] : points_in(frame)) {
    if (point.deviation < kSure * point.inverse_depth) depths.push_back({pixel, link.unit / point.inverse_depth});
  }
  return depths;
}

bool SolvedScene::knows_depth(FramePixel at, const Solution& solution) const {
  constexpr float kNear = 0.12F;  // Of the frame's diagonal.
  constexpr float kSure = 0.2F;   // The relative deviation of a depth.
  const SurfaceEvidence evidence = evidence_at(at, solution);
  const std::optional<SolvedFrame>& own = links_[at.frame].solved;
  const std::optional<Outline> outline = own ? outline_in(*own, evidence) : std::nullopt;
  if (outline && outline->tells_surface) return true;
  const float reach = outline ? kNearSurface : kNear;  // Points beyond a blank surface tell nothing of it.
  const Camera& camera = evidence.lens.camera;
  return std::ranges::count_if(evidence.points, [&](const SurfacePoint& point) {
           return point.deviation < kSure * point.inverse_depth &&
                  norm(project_anyway(camera, point.ray) - at.pixel) < reach * diagonal(camera);
         }) >= 3;
}

void SolvedScene::place_automatically(Solution& solution) const {
  constexpr double kNear = 0.3;  // The share of the frames that show it, in which it may look larger than is best.
  std::optional<Vec3> spot;
  std::vector<std::pair<float, std::size_t>> showing;  // Frames, by how small it looks.
  if (main_) {
    const Reconstruction& map = maps_[main_->map];
    spot = choose_spot(levels_[main_->map], map.lens, views_of(map), sure_points_[main_->map]);
    for (std::size_t i = 0; i < links_.size() && spot; ++i) {
      const std::optional<SolvedFrame>& own = links_[i].solved;
      if (own && own->map == main_->map && centrality(map.lens, {own->map_from_camera, own->zoom}, *spot) > 0)
        showing.emplace_back(norm(*spot - own->map_from_camera.translation) / own->zoom, i);
    }
  }
  if (main_ && spot && !showing.empty()) {
    const std::size_t frame = quantile(std::move(showing), kNear).second;
    const Rigid camera_from_map = inverse(links_[frame].solved.value_or(SolvedFrame{}).map_from_camera);
    const Vec3 up = camera_from_map.rotation * levels_[main_->map].up;
    give(0, stand_anchor(lens_of(solution, frame).camera, camera_from_map * *spot, -up, up), frame, solution);
  } else {
    const auto first =
        std::ranges::find_if(solution.frames, [](const FrameSolution& own) { return has_pose(own) && own.map == 0; });
    if (first == solution.frames.end()) return;
    const AnchorRecord record{static_cast<std::size_t>(first - solution.frames.begin()),
                              default_anchor_pixel(to_camera(solution.camera)),
                              {}};
    give(0, fit(record, solution, true), record.frame, solution);
  }
  solution.automatic_anchor = true;
}

}  // namespace orrery
