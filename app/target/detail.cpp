#include "target/detail.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "exec/host_device.hpp"
#include "tracking/target_model.hpp"

namespace orrery::app {
namespace {

constexpr float kUsualSizePx = 300;  // Of a target's longer side in a frame.
constexpr float kMinContrast = 6;    // A standard deviation, in grey levels.
constexpr int kCells = 6;            // Each way.

float contrast_around(const Texture& texture, const Feature& feature) {
  constexpr int kSide = 5;
  const float step = 2 * feature.scale;
  const int level = level_for_size(step, texture.count);
  float total = 0;
  float total2 = 0;
  for (int i = 0; i < kSide * kSide; ++i) {
    const Vec2 offset = step * to_vec2(i % kSide - kSide / 2, i / kSide - kSide / 2);
    const float grey =
        Texture::sample(texture.levels.at(level), rescale_pixel(feature.pixel + offset, 1 / Pyramid::scale(level)));
    total += grey / (kSide * kSide);
    total2 += square(grey) / (kSide * kSide);
  }
  return std::sqrt(greater(total2 - square(total), 0.0F));
}

/// Whether another place looks as much like this feature as a camera's picture of the feature itself would.
bool has_twin(const Reference& reference, int index) {
  constexpr float kUsualDistance = 24;  // Bits that a camera changes in a descriptor.
  const Feature own = reference.features[index];
  for (int other = 0; other < reference.count; ++other) {
    const int distance = hamming_distance(reference.descriptors[index], reference.descriptors[other]);
    if (static_cast<float>(distance) * MatchFeatures::kMaxRatio <= kUsualDistance &&
        norm(reference.features[other].pixel - own.pixel) > 2 * MatchFeatures::kSameSpot * own.scale)
      return true;
  }
  return false;
}

Detail measure(const TargetModel& model) {
  const Reference frontal{model.reference.features, model.reference.descriptors, model.frontal_features};
  const Vec2 size = to_vec2(model.texture.levels[0].width, model.texture.levels[0].height);
  const auto octaves_off = [&](const Feature& feature) {
    return std::abs(std::log2(greater(size.x, size.y) / feature.scale / kUsualSizePx));
  };
  float nearest = INFINITY;
  for (int i = 0; i < frontal.count; ++i) nearest = lesser(nearest, octaves_off(frontal.features[i]));

  Detail detail;
  std::set<int> cells;
  int twins = 0;
  for (int i = 0; i < frontal.count; ++i) {
    const Feature feature = frontal.features[i];
    if (octaves_off(feature) > nearest + 1e-3F || contrast_around(model.texture, feature) < kMinContrast) continue;
    ++detail.corners;
    twins += has_twin(frontal, i) ? 1 : 0;
    cells.insert(floor_to_int(kCells * feature.pixel.y / size.y) * kCells +
                 floor_to_int(kCells * feature.pixel.x / size.x));
  }
  if (cells.empty()) return detail;
  const auto count = static_cast<float>(cells.size());
  for (const int cell : cells)
    detail.centre = detail.centre + (1 / (kCells * count)) * (to_vec2(cell % kCells, cell / kCells) + Vec2{0.5F, 0.5F});
  detail.spread = count / (kCells * kCells);
  detail.crowding = static_cast<float>(detail.corners) / count;
  detail.repeated = static_cast<float>(twins) / static_cast<float>(detail.corners);
  return detail;
}

}  // namespace

std::optional<Detail> measure_detail(const TargetPicture& picture) {
  HostDevice host;
  Arena arena(host);
  try {
    return measure(learn_target(arena, picture));
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace orrery::app
