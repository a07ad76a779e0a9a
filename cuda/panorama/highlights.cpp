#include "panorama/highlights.hpp"

#include <algorithm>

namespace orrery {
namespace {

/// One colour of one cell.
struct Highlight {
  enum Kind : std::uint8_t { kDark, kMeasured, kUnknown };

  float level = 0;
  float least = 0;   ///< By the views that are clipped.
  float likely = 0;  ///< If nothing near it was measured.
  Kind kind = kDark;
  bool smooth = false;  ///< Its level tells of the cells beside it.
};

std::vector<Highlight> gather(const std::vector<Layer>& layers, const PixelRange& range, int colour, float white) {
  constexpr float kGlint = 1.1F;  // Among darker things, what is clipped is seldom much brighter than that.
  struct Tally {
    float total = 0, least = 0, clip_level = 0;
    int measured = 0;
    bool bright = false, speckled = false;
  };
  std::vector<Tally> tallies(static_cast<std::size_t>(range.width) * range.height);
  for (const Layer& layer : layers) {
    layer.for_each_seen([&](int x, int y, int i) {
      const LayerCell& cell = layer.cells[i];
      Tally& tally = tallies[y * range.width + x];
      const Exposure exposure = cell.exposure.at(colour);
      tally.bright = tally.bright || exposure != Exposure::kSound;
      tally.speckled = tally.speckled || cell.speckled;
      tally.clip_level = greater(tally.clip_level, cell.clip_level);
      if (exposure == Exposure::kClipped) {
        tally.least = greater(tally.least, cell.colour[colour]);
      } else if (cell.smooth) {
        tally.total += cell.colour[colour];
        ++tally.measured;
      }
    });
  }
  std::vector<Highlight> highlights;
  highlights.reserve(tallies.size());
  for (const Tally& tally : tallies) {
    const float likely = tally.least > 0 ? greater(white, tally.least) : lesser(kGlint * tally.clip_level, white);
    if (tally.measured > 0) {
      highlights.push_back({tally.total / static_cast<float>(tally.measured), 0, likely,
                            tally.bright ? Highlight::kMeasured : Highlight::kDark, true});
    } else {
      highlights.push_back({likely, tally.least, likely,
                            tally.bright || tally.speckled ? Highlight::kUnknown : Highlight::kDark, tally.least > 0});
    }
  }
  return highlights;
}

/// Poisson's equation with a weak pull to what is likely, by projected over-relaxation. An object's edge tells nothing
/// of the sky beside it, so dark cells are no boundary, and rough ones only follow. The slopes follow those of `guide`,
/// a colour that is less clipped, or none.
void spread(std::vector<Highlight>& cells, const std::vector<Highlight>& guide, const SeamGrid& grid, float white) {
  constexpr float kPull = 1.0F / (40 * 40);  // It takes over in so many cells.
  constexpr float kGuidance = 0.6F;          // A sky pales as it brightens.
  constexpr float kOverRelaxation = 1.85F;
  constexpr int kSweeps = 60;
  struct Unknown {
    int cell;
    float source;
    int count;
    std::array<int, 4> neighbours;
  };
  const int width = grid.range.width;
  std::vector<Unknown> unknowns;
  for (int i = 0; i < std::ssize(cells); ++i) {
    if (cells[i].kind != Highlight::kUnknown) continue;
    Unknown& own = unknowns.emplace_back(Unknown{i, kPull * cells[i].likely, 0, {}});
    for (const auto& [across, down] : {std::pair{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
      const int x = wrap_column(i % width + across, grid.turn_width);
      const int y = i / width + down;
      const int other = y * width + x;
      if (x >= width || y < 0 || y >= grid.range.height || cells[other].kind == Highlight::kDark) continue;
      if (cells[i].smooth && !cells[other].smooth) continue;
      own.neighbours.at(own.count++) = other;
      if (!guide.empty() && guide[i].smooth && guide[other].smooth)
        own.source += kGuidance * (guide[i].level - guide[other].level);
    }
    // It was clipped first, so it is not the darker of the two.
    if (!guide.empty() && guide[i].smooth && cells[i].least > 0)
      cells[i].least = greater(cells[i].least, guide[i].level);
  }
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (const Unknown& own : unknowns) {
      float total = own.source;
      for (int k = 0; k < own.count; ++k) total += cells[own.neighbours[k]].level;
      Highlight& cell = cells[own.cell];
      const float step = total / (static_cast<float>(own.count) + kPull) - cell.level;
      cell.level = greater(lesser(cell.level + kOverRelaxation * step, white), cell.least);
    }
  }
}

}  // namespace

std::vector<Vec3> find_ceilings(std::vector<Layer>& layers, const SeamGrid& grid, float white) {
  std::array<std::vector<Highlight>, 3> colours;
  std::array<std::pair<std::ptrdiff_t, int>, 3> order;
  for (int colour = 0; colour < 3; ++colour) {
    colours.at(colour) = gather(layers, grid.range, colour, white);
    order.at(colour) = {std::ranges::count_if(colours.at(colour), [](const Highlight& own) { return own.least > 0; }),
                        colour};
  }
  std::ranges::sort(order);
  const std::vector<Highlight> none;
  for (int i = 0; i < 3; ++i)
    spread(colours.at(order.at(i).second), i == 0 ? none : colours.at(order.at(i - 1).second), grid, white);
  std::vector<Vec3> ceilings(colours[0].size());
  for (std::size_t i = 0; i < ceilings.size(); ++i)
    ceilings[i] = {colours[0][i].level, colours[1][i].level, colours[2][i].level};
  for (Layer& layer : layers) {
    layer.for_each_seen([&](int x, int y, int i) {
      LayerCell& cell = layer.cells[i];
      const Vec3 ceiling = ceilings[y * grid.range.width + x];
      const auto shown = [&](int colour) {
        const bool clipped = cell.exposure.at(colour) == Exposure::kClipped;
        return lesser(greater(cell.colour[colour], clipped ? ceiling[colour] : 0), white);
      };
      cell.colour = {shown(0), shown(1), shown(2)};
    });
  }
  return ceilings;
}

}  // namespace orrery
