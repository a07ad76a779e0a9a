#include "media/webcam_modes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace orrery::app {

std::optional<WebcamMode> choose_mode(const std::vector<WebcamMode>& modes, const ModeWish& wish) {
  constexpr double kUsualPixels = 1280 * 720;
  constexpr double kRateSlack = 0.02;  // 29.97 is 30.
  const double rate = wish.rate.value_or(30);
  std::vector<WebcamMode> fitting;
  std::ranges::copy_if(modes, std::back_inserter(fitting), [&](const WebcamMode& mode) {
    return (!wish.size || wish.size == std::pair(mode.width, mode.height)) &&
           (!wish.rate || mode.rate == 0 || std::abs(mode.rate / rate - 1) <= kRateSlack);
  });
  if (fitting.empty()) return std::nullopt;
  WebcamMode best = std::ranges::min(fitting, {}, [&](const WebcamMode& mode) {
    const double pixels = static_cast<double>(mode.width) * mode.height;
    // A thumbnail is of no use, however fast it comes.
    const bool tiny = mode.width < 320;
    const double shortfall = mode.rate >= (1 - kRateSlack) * rate ? 0 : rate - mode.rate;
    const double size_miss = std::abs(std::log(pixels / kUsualPixels)) * (pixels > kUsualPixels ? 2 : 1);
    return std::tuple(tiny, shortfall, size_miss, mode.cost, std::abs(mode.rate - rate));
  });
  if (best.rate == 0) best.rate = rate;
  return best;
}

std::string describe_mode(const WebcamMode& mode) {
  const std::string size = fmt::format("{} {}x{}", mode.format, mode.width, mode.height);
  return mode.rate > 0 ? fmt::format("{} at {:.4g}", size, mode.rate) : size;
}

std::vector<std::string> describe_modes(const std::vector<WebcamMode>& modes) {
  std::vector<std::string> texts;
  const WebcamMode* last = nullptr;
  for (const WebcamMode& mode : modes) {
    if (last != nullptr && last->format == mode.format && last->width == mode.width && last->height == mode.height) {
      texts.back() += fmt::format(", {:.4g}", mode.rate);
    } else {
      texts.push_back(describe_mode(mode));
    }
    last = &mode;
  }
  return texts;
}

}  // namespace orrery::app
