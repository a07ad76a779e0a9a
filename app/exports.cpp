#include "exports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/colmap.hpp"
#include "formats/files.hpp"
#include "formats/gltf_scene.hpp"
#include "media/image_file.hpp"
#include "report.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;

fs::path model_in(const fs::path& folder) { return folder / "sparse" / "0"; }

Reconstruction reconstruct(Pipeline& pipeline, const Trajectory& trajectory) {
  const Survey survey = pipeline.survey();
  const std::optional<MooredIsland> island = trajectory.main_island(pipeline.settle(), survey);
  return island ? reconstruct(*survey.map, *island) : Reconstruction{};
}

}  // namespace

void GltfExport::add(const TrackerState& state) {
  if (state.state != TrackingState::kTarget && state.state != TrackingState::kWorld) return;
  for (int i = 0; i < kMaxTargets; ++i) {
    if (!state.targets.at(i).seen) continue;
    world_from_targets_[i] = i == state.world_target ? Rigid{Mat3::identity(), {}}
                                                     : state.world_from_camera * state.targets.at(i).camera_from_target;
  }
}

void GltfExport::write(Pipeline& pipeline, const Trajectory& trajectory) const {
  const Survey survey = pipeline.survey();
  const SceneMap map = pipeline.settle();
  GltfScene scene{map.camera, trajectory.poses(map, survey)};
  if (scene.path.empty()) throw FileError(path_, "there is nothing to export: no frame has a pose");
  Reconstruction reconstruction = reconstruct(pipeline, trajectory);
  if (!reconstruction.points.empty()) scene.camera = reconstruction.camera;
  scene.points = std::move(reconstruction.points);
  for (const auto& [index, pose] : world_from_targets_) scene.targets.push_back({index, &targets_.at(index), pose});
  write_file(path_, format_gltf(scene, lower_case_extension(path_) == ".glb"));
  say(fmt::format("{}: {} poses, {} targets and {} points", path_, scene.path.size(), scene.targets.size(),
                  scene.points.size()));
}

ColmapExport::ColmapExport(fs::path folder, std::size_t most_keyframes)
    : folder_(std::move(folder)), most_keyframes_(most_keyframes) {
  for (const fs::path& part : {images_in(folder_), model_in(folder_)}) make_folder(part);
  require_writable(images_in(folder_) / "000000.jpg");
  require_writable(model_in(folder_) / "images.txt");
  if (fs::exists(model_in(folder_) / "images.bin"))
    warn(model_in(folder_).string() + ": it holds a binary model, which COLMAP reads in place of the text");
  if (!fs::is_empty(images_in(folder_)))
    warn(images_in(folder_).string() + ": images of the same names are replaced, and the others stay");
}

void ColmapExport::add(long frame, const TrackerState& state, Pipeline& pipeline) {
  const MapSighting& seen = state.map;
  if (std::exchange(island_, seen.island) != seen.island && !seen.has_depth)
    pictures_.erase(pictures_.upper_bound(last_with_depth_), pictures_.end());  // As the map forgets them.
  if (seen.has_depth && seen.tracked) last_with_depth_ = seen.foothold.keyframe;
  if (!seen.is_keyframe) return;
  const std::vector<Rgba> pixels = pipeline.read_picture();
  pictures_[seen.foothold.keyframe] = {
      fmt::format("{:06}.jpg", frame),
      encode_image({state.camera.width, state.camera.height, pixels.data()}, ImageType::kJpeg, Alpha::kDrop)};
  if (pictures_.size() > most_keyframes_) pictures_.erase(pictures_.begin());
}

void ColmapExport::restart() {
  pictures_.clear();
  island_ = last_with_depth_ = -1;
}

void ColmapExport::write(Pipeline& pipeline, const Trajectory& trajectory) const {
  const Reconstruction reconstruction = reconstruct(pipeline, trajectory);
  const auto pictured = [&](const Reconstruction::View& view) { return pictures_.contains(view.keyframe); };
  if (reconstruction.points.empty() || std::ranges::count_if(reconstruction.views, pictured) < 2)
    throw FileError(folder_,
                    "there is no map to export. The camera must move, and not only turn, before something with detail");
  if (reconstruction.camera.skew != 0)
    warn(folder_.string() + ": COLMAP has no skew, so the calibration's is left out");
  std::map<int, std::string> names;
  for (const Reconstruction::View& view : reconstruction.views) {
    const auto found = pictures_.find(view.keyframe);
    if (found == pictures_.end()) continue;
    write_file(images_in(folder_) / found->second.name, found->second.jpeg);
    names[view.keyframe] = found->second.name;
  }
  const ColmapModel model = format_colmap(reconstruction, names);
  write_file(model_in(folder_) / "cameras.txt", model.cameras);
  write_file(model_in(folder_) / "images.txt", model.images);
  write_file(model_in(folder_) / "points3D.txt", model.points);
  say(fmt::format("{}: {} images", folder_.string(), names.size()));
}

}  // namespace orrery::app
