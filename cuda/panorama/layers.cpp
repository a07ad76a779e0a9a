#include "panorama/layers.hpp"

#include <algorithm>

#include "exec/parallel.hpp"
#include "panorama/plan.hpp"

namespace orrery {
namespace {

// Costs for one cell. A cell's length of seam costs about 0.25 where the views agree.
constexpr float kOutvotedCost = 2;
constexpr float kCornerCost = 0.15F;
constexpr float kClippedCost = 0.4F;
constexpr float kDarkCost = 0.25F;   // For each factor of e below level 100, where noise shows.
constexpr float kCoarseCost = 0.4F;  // For each factor of e by which another view has finer pixels.
constexpr float kBlurCost = 0.12F;   // For each unit of sharpness.
/// The bands and the feathering need some of a view beyond its seams.
constexpr float kEdgeCost = 3;
constexpr float kEdgeTexels = 3;
/// A sky stays below both, even with noise of 4 levels.
constexpr float kSmoothSlope = 0.15F;
constexpr float kSmoothDetail = 3.5F;
/// Colours up to the first apart agree, and from the second on they show different things.
constexpr float kAlike = 0.04F;
constexpr float kUnlike = 0.16F;

Exposure exposure_of(float log_light) {
  constexpr float kLevel247 = -0.07F;
  constexpr float kLevel220 = -0.33F;
  return log_light > kLevel247 ? Exposure::kClipped
                               : (log_light > kLevel220 ? Exposure::kNearlyClipped : Exposure::kSound);
}

/// `cost` is that of all its cells.
Layer lay_out(const ViewSet& set, const SeamGrid& grid, int index, float cost) {
  const View& view = set.views[index];
  const Mat3 panorama_from_camera = grid.panorama_from_scene * view.scene_from_camera;
  PixelRange own = PixelRange::covering(
      Projection::kSphere, footprint(Projection::kSphere, view.camera, panorama_from_camera), grid.turn_width, 1);
  if (grid.range.width < grid.turn_width) own = own & grid.range;
  if (own.empty()) return {{}, grid.turn_width, {}};
  Layer layer{
      {wrap_column(own.left - grid.range.left, grid.turn_width), own.top - grid.range.top, own.width, own.height},
      grid.turn_width,
      std::vector<LayerCell>(static_cast<std::size_t>(own.width) * own.height)};
  const auto angle = [&](int i) { return (static_cast<float>(i) + 0.5F) / PixelRange::scale(grid.turn_width); };
  std::vector<Vec2> columns(own.width);
  for (int x = 0; x < own.width; ++x) columns[x] = column_part(Projection::kSphere, angle(own.left + x));
  for (int y = std::max(-layer.range.top, 0); y < std::min(own.height, grid.range.height - layer.range.top); ++y) {
    const Vec2 row = row_part(Projection::kSphere, angle(own.top + y));
    for (int x = 0; x < own.width; ++x) {
      const Vec3 ray{row.x * columns[x].x, row.y, row.x * columns[x].y};
      const std::optional<Vec2> place = view.find(ray * grid.panorama_from_scene);
      if (!place || (layer.range.left + x) % grid.turn_width >= grid.range.width) continue;
      const Texel texel = interpolate(view.thumbnail(), *place);
      const Vec3 light = texel.log_light;
      const Vec3 log_gain = set.log_gain(index, *place);
      const Vec2 inside = view.thumbnail().distance_inside(*place);
      layer.cells[y * own.width + x] = {
          true,
          texel.clipped > 0.02F,
          slope_at(view.thumbnail(), *place) < kSmoothSlope && texel.log_detail < kSmoothDetail,
          {exposure_of(light.x), exposure_of(light.y), exposure_of(light.z)},
          std::exp(log_gain.y / kGamma),
          exp_of_each((1 / kGamma) * (set.response.of(light) + log_gain)),
          cost + kCornerCost * view.radius2(*place) + kClippedCost * texel.clipped +
              kDarkCost * greater(-2 - brightest(light), 0.0F) +
              kEdgeCost * greater(1 - lesser(inside.x, inside.y) / kEdgeTexels, 0.0F)};
    }
  }
  return layer;
}

/// Gives each cell the greatest value of those that are up to one cell away.
void spread(Layer& layer, float LayerCell::*value) {
  const int width = layer.range.width;
  std::vector<float> before(layer.cells.size());
  for (const int step : {1, width}) {
    std::ranges::transform(layer.cells, before.begin(), value);
    for (int i = 0; i < std::ssize(before); ++i) {
      float& own = layer.cells[i].*value;
      if (step == 1 ? i % width > 0 : i >= step) own = std::max(own, before[i - step]);
      if (step == 1 ? i % width < width - 1 : i + step < std::ssize(before)) own = std::max(own, before[i + step]);
    }
  }
}

/// The colours that a view shows within half a cell of a place. Another view agrees with it if its colour is among
/// them, so a slight misalignment is no disagreement (Birchfield and Tomasi, 1998).
struct Opinion {
  LayerCell* cell;
  Vec3 low, high;
  float support = 0;  ///< How many other views agree.

  Opinion(Layer& layer, int column, int row)
      : cell(&layer.cells[row * layer.range.width + column]), low(cell->colour), high(low) {
    for (const auto& [u, v] : {std::pair{column - 1, row}, {column + 1, row}, {column, row - 1}, {column, row + 1}}) {
      if (u < 0 || v < 0 || u >= layer.range.width || v >= layer.range.height) continue;
      const LayerCell& other = layer.cells[v * layer.range.width + u];
      if (!other.seen) continue;
      const Vec3 between = 0.5F * (cell->colour + other.colour);
      low = {lesser(low.x, between.x), lesser(low.y, between.y), lesser(low.z, between.z)};
      high = {greater(high.x, between.x), greater(high.y, between.y), greater(high.z, between.z)};
    }
  }

  float distance_to(Vec3 c) const {
    return norm(c - Vec3{clamp(c.x, low.x, high.x), clamp(c.y, low.y, high.y), clamp(c.z, low.z, high.z)});
  }

  float agreement(const Opinion& other) const {
    const float apart = 0.5F * (distance_to(other.cell->colour) + other.distance_to(cell->colour));
    return clamp((kUnlike - apart) / (kUnlike - kAlike), 0.0F, 1.0F);
  }
};

/// Among the views of one cell.
void vote(std::vector<Opinion>& opinions) {
  constexpr int kMostRivals = 12;
  const int others = static_cast<int>(opinions.size()) - 1;
  const int rivals = std::min(others, kMostRivals);
  float most = 0;
  for (int own = 0; own <= others; ++own) {
    Opinion& opinion = opinions[own];
    for (int i = 0; i < rivals; ++i)
      opinion.support += opinion.agreement(opinions[(own + 1 + i * others / rivals) % opinions.size()]);
    most = std::max(most, opinion.support);
  }
  for (const Opinion& opinion : opinions) {
    opinion.cell->outvoted = (most - opinion.support) / std::max(most, 0.7F);
    // Where no two agree, nothing tells which is right, and a seam may cut through any of them.
    opinion.cell->strife = rivals == 0 ? 0 : std::max(opinion.cell->outvoted, 1 - most);
  }
}

void vote_in_cells(std::vector<Layer>& layers, const SeamGrid& grid) {
  std::vector<std::vector<Opinion>> cells(grid.range.width);
  for (int y = 0; y < grid.range.height; ++y) {
    for (Layer& layer : layers) {
      const int row = y - layer.range.top;
      for (int i = 0; i < layer.range.width && row >= 0 && row < layer.range.height; ++i) {
        if (layer.cells[row * layer.range.width + i].seen)
          cells[(layer.range.left + i) % grid.turn_width].emplace_back(layer, i, row);
      }
    }
    for (std::vector<Opinion>& opinions : cells) {
      vote(opinions);
      opinions.clear();
    }
  }
}

}  // namespace

std::vector<Layer> make_layers(const ViewSet& set, const SeamGrid& grid) {
  const float sharpest = std::ranges::max_element(set.views, set.views + set.count, {}, &View::sharpness)->sharpness;
  const float finest = std::ranges::max_element(set.views, set.views + set.count, {}, &View::scale)->scale;
  std::vector<Layer> layers(set.count);
  in_parallel(set.count, 2, [&](int i) {
    const View& view = set.views[i];
    layers[i] =
        lay_out(set, grid, i,
                kBlurCost * std::min(sharpest - view.sharpness, 4.0F) + kCoarseCost * std::log(finest / view.scale));
  });
  return layers;
}

void vote(std::vector<Layer>& layers, const SeamGrid& grid) {
  vote_in_cells(layers, grid);
  for (Layer& layer : layers) {
    for (int i = 0; i < 2; ++i) {
      spread(layer, &LayerCell::outvoted);
      spread(layer, &LayerCell::strife);
    }
    for (LayerCell& cell : layer.cells) cell.cost += kOutvotedCost * square(square(cell.outvoted));
  }
}

}  // namespace orrery
