#include "panorama/crop.hpp"

#include <stdexcept>

#include "exec/parallel.hpp"

namespace orrery {
namespace {

/// Cells of whole pixels. The last of each row and column may be smaller.
struct Cells {
  PixelRange range;
  int side, across, down;

  int left_of(int column) const { return lesser(column * side, range.width); }
  int top_of(int row) const { return lesser(row * side, range.height); }
};

/// Marks the cells of a row whose four corners one view shows.
void mark_full(const PanoramaPlan& plan, const PlannedView& view, const Camera& camera, const Cells& cells, int row,
               std::uint8_t* full) {
  const int top = plan.range.top + cells.top_of(row);
  const int bottom = plan.range.top + cells.top_of(row + 1);
  if (top < view.range.top || bottom > view.range.top + view.range.height) return;
  const auto shows = [&](int x, int y) {
    const std::optional<Vec2> pixel = view.pixel_at(plan.projection, plan.turn_width, camera, to_vec2(x, y));
    return pixel && camera.shows(*pixel);
  };
  bool before = false;
  for (int column = 0; column <= cells.across; ++column) {
    const int x = plan.range.left + cells.left_of(column);
    const bool own =
        wrap_column(x - view.range.left, plan.turn_width) <= view.range.width && shows(x, top) && shows(x, bottom);
    if (own && before) full[column - 1] = 1;
    before = own;
  }
}

}  // namespace

PixelRange largest_full_range(const PanoramaPlan& plan, const std::vector<PlacedCamera>& cameras) {
  constexpr double kMostCells = 1e6;
  const PixelRange& whole = plan.range;
  const int side = static_cast<int>(std::ceil(std::sqrt(static_cast<double>(whole.width) * whole.height / kMostCells)));
  const Cells cells{whole, side, divide_up(whole.width, side), divide_up(whole.height, side)};
  std::vector<std::uint8_t> flags(static_cast<std::size_t>(cells.across) * cells.down);
  const GreyImage full{flags.data(), cells.across, cells.down};
  in_parallel(cells.down, 2, [&](int row) {
    for (std::size_t i = 0; i < cameras.size(); ++i)
      mark_full(plan, plan.views[i], cameras[i].camera, cells, row, &full(0, row));
  });

  // Row by row, the largest rectangle under the histogram of the full cells above.
  PixelRange best{};
  const auto area = [](const PixelRange& range) { return std::int64_t{range.width} * range.height; };
  std::vector<int> heights(cells.across + 1);
  for (int row = 0; row < cells.down; ++row) {
    std::vector<int> rising;
    for (int column = 0; column <= cells.across; ++column) {
      heights[column] = column < cells.across && full(column, row) != 0 ? heights[column] + 1 : 0;
      while (!rising.empty() && heights[rising.back()] >= heights[column]) {
        const int top = cells.top_of(row + 1 - heights[rising.back()]);
        rising.pop_back();
        const int left = cells.left_of(rising.empty() ? 0 : rising.back() + 1);
        const PixelRange own{whole.left + left, whole.top + top, cells.left_of(column) - left,
                             cells.top_of(row + 1) - top};
        if (area(own) > area(best)) best = own;
      }
      rising.push_back(column);
    }
  }
  if (area(best) == 0) throw std::runtime_error("no rectangle of it is full");
  return best;
}

}  // namespace orrery
