#include "panorama/highlights.hpp"

namespace orrery {
namespace {

/// One colour of one cell.
struct Highlight {
  enum Kind : std::uint8_t { kDark, kMeasured, kUnknown };

  float level = 0;
  float least = 0;  ///< By the views that are clipped.
  Kind kind = kDark;
};

std::vector<Highlight> gather(const std::vector<Layer>& layers, const PixelRange& range, int colour) {
  struct Tally {
    float total = 0, least = 0;
    int measured = 0;
    bool bright = false, speckled = false;
  };
  std::vector<Tally> tallies(static_cast<std::size_t>(range.width) * range.height);
  for (const Layer& layer : layers) {
    layer.for_each_seen([&](int x, int y, int i) {
      const LayerCell& cell = layer.cells[i];
      Tally& tally = tallies[y * range.width + x];
      tally.bright = tally.bright || cell.exposure.at(colour) != Exposure::kSound;
      tally.speckled = tally.speckled || cell.speckled;
      if (cell.exposure.at(colour) == Exposure::kClipped) {
        tally.least = greater(tally.least, cell.colour[colour]);
      } else {
        tally.total += cell.colour[colour];
        ++tally.measured;
      }
    });
  }
  std::vector<Highlight> highlights;
  highlights.reserve(tallies.size());
  for (const Tally& tally : tallies) {
    if (tally.bright && tally.measured > 0) {
      highlights.push_back({tally.total / static_cast<float>(tally.measured), 0, Highlight::kMeasured});
    } else {
      highlights.push_back({0, tally.least, tally.bright || tally.speckled ? Highlight::kUnknown : Highlight::kDark});
    }
  }
  return highlights;
}

/// Poisson's equation with a pull to white, by projected over-relaxation. An object's edge tells nothing of the sky
/// beside it, so dark cells are no boundary.
void spread(std::vector<Highlight>& cells, const SeamGrid& grid, float white) {
  constexpr float kPull = 1.0F / (40 * 40);  // White takes over in so many cells.
  constexpr float kOverRelaxation = 1.85F;
  constexpr int kSweeps = 60;
  struct Unknown {
    int cell;
    int count;
    std::array<int, 4> neighbours;
  };
  const int width = grid.range.width;
  std::vector<Unknown> unknowns;
  for (int i = 0; i < std::ssize(cells); ++i) {
    if (cells[i].kind != Highlight::kMeasured) cells[i].level = greater(white, cells[i].least);
    if (cells[i].kind != Highlight::kUnknown) continue;
    Unknown& own = unknowns.emplace_back(Unknown{i, 0, {}});
    for (const auto& [across, down] : {std::pair{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
      const int x = wrap_column(i % width + across, grid.turn_width);
      const int y = i / width + down;
      if (x < width && y >= 0 && y < grid.range.height && cells[y * width + x].kind != Highlight::kDark)
        own.neighbours.at(own.count++) = y * width + x;
    }
  }
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (const Unknown& own : unknowns) {
      float total = kPull * white;
      for (int k = 0; k < own.count; ++k) total += cells[own.neighbours[k]].level;
      Highlight& cell = cells[own.cell];
      const float step = total / (static_cast<float>(own.count) + kPull) - cell.level;
      cell.level = greater(cell.level + kOverRelaxation * step, cell.least);
    }
  }
}

}  // namespace

std::vector<Vec3> find_ceilings(std::vector<Layer>& layers, const SeamGrid& grid, float white) {
  std::array<std::vector<Highlight>, 3> colours;
  for (int colour = 0; colour < 3; ++colour) {
    colours.at(colour) = gather(layers, grid.range, colour);
    spread(colours.at(colour), grid, white);
  }
  std::vector<Vec3> ceilings(colours[0].size());
  for (std::size_t i = 0; i < ceilings.size(); ++i)
    ceilings[i] = {colours[0][i].level, colours[1][i].level, colours[2][i].level};
  for (Layer& layer : layers) {
    layer.for_each_seen([&](int x, int y, int i) {
      LayerCell& cell = layer.cells[i];
      const auto shown = [&](int colour) {
        const float ceiling = cell.exposure.at(colour) == Exposure::kClipped ? ceilings[y * grid.range.width + x][colour] : 0;
        return lesser(greater(cell.colour[colour], ceiling), white);
      };
      cell.colour = {shown(0), shown(1), shown(2)};
    });
  }
  return ceilings;
}

}  // namespace orrery
