#include "outputs/exports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/colmap.hpp"
#include "formats/gltf_scene.hpp"
#include "formats/panorama_file.hpp"
#include "formats/poses.hpp"
#include "session/advice.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;

fs::path colmap_model_in(const fs::path& folder) { return folder / "sparse" / "0"; }

}  // namespace

std::string export_panorama(const std::string& path, const std::optional<Panorama>& panorama) {
  if (!panorama)
    throw FileError(
        path, "there is no panorama to write: no view of the scene was tracked since the start or the last reset");
  if (panorama->cut)
    warn(path + ": this projection ends 70 degrees from its centre; a sphere would show all that was seen");
  if (panorama->views_left_out > 0) {
    warn(fmt::format("{}: views with much parallax were left out ({}). {}", path, panorama->views_left_out,
                     advice_on_parallax(Footage::kBeingFilmed)));
  }
  write_panorama(path, *panorama);
  return fmt::format("{}: {}x{}", path, panorama->width, panorama->height);
}

std::string export_gltf(const std::string& path, const Journal& journal, const Solution& solution) {
  const Map& map = solution.map;
  GltfScene scene{map.landmarks.empty() ? solution.camera : map.camera, journal.poses(solution), {}, map.landmarks};
  if (scene.path.empty()) throw FileError(path, "there is nothing to export: no frame has a pose");
  if (std::ranges::any_of(solution.frames, [&](const FrameSolution& frame) {
        return frame.map == 0 && std::abs(frame.focal_px / scene.camera.fx - 1) > 0.01F;
      }))
    warn(path + ": the lens zooms, and a glTF camera has one focal length; --final-log has each frame's");
  for (int i = 0; i < std::ssize(solution.world_from_targets); ++i) {
    if (const std::optional<Rigid>& pose = solution.world_from_targets[i])
      scene.targets.push_back({i, &journal.targets().at(i), *pose});
  }
  write_file(path, format_gltf(scene, lower_case_extension(path) == ".glb"));
  return fmt::format("{}: {} poses, {} targets and {} points", path, scene.path.size(), scene.targets.size(),
                     scene.points.size());
}

fs::path colmap_images_in(const fs::path& folder) { return folder / "images"; }

std::vector<fs::path> frame_files_in(const fs::path& folder) { return numbered_files_in(folder, ".png"); }

/// Readers prefer a binary model, or a points3D.ply, to the text, so none may outlive it.
std::vector<fs::path> colmap_files_in(const fs::path& folder) {
  constexpr std::array kParts{"cameras", "images", "points3D", "rigs", "frames"};
  std::vector<fs::path> files = files_in(colmap_model_in(folder));
  std::erase_if(files, [&](const fs::path& file) { return std::ranges::count(kParts, file.stem().string()) == 0; });
  for (fs::path& image : numbered_files_in(colmap_images_in(folder), ".jpg")) files.push_back(std::move(image));
  return files;
}

void prepare_colmap(const fs::path& folder) {
  for (const fs::path& part : {colmap_images_in(folder), colmap_model_in(folder)}) make_folder(part);
  require_writable(colmap_images_in(folder) / "000000.jpg");
  require_writable(colmap_model_in(folder) / "images.txt");
}

std::string export_colmap(const fs::path& folder, const Journal& journal, const Map& map) {
  const auto pictured = [&](const Map::Keyframe& view) { return journal.pictures().contains(view.id); };
  if (map.landmarks.empty() || std::ranges::count_if(map.keyframes, pictured) < 2)
    throw FileError(folder,
                    "there is no map to export. The camera must move, and not only turn, before something with detail");
  if (map.camera.skew != 0) warn(folder.string() + ": COLMAP has no skew, so the calibration's is left out");
  if (to_camera(map.camera).lens.is_tilted)
    warn(folder.string() + ": COLMAP has no such thin prism or tilt, so the calibration's are left out");
  for (const fs::path& part : {colmap_images_in(folder), colmap_model_in(folder)}) make_folder(part);
  NewFileSet files(colmap_files_in(folder));
  std::map<int, std::string> names;
  for (const Map::Keyframe& view : map.keyframes) {
    if (!pictured(view)) continue;
    const Journal::Picture& picture = journal.pictures().at(view.id);
    files.write(colmap_images_in(folder) / picture.name, picture.jpeg.get());
    names[view.id] = picture.name;
  }
  const ColmapModel model = format_colmap(map, names);
  files.write(colmap_model_in(folder) / "cameras.txt", model.cameras);
  files.write(colmap_model_in(folder) / "images.txt", model.images);
  files.write(colmap_model_in(folder) / "points3D.txt", model.points);
  files.commit();
  return fmt::format("{}: {} images", folder.string(), names.size());
}

}  // namespace orrery::app
