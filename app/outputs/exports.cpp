#include "outputs/exports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/gltf_scene.hpp"
#include "outputs/staging.hpp"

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
  if (std::ranges::any_of(solution.frames, [&](const FrameSolution& frame) {
        return frame.map == 0 && std::abs(frame.focal_px / camera.fx - 1) > 0.01F;
      }))
    warn(path + ": the lens zooms, and a glTF camera has one focal length; --export-blender has each frame's");
  const ShotScene scene = stage_shot(shot);
  warn_of_stills(path, scene);
  write_file(path, format_gltf(scene, camera, poses, lower_case_extension(path) == ".glb"));
  return fmt::format("{}: {} poses, {} targets and anchors, and {} points", path, poses.size(), scene.stands.size(),
                     scene.points.size());
}

std::vector<fs::path> frame_files_in(const fs::path& folder) { return numbered_files_in(folder, ".png"); }

}  // namespace orrery::app
