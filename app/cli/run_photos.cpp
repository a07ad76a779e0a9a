#include "cli/run_photos.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "camera/calibrations.hpp"
#include "cli/backend_choice.hpp"
#include "cli/interruption.hpp"
#include "files/files.hpp"
#include "formats/poses.hpp"
#include "media/photo_folder.hpp"
#include "outputs/exports.hpp"
#include "outputs/output_checks.hpp"
#include "outputs/panorama_export.hpp"

namespace orrery::app {
namespace {

bool needs_each_frame(const RunOptions& options) {
  const OutputPaths& paths = options.outputs;
  const bool wants_poses = !(paths.log + paths.final_log + paths.trajectory + paths.camera).empty();
  const bool on_the_spot_or_flat = options.track == TrackMode::kRotation || options.track == TrackMode::kFlat;
  return !(paths.frames + paths.record + paths.depth + paths.screenshot + paths.gltf + paths.colmap + paths.blender +
           paths.map + paths.scene + options.map)
              .empty() ||
         options.receivers.osc || options.receivers.freed || !options.anchors.empty() || !options.targets.empty() ||
         options.world.any() || std::ranges::count(options.models, "none") < std::ssize(options.models) ||
         options.loop || options.benchmark || options.track == TrackMode::kTarget ||
         (options.photos.empty() && !on_the_spot_or_flat && (wants_poses || paths.panorama.empty()));
}

/// Empty unless the run is one on a set of photos.
std::vector<std::string> photos_of(const RunOptions& options) {
  if (needs_each_frame(options) && !options.photos.empty())
    throw UsageError(
        "several photos give only --panorama, --log, --final-log, --trajectory and --save-camera; for the rest, name "
        "their folder");
  const OutputPaths& outputs = options.outputs;
  // Several photos have no frames for a window to play, so with outputs they need none.
  const bool writes =
      !(outputs.panorama + outputs.log + outputs.final_log + outputs.trajectory + outputs.camera).empty();
  if (!(options.headless || (writes && !options.photos.empty())) || needs_each_frame(options)) return {};
  std::vector<std::string> paths = options.photos;
  std::vector<std::string> warnings;
  if (std::error_code ignored; paths.empty() && std::filesystem::is_directory(options.source, ignored)) {
    const Unwarned until_chosen;
    paths = list_images(options.source);
    if (paths.size() > kMaxPhotos) return {};
    warnings = until_chosen.kept;
  }
  for (const std::string& warning : warnings) warn(warning);
  paths.resize(std::min<long>(std::ssize(paths), options.max_frames.value_or(LONG_MAX)));
  return paths;
}

/// A photo that is left out is lost.
std::vector<FrameSolution> frames_of(const PhotoFiles& files, const std::vector<PhotoGroup>& groups, int wanted,
                                     double frame_rate) {
  std::vector<FrameSolution> frames(files.paths().size());
  const float usual_focal = usual_camera(groups[0]).fx;
  for (std::size_t i = 0; i < frames.size(); ++i)
    frames[i] = {.time = static_cast<double>(i) / frame_rate, .focal_px = usual_focal};
  for (int map = 0; map < wanted; ++map) {
    for (const PlacedPhoto& placed : groups[map].photos) {
      FrameSolution& frame = frames[placed.photo];
      frame = {frame.time,
               files.is_flat() ? TrackingState::kWorld : TrackingState::kRotation,
               LostReason::kNone,
               map,
               placed.world_from_camera,
               placed.camera.fx,
               placed.inliers};
      if (placed.inliers > 0) frame.error_px = placed.error_px;
    }
  }
  return frames;
}

void write_poses(const RunOptions& options, const std::string& backend, const PhotoFiles& files,
                 const std::vector<PhotoGroup>& groups, std::size_t wanted) {
  const std::vector<FrameSolution> frames =
      frames_of(files, groups, static_cast<int>(wanted), options.mode.rate.value_or(SourceInfo().frame_rate));
  const std::vector<const char*> reasons = reasons_left_out(files, groups, wanted);
  std::string log;
  std::vector<TimedPose> poses;
  for (int i = 0; i < std::ssize(frames); ++i) {
    log += format_log_line(i, backend, frames[i], {}, reasons[i]);
    if (reasons[i] == nullptr && frames[i].map == 0) poses.push_back({frames[i].time, frames[i].world_from_camera});
  }
  const OutputPaths& paths = options.outputs;
  if (!paths.log.empty()) write_file(paths.log, log);
  if (!paths.final_log.empty()) write_file(paths.final_log, log);
  if (!paths.trajectory.empty())
    write_result(paths.trajectory, format_tum(poses), poses.empty(), "no frame has a pose");
  if (!paths.camera.empty()) {
    write_result(paths.camera, format_calibration(to_camera(usual_camera(groups[0]))), !groups[0].focal_known,
                 "the footage did not tell the focal length");
  }
}

}  // namespace

bool run_on_photos(const RunOptions& options) {
  std::vector<std::string> paths = photos_of(options);
  if (paths.empty()) return false;
  refuse_wish({options.mode.size});
  // CUDA takes some tenths of a second to start, in which the headers are read.
  const std::jthread warm_up([&] {
    if (options.backend != BackendKind::kCpu) probe_cuda();
  });
  const TrackingChoice choice{.camera = options.camera,
                              .mask = options.mask,
                              .fov_degrees = options.fov_degrees,
                              .track = options.track,
                              .seed = options.seed.value_or(0)};
  const std::string name = options.photos.empty() ? options.source : options.photos.front();
  PhotoFiles files(std::move(paths), choice, options.backend, [&](const char* step, float share) {
    if (interrupted()) throw FileError(name, std::string("the run was stopped while ") + step);
    show_share(share, step);
  });
  check_outputs(options.outputs, files.inputs(), options.overwrite);
  const BackendChoice backend(options.backend);
  say(fmt::format("{} photos, {}", files.paths().size(), backend.description));
  catch_signals();
  const std::vector<PhotoGroup> groups = files.solve();
  const PanoramaWish wish = panorama_wish(options, options.settings.projection);
  const std::size_t wanted = groups_wanted(groups, wish);
  warn_of_groups(files, groups, wanted);
  if (groups[0].closed) say(kClosesTurn);
  if (wanted > 0) {
    say(fmt::format("{} of {} photos are placed, with a focal length of {:.0f} px{}", groups[0].photos.size(),
                    files.paths().size(), usual_camera(groups[0]).fx,
                    groups[0].focal_known ? "" : ", which they tell only roughly, if at all"));
  }
  run_both([&] { write_poses(options, backend.name(), files, groups, wanted); },
           [&] {
             if (!options.outputs.panorama.empty()) export_panoramas(options.outputs.panorama, wish, files, groups);
           });
  return true;
}

}  // namespace orrery::app
