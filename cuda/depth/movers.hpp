// Decides which of the covered pixels are things in front of the content, and keeps the background clear of them.
#pragma once

#include "depth/expect_colours.hpp"

namespace orrery {

/// Of a cell's covered pixels, and summed, of a blob's.
struct CoverTally {
  int pixels;
  int measured;  ///< Those whose depth is known.
  int cores;     ///< Cells that are all covered.
  int footing;   ///< Such cells that cover a target, or the ground under a content or before it.
  int pictures;  ///< Only those that cover a target.
  int outline;   ///< Places of its outline that are edges in the frame, less those that are edges in the background.
};

enum class Cover : std::uint8_t {
  kNothing,
  kUnplaced,  ///< A thing that may be behind the content.
  kInFront,
};

/// A team for each row of cells.
struct TallyCover {
  static constexpr int kThreads = 1024;

  struct Scratch {
    std::array<CoverTally, DepthGrid::kLongestSide / DepthGrid::kCell> cells;
  };

  DepthViews views;
  ForegroundViews foreground;
  Image<CoverTally> tallies;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    constexpr int kCell = DepthGrid::kCell;
    const int top = kCell * team.index();
    team.for_each(tallies.width, [&](int column) { s.cells[column] = {}; });
    team.for_each(tallies.width, kCell * kCell,
                  [&](int column, int i) { add(team, kCell * column + i % kCell, top + i / kCell, s.cells[column]); });
    team.for_each(tallies.width, [&](int column) {
      CoverTally tally = s.cells[column];
      const int left = kCell * column;
      if (tally.pixels == kCell * kCell) {
        tally.cores = 1;
        tally.pictures = foreground.source(left, top) >= ForegroundViews::kFirstPicture ? 1 : 0;
        tally.footing = tally.pictures > 0 || between_nodes(views.grounds, to_vec2(left, top)).footing > 0.5F ? 1 : 0;
      }
      tallies(column, team.index()) = tally;
    });
  }

  template <class Team>
  ORRERY_TEAM void add(Team& team, int x, int y, CoverTally& tally) const {
    const Region& region = views.region();
    if (!region.holds(x, y) || !foreground.is_covered(x, y)) return;
    team.add(tally.pixels, 1);
    // Nothing that stands still is behind the picture that it covers.
    const DepthImage& depth = views.depth();
    if (depth.trust(x, y) > 1 && depth.inverse_distance(x, y) > 0.9F * foreground.picture_planes(x, y))
      team.add(tally.measured, 1);
    for (int side = 0; side < 4; ++side) {
      const int across = side < 2 ? 2 * side - 1 : 0;
      const int down = side < 2 ? 0 : 2 * side - 5;
      if (region.holds(x + across, y + down) && !foreground.is_covered(x + across, y + down))
        team.add(tally.outline, vote_on_outline(x, y, across, down));
    }
  }

  /// Near a pixel of the outline, the frame begins to differ from what is expected. This is 1 if the frame has an edge
  /// there, and -1 if the expected picture has. (`across`, `down`) leads out of the blob.
  ORRERY_HD int vote_on_outline(int x, int y, int across, int down) const {
    constexpr int kSearch = 3;
    constexpr int kLeastJump = 30;  // Levels, in all three channels together.
    int most = kLeastJump;
    int vote = 0;
    for (int k = -kSearch; k <= kSearch; ++k) {
      const int in_x = x + (k - 1) * across;
      const int in_y = y + (k - 1) * down;
      const int out_x = x + (k + 1) * across;
      const int out_y = y + (k + 1) * down;
      const auto known = [&](int at_x, int at_y) {
        return views.region().holds(at_x, at_y) && foreground.source(at_x, at_y) != ForegroundViews::kUnknown;
      };
      if (!known(in_x, in_y) || !known(out_x, out_y)) continue;
      const auto change = [&](int at_x, int at_y) {
        return colour_distance<3>(views.colour()(at_x, at_y), foreground.expected(at_x, at_y));
      };
      const int jump = change(in_x, in_y) - 3 * change(out_x, out_y);
      if (jump <= most) continue;
      most = jump;
      const auto edge = [&](const ColourImage& image) {
        return colour_distance<3>(image(out_x, out_y), image(in_x, in_y));
      };
      vote = edge(views.colour()) > edge(foreground.expected) ? 1 : -1;
    }
    return vote;
  }
};

/// One team. It joins the covered cells into blobs, and judges each whole.
struct JudgeBlobs {
  static constexpr int kThreads = 1024;
  static constexpr int kMostCells = square(DepthGrid::kLongestSide / DepthGrid::kCell);
  static constexpr std::uint16_t kClear = 0xFFFF;

  struct Scratch {
    std::array<std::uint16_t, kMostCells> labels;
  };

  // Read.
  Image<CoverTally> tallies;
  // Written.
  CoverTally* blobs;  ///< By their first cell.
  Image<Cover> covers;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    constexpr int kLeastPixels = 6;
    constexpr int kRounds = 3;  // Each follows a blob round two more bends.
    const auto count = static_cast<int>(tallies.size());
    const int cores = sum<int>(team, count, [&](int i, int& total) { total += tallies.pixels[i].cores; });
    if (cores == 0) return team.for_each(count, [&](int i) { covers.pixels[i] = Cover::kNothing; });
    team.for_each(count, [&](int i) {
      s.labels[i] = tallies.pixels[i].pixels >= kLeastPixels ? static_cast<std::uint16_t>(i) : std::uint16_t{kClear};
      if (s.labels[i] != kClear) blobs[i] = {};
    });
    for (int round = 0; round < kRounds; ++round) {
      team.for_each(tallies.width, [&](int column) { join(&s.labels[column], tallies.width, tallies.height); });
      team.for_each(tallies.height, [&](int row) { join(&s.labels[row * tallies.width], 1, tallies.width); });
    }
    team.for_each(count, [&](int i) {
      if (s.labels[i] != kClear) add(tallies.pixels[i], blobs[s.labels[i]]);
    });
    team.for_each(
        count, [&](int i) { covers.pixels[i] = s.labels[i] == kClear ? Cover::kNothing : judge(blobs[s.labels[i]]); });
  }

  /// Gives each run of a line its least label.
  ORRERY_HD static void join(std::uint16_t* labels, int step, int count) {
    for (int way = 0; way < 2; ++way) {
      std::uint16_t carried = kClear;
      for (int k = 0; k < count; ++k) {
        std::uint16_t& own = labels[static_cast<std::ptrdiff_t>(way == 0 ? k : count - 1 - k) * step];
        own = carried = own == kClear ? own : lesser(own, carried);
      }
    }
  }

  ORRERY_HD static void add(const CoverTally& cell, CoverTally& blob) {
    atomic_add(blob.pixels, cell.pixels);
    atomic_add(blob.measured, cell.measured);
    atomic_add(blob.cores, cell.cores);
    atomic_add(blob.footing, cell.footing);
    atomic_add(blob.pictures, cell.pictures);
    atomic_add(blob.outline, cell.outline);
  }

  ORRERY_HD static Cover judge(const CoverTally& blob) {
    constexpr int kLeastCores = 4;
    // Where a thing has left the background, the outline is in the memory and not in the frame (Connell et al., 2004).
    const bool is_there = blob.pictures >= kLeastCores || blob.outline > 0;
    if (blob.cores < kLeastCores || !is_there || 5 * blob.measured > 2 * blob.pixels) return Cover::kNothing;
    return blob.footing >= kLeastCores ? Cover::kInFront : Cover::kUnplaced;
  }
};

/// The greatest cover of the cells within half a cell of a pixel.
ORRERY_HD Cover cover_about(const Image<Cover>& covers, int x, int y) {
  constexpr int kCell = DepthGrid::kCell;
  Cover most = Cover::kNothing;
  for (int i = 0; i < 4; ++i)
    most = greater(
        most, covers.clamped((x + (i % 2) * kCell - kCell / 2) / kCell, (y + (i / 2) * kCell - kCell / 2) / kCell));
  return most;
}

/// A team for each row. It adds what is in front to the depth, and renews the background if that is due.
struct ConcludeDepth {
  static constexpr int kThreads = 256;
  static constexpr float kInFront = 4;  ///< Times the plan's `nearest`.

  // Read.
  DepthViews views;
  Image<Cover> covers;
  // Written.
  ForegroundViews foreground;  ///< Only the next background.
  DepthImage shown;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const DepthPlan& plan = *views.plan;
    const DepthImage depth = views.depth();
    for_each_in(team, views.region(), [&](int x, int y) {
      const Cover cover = foreground.is_covered(x, y) ? cover_about(covers, x, y) : Cover::kNothing;
      shown.inverse_distance(x, y) = cover == Cover::kInFront ? kInFront * plan.nearest : depth.inverse_distance(x, y);
      shown.deviation(x, y) = cover == Cover::kInFront ? 0 : depth.deviation(x, y);
      shown.trust(x, y) = cover == Cover::kNothing ? depth.trust(x, y) : (cover == Cover::kInFront ? 1.0F : 0.0F);
    });
    if (!plan.renews_background) return;
    const ColourImage next = foreground.backgrounds[1 - plan.background_parity];
    for_each_in(team, views.grid.whole(), [&](int x, int y) { next(x, y) = renewed(x, y); });
  }

  ORRERY_HD Rgba renewed(int x, int y) const {
    constexpr int kMostChange = 45;  // Levels, in all three channels together.
    const Rgba seen = views.colour()(x, y);
    if (!views.plan->holds_background) return with_alpha(seen, ForegroundViews::kUnsettled);
    const bool inside = views.region().holds(x, y);
    const Remembered old = Remembered::at(views, foreground, x, y, inside ? views.depth().trusted(x, y) : 0);
    if (inside && cover_about(covers, x, y) != Cover::kNothing) {
      if (old.state() < ForegroundViews::kMostCarries) return with_alpha(old.nearest, old.state() + 1);
      if (old.state() != ForegroundViews::kMostCarries) return old.nearest;
    }
    if (colour_distance<3>(seen, old.colour) > kMostChange) return with_alpha(seen, ForegroundViews::kUnsettled);
    return with_alpha(seen, inside && foreground.picture_planes(x, y) > 0 ? ForegroundViews::kOfTarget : 0);
  }
};

}  // namespace orrery
