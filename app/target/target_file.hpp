// Targets as the command line names them.
#pragma once

#include <optional>
#include <string>

#include "media/image_file.hpp"
#include "orrery/target.hpp"
#include "target/chessboard.hpp"

namespace orrery::app {

constexpr float kDefaultTargetWidthM = 0.2F;
constexpr const char* kBuiltInName = "the built-in target";
constexpr const char* kMadeTargetName = "your target";  ///< Of one that has no file.
constexpr std::string_view kChessboardPrefix = "chessboard:";

constexpr float kMinTargetWidthM = 1e-3F;
constexpr float kMaxTargetWidthM = 1e3F;

Target built_in_target(float width_m);

/// What is transparent is taken as white, as it would be printed.
Target to_target(const std::string& name, Picture picture, float width_m);

/// A name that tells a target's width, as "target-210mm" does, and the width that a file's name tells.
std::string name_with_width(const std::string& stem, float width_m);
std::optional<float> width_in_name(const std::string& path);

/// Whether it is "chessboard:..." and no file's name.
bool names_chessboard(const std::string& text);

/// IMAGE or `builtin`, with or without :WIDTH. A colon may also be part of the image's name. Of the size in pixels,
/// only `most_pixels` is checked. A UsageError starts with `shown_as`.
Target read_target_picture(const std::string& text, const std::string& shown_as, std::int64_t most_pixels = kMaxPixels);

}  // namespace orrery::app
