// The sizes, rates and formats that a camera offers, and the choice among them.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace orrery::app {

struct WebcamMode {
  std::string format;  ///< As FFmpeg names it.
  int cost = 0;        ///< Of that format, in work and in lost detail. It only ranks them.
  int width = 0, height = 0;
  double rate = 0;  ///< Zero if the driver does not say.
};

constexpr double kMinFrameRate = 0.01;
constexpr double kMaxFrameRate = 1000;

/// What the user asks of a source.
struct ModeWish {
  std::optional<std::pair<int, int>> size;
  std::optional<double> rate;

  bool operator==(const ModeWish&) const = default;
};

/// Of those that meet the wish: first the full rate, which is 30 a second, then the size nearest 1280x720 and rather
/// below than above, then the cheapest format. Nothing if none meets it.
std::optional<WebcamMode> choose_mode(const std::vector<WebcamMode>& modes, const ModeWish& wish);

/// As in "mjpeg 1280x720 at 30".
std::string describe_mode(const WebcamMode& mode);

/// One text for each format and size, with all of its rates.
std::vector<std::string> describe_modes(const std::vector<WebcamMode>& modes);

}  // namespace orrery::app
