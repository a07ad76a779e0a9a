#include "outputs/exports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/gltf_scene.hpp"
#include "outputs/staging.hpp"
#include "session/advice.hpp"

namespace orrery::app {

namespace fs = std::filesystem;

void write_result(const std::string& path, const std::string& text, bool tells_nothing, const std::string& cause) {
  if (tells_nothing && would_replace_data(path) && read_start(path) != text)
    throw FileError(path, cause + ", so the earlier file is kept");
  write_file(path, text);
}

void warn_of_stills(const std::string& path, const ShotScene& scene) {
  for (const Stand& stand : scene.stands) {
    if (stand.model && !stand.model->video.empty())
      warn(fmt::format("{}: {} shows only the first frame of {}", path, stand.name, stand.model->video));
  }
}

std::string export_gltf(const std::string& path, const Shot& shot) {
  const Solution& solution = shot.solution;
  const Calibration& camera = solution.map.landmarks.empty() ? solution.camera : solution.map.camera;
  const std::vector<TimedPose> poses = shot.journal.poses(solution);
  if (poses.empty()) throw FileError(path, "there is nothing to export: no frame has a pose");
  std::vector<TimedZoom> zooms;
  for (const FrameSolution& frame : shot.journal.frames(solution)) {
    if (frame.map == 0 && frame.state != TrackingState::kLost)
      zooms.push_back({frame.time, frame.focal_px / camera.fx});
  }
  std::ranges::stable_sort(zooms, {}, &TimedZoom::time);
  if (std::ranges::all_of(zooms, [](const TimedZoom& own) { return std::abs(own.zoom - 1) < 1e-3F; })) zooms.clear();
  if (!zooms.empty()) warn(path + ": the lens zooms, which only programs that read KHR_animation_pointer will show");
  if (const std::optional<std::string> advice = advice_on_lens_shift(camera))
    warn(path + ": glTF has no lens shift, so " + *advice);
  const ShotScene scene = stage_shot(shot);
  warn_of_stills(path, scene);
  write_file(path, format_gltf(scene, camera, poses, zooms, lower_case_extension(path) == ".glb"));
  return fmt::format("{}: {} poses, {} {}, and {} points", path, poses.size(), scene.stands.size(),
                     scene.stands.size() == 1 ? "target or anchor" : "targets and anchors", scene.points.size());
}

std::vector<fs::path> frame_files_in(const fs::path& folder) { return numbered_files_in(folder, ".png"); }

}  // namespace orrery::app
