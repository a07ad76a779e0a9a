#include "session/scene.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/json.hpp"
#include "formats/map_file.hpp"
#include "formats/sealed.hpp"
#include "session/scene_parts.hpp"
#include "target/markers.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;

/// The shorter way from the scene's folder: by the names that were given, or through their links.
std::string relative_to_scene(const fs::path& file, const fs::path& scene) {
  if (json_string(file).find("\uFFFD") != std::string::npos)
    throw FileError(file, "its name is not UTF-8, which a scene cannot hold");
  const fs::path folder = resolved(scene).parent_path();
  const fs::path real = (resolved(file.parent_path()) / file.filename()).lexically_relative(folder);
  const fs::path named =
      file.lexically_normal().lexically_relative(fs::absolute(scene).lexically_normal().parent_path());
  std::error_code ignored;
  const bool same = fs::equivalent((folder / named).lexically_normal(), file, ignored);
  return same && named.string().size() < real.string().size() ? named : real;
}

/// Of all that a solve follows from. A file counts by its size and by blocks from all over it, so it may be moved or
/// renamed.
std::uint32_t checksum_of_inputs(const Setup& setup) {
  std::uint32_t sum = 0;
  const auto add_file = [&](const fs::path& file) {
    std::error_code ignored;
    constexpr std::uintmax_t kBlocks = 16;
    const std::uintmax_t size = fs::file_size(file, ignored);
    std::string block = read_start(file);
    sum = checksum_of(fmt::format("{}:{}", size, block), sum);
    const std::uintmax_t step = std::max<std::uintmax_t>(block.size(), size / kBlocks);
    for (std::uintmax_t offset = step; offset < size && !block.empty(); offset += step)
      sum = checksum_of(block = read_block(file, offset), sum);
  };
  const std::string source = file_named(setup.source);
  if (std::error_code ignored; fs::is_regular_file(source, ignored)) add_file(source);
  for (const fs::path& file : files_in(source)) {
    if (names_image(file) && !file.filename().string().starts_with('.')) add_file(file);
  }
  for (const std::string& file : {calibration_file(setup.camera), setup.mask}) {
    if (!file.empty()) add_file(file);
  }
  std::string choices = fmt::format("{} {} {} {}", camera_in(setup.camera), setup.fov_degrees.value_or(0),
                                    setup.mode.rate.value_or(0), static_cast<int>(setup.track));
  for (const Target& target : setup.targets) {
    choices += fmt::format(" {}x{} {}", target.width, target.height, target.width_m);
    if (target.markers) choices += format_markers({*target.markers, target.width_m});
    if (target.chessboard) choices += format_chessboard(*target.chessboard);
    if (std::error_code ignored; fs::is_regular_file(target.name, ignored)) add_file(target.name);
  }
  for (const AnchorChoice& anchor : setup.anchors) {
    choices += fmt::format(" {} {} {} {},{}", anchor.index.value_or(-1), anchor.frame.value_or(-1),
                           anchor.seconds.value_or(-1), anchor.pixel.x, anchor.pixel.y);
  }
  return checksum_of(choices, setup.map ? checksum_of(format_map(*setup.map), sum) : sum);
}

/// A device or a pipe could block, or do something on being opened.
void require_stored(const std::string& path) {
  if (std::error_code ignored; fs::is_other(path, ignored)) throw FileError(path, "it is not a file");
  if (std::error_code ignored; !fs::is_directory(path, ignored)) require_readable(path);
}

/// `replace` comes before the solve is held against its inputs.
Setup open_scene_with(SceneFile scene, const std::string& path, const std::function<void(Setup&)>& replace) {
  Setup setup;
  try {
    for (const std::string* file : scene.paths()) require_stored(*file);
    setup = read_described(scene);
  } catch (const std::runtime_error& error) {
    throw FileError(path, error.what());
  }
  setup.scene = path;
  replace(setup);
  if (setup.source.empty()) throw FileError(path, "the scene has no source; --source gives it one");
  if (!scene.map.empty()) setup.map = std::make_shared<const SavedMap>(parse_map(scene.map, path));
  if (scene.solve.empty()) return setup;
  setup.solve = std::make_shared<const KeptSolve>(parse_solve(scene.solve, path));
  if (setup.solve->inputs != checksum_of_inputs(setup)) {
    setup.solve.reset();
    warn(path + ": its solve is not used, since the clip, the calibration, the targets or the anchors have changed");
  }
  return setup;
}

/// A scene is of use without it, so it is left out if it could not be read again.
std::string solve_to_keep(const Setup& setup, const std::string& path) {
  constexpr std::size_t kMostSolveBytes = kMaxSceneBytes / 2;
  try {
    std::string bytes = format_solve({setup.solve->solution, setup.solve->seconds, checksum_of_inputs(setup)});
    if (bytes.size() > kMostSolveBytes)
      throw FileError(path, fmt::format("the solve is larger than {} MiB", kMostSolveBytes >> 20));
    parse_solve(bytes, path);
    return bytes;
  } catch (const FileError& error) {
    warn(std::string(error.what()) + ", so it is not kept");
    return "";
  }
}

}  // namespace

SceneFile read_scene(const std::string& path) {
  SceneFile scene = parse_scene(read_file(path, kMaxSceneBytes), path);
  for (std::string* file : scene.paths()) *file = (resolved(path).parent_path() / *file).lexically_normal();
  return scene;
}

Setup open_scene(const SceneFile& scene, const std::string& path) {
  return open_scene_with(scene, path, [](Setup& /*setup*/) {});
}

Setup open_scene(const RunOptions& options) {
  SceneFile scene = read_scene(options.source);
  const bool calibrated = !options.camera.empty() || options.fov_degrees;
  if (calibrated) scene.calibration.clear();
  if (options.seed.value_or(scene.seed) != scene.seed ||
      options.max_error_px.value_or(scene.threshold_px) != scene.threshold_px)
    scene.solve.clear();
  if (!options.other_source.empty()) {
    // A clip or a camera that is only found elsewhere keeps its mode.
    std::error_code ignored;
    const bool alike = scene.source.file.empty() ? !webcam_named(options.other_source).empty()
                                                 : fs::is_directory(options.other_source, ignored);
    if (!alike) scene.source = {};
    scene.source.file = scene.source.stream = "";
  }
  if (!scene.source.stream.empty() && !options.allow_network) {
    throw FileError(options.source, fmt::format("its source is the network address {}; --allow-network opens that",
                                                display_name(scene.source.stream)));
  }
  return open_scene_with(std::move(scene), options.source, [&](Setup& setup) {
    if (!options.other_source.empty()) setup.source = options.other_source;
    if (calibrated) std::tie(setup.camera, setup.fov_degrees) = std::tie(options.camera, options.fov_degrees);
    if (options.mode.size) setup.mode.size = options.mode.size;
    if (options.mode.rate) setup.mode.rate = options.mode.rate;
    apply_switches(options, setup);
  });
}

std::string outline_of(const Setup& setup) {
  const Unwarned unwarned;
  return format_scene(describe_setup(setup)) + (setup.map ? "with a map" : "");
}

std::string write_scene(const std::string& path, const Setup& setup) {
  SceneFile scene = describe_setup(setup);
  for (std::string* file : scene.paths()) {
    if (std::error_code ignored; fs::is_other(*file, ignored)) throw FileError(*file, "a scene cannot hold a pipe");
    *file = relative_to_scene(*file, path);
  }
  if (setup.map) scene.map = format_map(*setup.map);
  if (setup.solve) scene.solve = solve_to_keep(setup, path);
  const std::string text = format_scene(scene);
  parse_scene(text, path);  // One that would not open must not replace one that does.
  write_file(path, text);
  std::vector<const char*> held;
  if (!scene.map.empty()) held.push_back("its map");
  if (!scene.solve.empty()) held.push_back("its solve");
  return held.empty() ? path : fmt::format("{}, with {}", path, fmt::join(held, " and "));
}

}  // namespace orrery::app
