#include "outputs/output_checks.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <set>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/blender_script.hpp"
#include "formats/calibration.hpp"
#include "formats/colmap.hpp"
#include "formats/depth_file.hpp"
#include "formats/gltf_scene.hpp"
#include "formats/map_file.hpp"
#include "formats/panorama_file.hpp"
#include "formats/poses.hpp"
#include "formats/scene_file.hpp"
#include "media/video_writer.hpp"
#include "outputs/exports.hpp"
#include "target/sheet.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;

struct OutputKind {
  std::string OutputPaths::*path;
  const char* what;
  bool (*is_own)(const fs::path& file);
  std::vector<fs::path> (*files_of_set)(const fs::path& path) = nullptr;  ///< If it is a set of files.
};

template <bool (*kStartsAsOwn)(std::string_view)>
bool by_start(const fs::path& file) {
  return kStartsAsOwn(read_start(file));
}

bool is_own_view(std::string_view start) {
  return is_own_image(start) && !is_own_panorama_xmp(start) && !is_own_depth(start);
}
bool is_own_colmap_file(const fs::path& file) { return is_own_view(read_start(file)) || is_own_colmap_model(file); }
bool is_own_shot_file(std::string_view start) {
  return is_own_blender_script(start) || is_own_gltf(start) || is_own_view(start);
}

/// One that was measured on a board also has its error, and must not give way to a run's estimate.
bool is_own_saved_camera(std::string_view start) { return is_own_calibration(start) && start.ends_with(" ]\n"); }

/// Folders come first, since the others may be named in them.
constexpr std::array<OutputKind, 16> kOutputKinds{
    {{&OutputPaths::frames, "a frame", by_start<is_own_view>, frame_files_in},
     {&OutputPaths::depth, "a depth map", by_start<is_own_depth>, depth_files_in},
     {&OutputPaths::colmap, "part of a model", is_own_colmap_file, colmap_files_in},
     {&OutputPaths::blender, "part of a shot", by_start<is_own_shot_file>, blender_files_of},
     {&OutputPaths::gltf, "a scene", by_start<is_own_gltf>},
     {&OutputPaths::record, "a video", is_own_video},
     {&OutputPaths::log, "a log", by_start<is_own_log>},
     {&OutputPaths::final_log, "a log", by_start<is_own_log>},
     {&OutputPaths::trajectory, "a trajectory", by_start<is_own_tum>},
     {&OutputPaths::camera, "a run's camera", by_start<is_own_saved_camera>},
     {&OutputPaths::map, "a map", by_start<is_own_map>},
     {&OutputPaths::scene, "a scene", by_start<is_own_scene>},
     {&OutputPaths::board_calibration, "a calibration", by_start<is_own_calibration>},
     {&OutputPaths::panorama, "a panorama", is_own_panorama},
     {&OutputPaths::screenshot, "a screenshot", by_start<is_own_view>},
     {&OutputPaths::sheet, "a sheet", by_start<is_own_sheet>}}};

/// Several outputs may go to one terminal or pipe.
bool clash(const std::string& output, const std::string& other) {
  std::error_code ignored;
  if (other.empty() || fs::is_other(output, ignored)) return false;
  return fs::equivalent(output, other, ignored) || resolved(output) == resolved(other);
}

/// std::filesystem does not compare pipes.
bool is_same_pipe(const std::string& pipe, const std::string& other) {
  struct stat own {};
  struct stat others {};
  return stat(pipe.c_str(), &own) == 0 && stat(other.c_str(), &others) == 0 && own.st_dev == others.st_dev &&
         own.st_ino == others.st_ino;
}

void keep_video_alone(const OutputPaths& paths) {
  for (const OutputKind& kind : kOutputKinds) {
    if (kind.path != &OutputPaths::record && is_same_pipe(paths.record, paths.*kind.path))
      throw FileError(paths.*kind.path, "it is named for two outputs, and a video must have it alone");
  }
}

void check_names(const OutputPaths& paths, const std::vector<std::string>& inputs) {
  std::vector<std::string> earlier;
  for (const OutputKind& kind : kOutputKinds) {
    const std::string& path = paths.*kind.path;
    if (path.empty()) continue;
    for (const std::string& input : inputs) {
      if (std::error_code ignored; fs::exists(input, ignored) && clash(path, input))
        throw FileError(path, "it is an input, and would be overwritten");
    }
    for (const std::string& output : earlier) {
      if (clash(path, output)) throw FileError(path, "it is named for two outputs");
    }
    if (!paths.blender.empty() &&
        (resolved(path) / "").string().starts_with((resolved(blender_folder_of(paths.blender)) / "").string()))
      throw FileError(path, "it is in the folder of --export-blender");
    const auto in_new = [&](const std::string& folder) {
      return !folder.empty() && !fs::exists(folder) &&
             clash(fs::absolute(path).parent_path() / "", fs::path(folder) / "");
    };
    if (kind.files_of_set == nullptr && !in_new(paths.frames) && !in_new(paths.depth) && !in_new(paths.colmap))
      require_writable(path);
    earlier.push_back(path);
  }
}

void keep_inputs_clear(const std::string& folder, const std::vector<fs::path>& files,
                       const std::vector<std::string>& inputs) {
  std::set<fs::path> replaced;
  for (const fs::path& file : files) replaced.insert(resolved(file));
  for (const std::string& input : inputs) {
    if (!input.empty() && replaced.contains(resolved(input)))
      throw FileError(folder, "it holds an input, which would be overwritten: " + input);
  }
}

}  // namespace

void check_outputs(OutputPaths paths, const std::vector<std::string>& inputs, bool overwrite) {
  const OutletKind outlet = outlet_kind(paths.record);
  if (outlet == OutletKind::kPipe) keep_video_alone(paths);
  if (is_real_time(outlet)) paths.record.clear();  // It is no file.
  check_names(paths, inputs);
  if (!paths.colmap.empty()) keep_inputs_clear(paths.colmap, files_in(colmap_images_in(paths.colmap)), inputs);
  for (const OutputKind& kind : kOutputKinds) {
    const std::string& path = paths.*kind.path;
    if (path.empty()) continue;
    std::vector<fs::path> files{path};
    if (kind.files_of_set != nullptr) keep_inputs_clear(path, files = kind.files_of_set(path), inputs);
    for (const fs::path& file : files) {
      if (!overwrite && would_replace_data(file) && !kind.is_own(file))
        throw FileError(file, fmt::format("it is not {} that Orrery wrote; --overwrite replaces it", kind.what));
    }
  }
}

}  // namespace orrery::app
