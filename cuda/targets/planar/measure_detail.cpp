#include <algorithm>
#include <set>
#include <stdexcept>

#include "exec/device.hpp"
#include "targets/check_target.hpp"
#include "targets/planar/target_model.hpp"

namespace orrery {
namespace {

constexpr float kMinContrast = 6;  // A standard deviation, in grey levels.
constexpr int kCells = 6;          // Each way.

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

TargetDetail measure(const TargetModel& model) {
  const Vec2 size = to_vec2(model.texture.levels[0].width, model.texture.levels[0].height);
  TargetDetail detail;
  std::set<int> cells;
  for (int i = 0; i < model.usual_features; ++i) {
    const Feature feature = model.common.reference.features[model.first_usual + i];
    if (contrast_around(model.texture, feature) < kMinContrast) continue;
    ++detail.corners;
    cells.insert(floor_to_int(kCells * feature.pixel.y / size.y) * kCells +
                 floor_to_int(kCells * feature.pixel.x / size.x));
  }
  if (cells.empty()) return detail;
  const auto count = static_cast<float>(cells.size());
  for (const int cell : cells)
    detail.centre = detail.centre + (1 / (kCells * count)) * (to_vec2(cell % kCells, cell / kCells) + Vec2{0.5F, 0.5F});
  detail.spread = count / (kCells * kCells);
  detail.crowding = static_cast<float>(detail.corners) / count;
  detail.repeated = model.repeated;
  return detail;
}

}  // namespace

std::optional<TargetDetail> measure_detail(const Target& target) {
  check_target(Arguments("measure_detail"), target);
  const std::unique_ptr<Device> host = make_cpu_device();
  Arena arena(*host);
  try {
    return measure(learn_target(arena, target, TargetSearch::kCommon));
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace orrery
