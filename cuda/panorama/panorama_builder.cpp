#include "panorama/panorama_builder.hpp"

#include "exec/job.hpp"

namespace orrery {
namespace {

/// The keyframes that are in the panorama. If the tracker took them all for parallax, the first has to do.
std::vector<int> chosen_keyframes(const RotationMap& map) {
  std::vector<int> chosen;
  for (int i = 0; i < std::ssize(map.keyframes); ++i) {
    if (map.keyframes[i].in_panorama()) chosen.push_back(i);
  }
  if (chosen.empty()) chosen.push_back(map.keyframes[0].role == KeyframeRole::kDropped ? kSecondStart : 0);
  return chosen;
}

std::vector<PlacedCamera> cameras_of(const RotationMap& map) {
  std::vector<PlacedCamera> cameras;
  for (const int i : chosen_keyframes(map)) cameras.push_back({map.camera, {map.scene_from(i), {}}});
  return cameras;
}

Vec3 down_of(const RotationMap& map) {
  std::vector<Mat3> rotations;
  std::vector<AxisScatter> scatters;
  for (const int i : chosen_keyframes(map)) {
    if (map.keyframes[i].role == KeyframeRole::kRepeat && !scatters.empty()) continue;
    rotations.push_back(map.scene_from(i));
    scatters.push_back(map.scatters.at(i));
  }
  return find_down(rotations, scatters);
}

}  // namespace

PanoramaBuilder::PanoramaBuilder(MakeDevice make_device, const FrameFormat& format, const KeyframeStore& keyframes)
    : make_device_(make_device), format_(format), keyframes_(keyframes) {}

void PanoramaBuilder::blend(const RotationMap& map, const std::optional<LastFrame>& last,
                            const PanoramaOptions& options, const WritePanorama& write) {
  const std::vector<StitchView> views = views_of(map, last);
  const Mat3 panorama_from_scene = find_panorama_from_scene(down_of(map), cameras_of(views));
  const PanoramaPlan plan = plan_panorama(options, panorama_from_scene, cameras_of(views));
  Panorama panorama = plan.describe();
  for (const RotationKeyframe& keyframe : map.keyframes) panorama.views_left_out += keyframe.left_out ? 1 : 0;
  stitcher_->prepare(views, panorama_from_scene);
  write(panorama, stitcher_->strips(plan, *pictures_, Noise::kAverage));
}

std::future<Panorama> PanoramaBuilder::start(std::function<Panorama()> work) {
  std::packaged_task<Panorama()> task(std::move(work));
  std::future<Panorama> result = task.get_future();
  job_ = std::async(std::launch::async, [before = std::move(job_), task = std::move(task)]() mutable {
    const std::optional<Restitch> restitch = before.valid() ? before.get() : std::nullopt;
    task();
    return restitch;
  });
  return result;
}

void PanoramaBuilder::wait() const {
  if (job_.valid()) job_.wait();
}

Overview PanoramaBuilder::overview(const RotationMap& map) {
  if (map.keyframes.empty()) return {};
  const std::vector<PlacedCamera> cameras = cameras_of(map);
  Overview overview{find_panorama_from_scene(down_of(map), cameras)};
  for (const Projection projection : {Projection::kPlane, Projection::kCylinder, Projection::kSphere}) {
    overview.extents.at(static_cast<int>(projection)) = extent_of(projection, overview.panorama_from_scene, cameras);
  }
  return overview;
}

void PanoramaBuilder::start_restitch(RotationMap map, const ColourImage& sphere) {
  job_ = std::async(std::launch::async, [this, map = std::move(map), sphere] {
    const Clock::time_point start = Clock::now();
    const std::vector<StitchView> views = views_of(map, std::nullopt);
    const Coverage coverage = stitcher_->prepare(views, find_panorama_from_scene(down_of(map), cameras_of(views)));
    PanoramaPlan plan = plan_panorama({Projection::kSphere, sphere.width}, Mat3::identity(), cameras_of(views));
    plan.range.left = -sphere.width / 2;
    plan.range.width = sphere.width;
    plan.range.top = std::min(plan.range.top, sphere.height - plan.range.height);
    const PanoramaStrips strips = stitcher_->strips(plan, *pictures_, Noise::kKeep);
    for (int y = 0; y < plan.range.height; y += strips.rows) strips.draw_next(&sphere(0, plan.range.top + y));
    rest_until_ = Clock::now() + 3 * (Clock::now() - start);
    return std::optional(Restitch{plan.range.top, plan.range.height, coverage});
  });
}

std::optional<Restitch> PanoramaBuilder::take_restitch(bool wait) {
  if (!job_.valid() || (!wait && !is_done(job_))) return std::nullopt;
  return job_.get();
}

void PanoramaBuilder::reset() {
  job_ = {};
  thumbnails_.clear();
}

std::vector<StitchView> PanoramaBuilder::views_of(const RotationMap& map, const std::optional<LastFrame>& last) {
  if (!stitcher_) stitcher_ = std::make_unique<Stitcher>(make_device_);
  if (!pictures_) pictures_ = std::make_unique<KeyframePictures>(*stitcher_, format_);
  thumbnails_.resize(keyframes_.capacity + 1);
  thumbnails_.back() = {};
  pictures_->frames.clear();
  std::vector<StitchView> views;
  const auto add = [&](const std::uint8_t* picture, const Mat3& scene_from_camera, Thumbnail& thumbnail) {
    if (thumbnail.texels.empty()) thumbnail = pictures_->thumbnail_of(picture);
    pictures_->frames.push_back(picture);
    views.push_back({{map.camera, {scene_from_camera, {}}}, &thumbnail, std::nullopt});
  };
  for (const int i : chosen_keyframes(map)) add(keyframes_.pictures[i], map.scene_from(i), thumbnails_[i]);
  if (last) add(last->picture, last->scene_from_camera, thumbnails_.back());
  return views;
}

}  // namespace orrery
