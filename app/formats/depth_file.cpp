#include "formats/depth_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "files/files.hpp"
#include "math/samples.hpp"
#include "media/image_file.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kScaleStart = R"({"generator": "Orrery", "version": 1, "scale": )";
constexpr std::string_view kImageMark = R"( xmp:Label="Depth")";

}  // namespace

std::optional<double> choose_depth_scale(const DepthMap& map) {
  constexpr double kLeastLevel = 400;
  std::vector<float> known = map.depths;
  std::erase(known, 0.0F);
  if (known.empty()) return std::nullopt;
  return std::pow(10, std::floor(std::log10(static_cast<double>(median(std::move(known))) / kLeastLevel)));
}

std::string encode_depth(const DepthMap& map, double scale) {
  std::vector<std::uint16_t> levels(map.depths.size());
  std::ranges::transform(map.depths, levels.begin(), [&](double depth) {
    return static_cast<std::uint16_t>(depth > 0 ? std::lround(std::clamp(depth / scale, 1.0, 65535.0)) : 0);
  });
  return encode_deep_grey_png(map.width, map.height, levels.data(), std::string(kImageMark));
}

std::string format_depth_scale(double scale, bool metric) {
  return fmt::format("{}{:g}, \"unit\": \"{}\"}}\n", kScaleStart, scale, metric ? "metres" : "world");
}

fs::path depth_scale_in(const fs::path& folder) { return folder / "depth.json"; }

std::vector<fs::path> depth_files_in(const fs::path& folder) {
  std::vector<fs::path> files = numbered_files_in(folder, ".png");
  if (std::error_code ignored; fs::exists(depth_scale_in(folder), ignored)) files.push_back(depth_scale_in(folder));
  return files;
}

bool is_own_depth(std::string_view start) {
  return start.starts_with(kScaleStart) || (is_own_image(start) && start.find(kImageMark) != std::string_view::npos);
}

}  // namespace orrery::app
