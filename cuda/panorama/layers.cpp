#include "panorama/layers.hpp"

#include <algorithm>

#include "panorama/plan.hpp"

namespace orrery {
namespace {

// Costs for one cell. A cell's length of seam costs about 0.25 where the views agree.
constexpr float kOutvotedCost = 1.5F;
constexpr float kCornerCost = 0.15F;
constexpr float kClippedCost = 0.2F;
constexpr float kBlurCost = 0.12F;  // For each unit of sharpness.
/// The bands and the feathering need some of a view beyond its seams.
constexpr float kEdgeCost = 3;
constexpr float kEdgeTexels = 3;
/// Colours up to the first apart agree, and from the second on they show different things.
constexpr float kAlike = 0.06F;
constexpr float kUnlike = 0.2F;

Layer lay_out(const ViewSet& set, const SeamGrid& grid, int view, float sharpest) {
  const Mat3 panorama_from_camera = grid.panorama_from_scene * set.views[view].scene_from_camera;
  const PixelRange own = PixelRange::covering(
      Projection::kSphere, footprint(Projection::kSphere, set.camera, panorama_from_camera), grid.turn_width, 1);
  Layer layer{
      {wrap_column(own.left - grid.range.left, grid.turn_width), own.top - grid.range.top, own.width, own.height},
      grid.turn_width,
      std::vector<LayerCell>(static_cast<std::size_t>(own.width) * own.height)};
  const float blur = kBlurCost * std::min(sharpest - set.views[view].sharpness, 4.0F);
  const auto angle = [&](int i) { return (static_cast<float>(i) + 0.5F) / PixelRange::scale(grid.turn_width); };
  std::vector<Vec2> columns(own.width);
  for (int x = 0; x < own.width; ++x) columns[x] = column_part(Projection::kSphere, angle(own.left + x));
  for (int y = std::max(-layer.range.top, 0); y < std::min(own.height, grid.range.height - layer.range.top); ++y) {
    const Vec2 row = row_part(Projection::kSphere, angle(own.top + y));
    for (int x = 0; x < own.width; ++x) {
      const Vec3 ray{row.x * columns[x].x, row.y, row.x * columns[x].y};
      const std::optional<Vec2> place = set.find(view, ray * grid.panorama_from_scene);
      if (!place || (layer.range.left + x) % grid.turn_width >= grid.range.width) continue;
      const Texel texel = set.evened(view, *place);
      const Vec2 inside = set.thumbnail(view).distance_inside(*place);
      const Vec3 level = exp_of_each((1 / kGamma) * texel.log_light);
      const auto shown = [&](float part) {
        return lesser(part + greater(1 - part, 0.0F) * square(texel.clipped), 1.0F);
      };
      layer.cells[y * own.width + x] = {true,
                                        {shown(level.x), shown(level.y), shown(level.z)},
                                        blur + kCornerCost * set.radius2(*place) + kClippedCost * texel.clipped +
                                            kEdgeCost * greater(1 - lesser(inside.x, inside.y) / kEdgeTexels, 0.0F)};
    }
  }
  return layer;
}

/// Gives each value the greatest of those that are up to one cell away.
void spread(std::vector<float>& values, int width) {
  for (const int step : {1, width}) {
    const std::vector<float> before = values;
    for (int i = 0; i < std::ssize(values); ++i) {
      const int column = i % width;
      if (step == 1 ? column > 0 : i >= step) values[i] = std::max(values[i], before[i - step]);
      if (step == 1 ? column < width - 1 : i + step < std::ssize(values))
        values[i] = std::max(values[i], before[i + step]);
    }
  }
}

/// Sets each cell's strife to the share of the other views that show something else there. Returns, for each cell of
/// the grid, the least of those.
std::vector<float> compare(std::vector<Layer>& layers, const SeamGrid& grid) {
  constexpr int kMostRivals = 12;
  std::vector<float> least(static_cast<std::size_t>(grid.range.width) * grid.range.height, 1);
  std::vector<std::vector<LayerCell*>> stacks(grid.range.width);
  for (int y = 0; y < grid.range.height; ++y) {
    for (Layer& layer : layers) {
      for (int i = 0; i < layer.range.width && y >= layer.range.top && y < layer.range.top + layer.range.height; ++i) {
        LayerCell& cell = layer.cells[(y - layer.range.top) * layer.range.width + i];
        if (cell.seen) stacks[(layer.range.left + i) % grid.turn_width].push_back(&cell);
      }
    }
    for (int x = 0; x < grid.range.width; ++x) {
      std::vector<LayerCell*>& stack = stacks[x];
      const int others = static_cast<int>(stack.size()) - 1;
      const int rivals = std::min(others, kMostRivals);
      for (int own = 0; own <= others; ++own) {
        for (int i = 0; i < rivals; ++i) {
          const float apart = norm(stack[own]->colour - stack[(own + 1 + i * others / rivals) % stack.size()]->colour);
          stack[own]->strife += clamp((apart - kAlike) / (kUnlike - kAlike), 0.0F, 1.0F) / static_cast<float>(rivals);
        }
        least[y * grid.range.width + x] = std::min(least[y * grid.range.width + x], stack[own]->strife);
      }
      stack.clear();
    }
  }
  return least;
}

}  // namespace

std::vector<Layer> make_layers(const ViewSet& set, const SeamGrid& grid) {
  const float sharpest = std::ranges::max_element(set.views, set.views + set.count, {}, &View::sharpness)->sharpness;
  std::vector<Layer> layers;
  layers.reserve(set.count);
  for (int view = 0; view < set.count; ++view) layers.push_back(lay_out(set, grid, view, sharpest));
  const std::vector<float> least = compare(layers, grid);
  for (Layer& layer : layers) {
    std::vector<float> outvoted(layer.cells.size());
    std::vector<float> strife(layer.cells.size());
    layer.for_each_seen([&](int x, int y, int i) {
      strife[i] = layer.cells[i].strife;
      outvoted[i] = strife[i] - least[y * grid.range.width + x];
    });
    spread(outvoted, layer.range.width);
    for (int i = 0; i < 2; ++i) spread(strife, layer.range.width);
    for (std::size_t i = 0; i < strife.size(); ++i) {
      layer.cells[i].cost += kOutvotedCost * square(outvoted[i]);
      layer.cells[i].strife = strife[i];
    }
  }
  return layers;
}

}  // namespace orrery
