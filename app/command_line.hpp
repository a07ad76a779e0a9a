// What the command line asks for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frame/pipeline.hpp"

namespace orrery::app {

enum class TrackMode { kAuto, kTarget, kRotation };
enum class Backend { kAuto, kCuda, kCpu };

/// Empty for an output that is not wanted.
struct OutputPaths {
  std::string frames, record, log, trajectory, camera, panorama, screenshot;
};

struct RunOptions {
  std::string source = "demo";
  std::string camera;
  std::optional<float> fov_degrees;
  std::vector<std::string> targets, models;
  std::optional<float> model_scale;
  TrackMode track = TrackMode::kAuto;
  FrameSettings settings;
  int panorama_width = 4096;
  Backend backend = Backend::kAuto;
  bool headless = false;
  OutputPaths outputs;
  std::optional<long> max_frames;
  std::uint64_t seed = 0;
  std::string vulkan_device;
  bool no_sharing = false, validate = false, benchmark = false;
};

/// The options, or nothing if the help or the version was asked for and printed. Throws a UsageError.
std::optional<RunOptions> parse_command_line(std::vector<std::string> arguments);

}  // namespace orrery::app
