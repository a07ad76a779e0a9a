// From a caller's matches, in doubles and perhaps with gaps, to a table of floats about a nearby origin.
#pragma once

#include "exec/team.hpp"
#include "pose/match_table.hpp"

namespace orrery {

/// In device memory.
struct GivenMatches {
  const Vec3d* points;
  const Vec2* pixels;
  int count;
};

/// How a table was made of the given matches.
struct TableLayout {
  Vec3d origin;
  double unit;  ///< The world's length that is one in the table.
  int rows;
  int stride;  ///< Rows step through the finite matches by this much, so that any run of them is a fair sample.

  ORRERY_HD Vec3 to_table(Vec3d point_in_world) const { return cast<float>((1 / unit) * (point_in_world - origin)); }
  ORRERY_HD int finite_index(int row) const {
    return stride == 1 ? row : static_cast<int>(std::int64_t{row} * stride % rows);
  }
};

/// One team. Lists the finite matches, and centres on their median, which no stray point can drag away.
struct SurveyMatches {
  static constexpr int kThreads = 1024;
  static constexpr int kSampled = 31;
  struct Scratch {
    std::array<std::array<double, kSampled>, 3> values;
    std::array<double, 3> medians;
  };

  const GivenMatches* given;
  int* finite;
  TableLayout* layout;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const GivenMatches matches = *given;
    const int rows = team.scan(
        matches.count,
        [&](int i) {
          const Vec3d point = matches.points[i];
          const Vec2 pixel = matches.pixels[i];
          const bool usable = std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z);
          return usable && std::isfinite(pixel.x) && std::isfinite(pixel.y) ? 1 : 0;
        },
        [&](int i, int place) { finite[place] = i; });
    if (rows == 0) return team.once([&] { *layout = {{}, 1, 0, 1}; });

    const int count = lesser(rows, kSampled);
    team.for_each(count, 3, [&](int i, int axis) {
      s.values[axis][i] = matches.points[finite[std::int64_t{i} * rows / count]][axis];
    });
    find_medians(team, s, count, 3);
    const Vec3d origin{s.medians[0], s.medians[1], s.medians[2]};
    team.for_each(count, [&](int i) {
      const auto away = [&](int axis) { return std::abs(s.values[axis][i] - origin[axis]); };
      s.values[0][i] = away(0) + away(1) + away(2);
    });
    find_medians(team, s, count, 1);
    team.once([&] { *layout = {origin, s.medians[0] > 1e-300 ? s.medians[0] : 1, rows, stride_for(rows)}; });
  }

  template <class Team>
  ORRERY_TEAM static void find_medians(Team& team, Scratch& s, int count, int lists) {
    team.for_each(count, lists, [&](int i, int list) {
      const double own = s.values[list][i];
      int rank = 0;
      for (int j = 0; j < count; ++j) rank += (j < i ? s.values[list][j] <= own : s.values[list][j] < own) ? 1 : 0;
      if (rank == count / 2) s.medians[list] = own;
    });
  }

  /// The golden section spreads any run most evenly.
  ORRERY_HD static int stride_for(int rows) {
    if (rows <= kSearchedRows) return 1;
    const auto common_factor = [](int a, int b) {  // With nvcc, std::gcd compiles and gives wrong answers.
      for (int rest = a % b; rest != 0; rest = a % b) {
        a = b;
        b = rest;
      }
      return b;
    };
    int stride = static_cast<int>(0.6180339887 * rows);
    while (common_factor(rows, stride) != 1) ++stride;
    return stride;
  }
};

/// A team for every `kThreads` rows that the table can hold.
struct FillMatchTable {
  static constexpr int kThreads = 256;

  const GivenMatches* given;
  const int* finite;
  const TableLayout* layout;
  const Camera* camera;
  const MatchTable* table;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int first = team.index() * kThreads;
    team.for_each(lesser(kThreads, layout->rows - first), [&](int i) {
      const int match = finite[layout->finite_index(first + i)];
      table->set(first + i, layout->to_table(given->points[match]), given->pixels[match], 1, *camera);
    });
    if (first == 0) team.once([&] { *table->count = layout->rows; });
  }
};

}  // namespace orrery
