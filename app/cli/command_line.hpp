// What the command line asks for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "media/webcam_modes.hpp"
#include "orrery/display.hpp"
#include "orrery/pnp.hpp"
#include "session/tracking_plan.hpp"

namespace orrery::app {

enum class View { kAr, kPanorama, kOutside, kSideBySide, kDepth };

/// Empty for an output that is not wanted.
struct OutputPaths {
  std::string frames, record, depth, log, final_log, trajectory, camera, panorama, screenshot, gltf, colmap, blender,
      sheet, board_calibration, map, scene;
};

struct ColmapOptions {
  std::size_t images = 150;
  bool raw = false;  ///< The images keep their distortion.
};

struct Endpoint {
  std::string name;  ///< As it was given.
  std::string host;
  std::uint16_t port = 0;
};

struct PoseReceivers {
  std::optional<Endpoint> osc, freed;
  bool freed_flat = false;  ///< The world's target lies on the floor.
};

/// The surface on which content is to be upright. A model is so on a floor by itself, and a picture on a wall.
enum class Upright { kNone, kWall, kFloor };
inline constexpr std::array<const char*, 3> kUprightNames{"none", "wall", "floor"};

constexpr double kMinThresholdPx = 0.5;
constexpr double kMaxThresholdPx = 50;

constexpr const char* kSceneExtension = ".orrery";
bool names_scene(const std::string& path);

struct RunOptions {
  std::string source = "demo";      ///< Or a scene.
  std::string other_source;         ///< In place of the scene's.
  std::vector<std::string> photos;  ///< In place of the source, if several files were named.
  std::string camera, mask, map;
  std::optional<float> fov_degrees;
  std::vector<std::string> targets, models;
  std::vector<AnchorChoice> anchors;
  std::optional<float> model_scale;
  std::vector<std::string> animations;  ///< Each a name, a number, `all` or `none`. They go to the models in turn,
  std::vector<Upright> uprights;        ///< as these do.
  TrackMode track = TrackMode::kAuto;
  DisplaySettings settings;
  std::optional<float> max_error_px;
  int panorama_width = 0;  ///< As detailed as the source.
  bool crop = false, all_panoramas = false;
  BackendKind backend = BackendKind::kAuto, decoder = BackendKind::kAuto;
  bool headless = false, fullscreen = false, show_trail = false, no_shadow = false, no_occlusion = false,
       srgb_swapchain = false;
  std::optional<View> view;
  std::optional<float> ui_scale;
  OutputPaths outputs;
  PoseReceivers receivers;
  WorldMarks world;
  ColmapOptions colmap;
  bool overwrite = false, one_pass = false, loop = false, allow_network = false;
  std::optional<long> max_frames;
  std::optional<std::uint64_t> seed;
  std::string vulkan_device;
  bool no_sharing = false, validate = false, benchmark = false, paced = false, verbose = false;
  ModeWish mode;
  std::optional<double> reconnect_s;
};

struct PnpOptions {
  std::vector<std::string> files;
  std::string camera;
  RansacOptions ransac;
  BackendKind backend = BackendKind::kAuto;
  bool mask = false;
};

enum class BenchPart { kPnp, kWarp, kSvd, kPoints, kBundle, kFrame };

/// Another solver, as a shell command that takes the files and options of `orrery pnp`.
struct Peer {
  std::string name, command;
};

struct BenchOptions {
  std::string clip;  ///< If there is one, nothing else is timed.
  BackendKind backend = BackendKind::kAuto;
  std::optional<BenchPart> only;
  std::vector<Peer> peers;
  bool json = false;
};

enum class LensOption { kPinhole, kRational, kFisheye };

struct CalibrateOptions {
  std::string source, board, output;
  LensOption lens = LensOption::kPinhole;
  ModeWish mode;
  bool overwrite = false;
};

struct TargetOptions {
  std::string target, print;
  std::size_t paper = 0;  ///< Into `kPapers`.
  bool overwrite = false;
};

struct DoctorOptions {
  BackendKind backend = BackendKind::kAuto;
  std::string vulkan_device;
};

/// Nothing, if the help or the version was asked for and printed.
using Command =
    std::variant<std::monostate, RunOptions, PnpOptions, BenchOptions, CalibrateOptions, TargetOptions, DoctorOptions>;

/// Throws a UsageError.
Command parse_command_line(std::vector<std::string> arguments);

}  // namespace orrery::app
