// Times the parts of a frame on the device's own clock.
#pragma once

#include <array>

#include "exec/device.hpp"
#include "orrery/tracking_result.hpp"

namespace orrery {

/// The parts of a frame that are timed.
enum class Part : std::uint8_t {
  kPyramid,
  kFeatures,
  kFollowing,
  kFollowedPoses,
  kMatching,
  kDetection,
  kPatches,
  kRareMatching,
  kRareDetection,
  kRarePatches,
  kReport,
  kPreview,
  kRotations,
  kKeyframes,
  kMap,
  kPanorama,
  kLook,
  kOverlays,
  kDepth,
};

/// For each, the one of `kStageNames` that it counts towards.
constexpr std::array kStageOfPart{"features",   "features", "following", "following",  "matching",
                                  "PnP-RANSAC", "patches",  "matching",  "PnP-RANSAC", "patches",
                                  "following",  "scene",    "scene",     "scene",      "map",
                                  "panorama",   "display",  "display",   "depth"};
constexpr int kParts = static_cast<int>(kStageOfPart.size());

/// All zero before a frame.
using PartSpans = std::array<TimeSpan, kParts>;

struct StageTimer {
  Device& device;
  PartSpans* spans;  ///< In its memory.

  void operator()(Part part, const Enqueue& body) const { device.timed(spans->data() + static_cast<int>(part), body); }
};

}  // namespace orrery
