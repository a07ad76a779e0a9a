#include "calibrate/views.hpp"

#include <algorithm>
#include <numeric>

#include "target/place_names.hpp"

namespace orrery::app {
namespace {

constexpr float kSamePlace = 0.025F;  // Of the frame's diagonal.
constexpr std::size_t kMostViews = 40;
constexpr float kMostBlur = 1.6F;  // Times the median.

/// The contrast over the steepest slope, along `reach` to either side of an edge.
float edge_width(const GreyImage& image, Vec2 middle, Vec2 reach) {
  const int steps = clamp(round_to_int(norm(reach)), 2, 24);
  const Vec2 step = (1 / greater(norm(reach), 1e-3F)) * reach;
  const auto level = [&](int i) { return sample(image, middle + static_cast<float>(i) * step); };
  float steepest = 1;
  float darkest = level(steps);
  float lightest = darkest;  // Not just of the two ends, which may lie on a marker.
  for (int i = -steps; i < steps; ++i) {
    steepest = greater(steepest, std::abs(level(i + 1) - level(i)));
    darkest = lesser(darkest, level(i));
    lightest = greater(lightest, level(i));
  }
  return (lightest - darkest) / steepest;
}

bool is_in_square(const std::array<Vec2, 4>& square, Vec2 pixel) {
  for (std::size_t i = 0; i < 4; ++i) {
    if (determinant(Mat2{square[(i + 1) % 4] - square[i], pixel - square[i]}) < 0) return false;
  }
  return true;
}

std::ptrdiff_t hidden_corners(const BoardView& view) {
  return std::ranges::count(view.corners, false, &std::optional<Vec2>::has_value);
}

/// Markers give each corner the same number in every view. Infinite if the views share none.
float furthest_shift(const BoardCorners& a, const BoardCorners& b) {
  float furthest = -1;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] && b[i]) furthest = greater(furthest, norm(*a[i] - *b[i]));
  }
  return furthest < 0 ? INFINITY : furthest;
}

}  // namespace

std::vector<std::array<Vec2, 4>> whole_squares(const Chessboard& board, const BoardCorners& corners) {
  std::vector<std::array<Vec2, 4>> squares;
  for (int top = 0, bottom = board.columns; bottom < std::ssize(corners); ++top, ++bottom) {
    if ((top + 1) % board.columns != 0 && corners[top] && corners[top + 1] && corners[bottom + 1] && corners[bottom])
      squares.push_back({*corners[top], *corners[top + 1], *corners[bottom + 1], *corners[bottom]});
  }
  return squares;
}

float measure_blur(const GreyImage& image, const Chessboard& board, const BoardCorners& corners) {
  const std::vector<std::array<Vec2, 4>> squares = whole_squares(board, corners);
  Vec2 total{};
  for (const std::array<Vec2, 4>& square : squares) {
    const Vec2 across = square[1] - square[0];
    const Vec2 down = square[3] - square[0];
    total = total + Vec2{edge_width(image, square[0] + 0.5F * down, 0.35F * across),
                         edge_width(image, square[0] + 0.5F * across, 0.35F * down)};
  }
  return greater(total.x, total.y) / static_cast<float>(squares.size());
}

/// How far the outermost corners are from the other view's, in whatever order: a board turned over tells nothing new.
float ViewCollector::distance(const BoardView& a, const BoardView& b) const {
  if (hidden_corners(a) + hidden_corners(b) > 0) return furthest_shift(a.corners, b.corners) / shoot_.diagonal();
  const int columns = shoot_.board.columns;
  const int count = columns * shoot_.board.rows;
  const std::array<int, 4> outermost{0, columns - 1, count - columns, count - 1};
  float furthest = 0;
  for (const int own : outermost) {
    float nearest = INFINITY;
    for (const int other : outermost) nearest = lesser(nearest, norm(*a.corners[own] - *b.corners[other]));
    furthest = greater(furthest, nearest);
  }
  return furthest / shoot_.diagonal();
}

bool ViewCollector::add(BoardView view) {
  ++offered_;
  const auto from_view = [&](const Place& place) { return distance(place.first, view); };
  const auto nearest = std::ranges::min_element(places_, {}, from_view);
  if (nearest == places_.end() || from_view(*nearest) > kSamePlace) {
    places_.push_back({view, view});
    return true;
  }
  const auto flaws = [](const BoardView& own) { return std::pair(hidden_corners(own), own.blur_px); };
  if (flaws(view) < flaws(nearest->sharpest)) nearest->sharpest = std::move(view);
  return false;
}

std::vector<BoardView> ViewCollector::choose() const {
  if (places_.empty()) return {};
  std::vector<BoardView> left(places_.size());
  std::ranges::transform(places_, left.begin(), &Place::sharpest);
  std::ranges::stable_sort(left, {}, &BoardView::blur_px);
  const float most_blur = kMostBlur * left[left.size() / 2].blur_px;
  std::erase_if(left, [&](const BoardView& view) { return view.blur_px > most_blur; });

  // From the sharpest on, always the one that is furthest from those chosen.
  std::vector<BoardView> chosen;
  std::vector<float> gaps(left.size(), INFINITY);
  while (chosen.size() < std::min(kMostViews, left.size())) {
    const auto next = std::ranges::max_element(gaps) - gaps.begin();
    chosen.push_back(left[next]);
    for (std::size_t i = 0; i < left.size(); ++i) gaps[i] = lesser(gaps[i], distance(left[i], chosen.back()));
    gaps[next] = -1;
  }
  return chosen;
}

BoardCoverage measure_coverage(const Shoot& shoot, const std::vector<BoardView>& views) {
  constexpr int kSamples = BoardCoverage::kCells;
  constexpr int kPerPlace = kSamples * kSamples / 9;
  BoardCoverage coverage;
  std::vector<std::array<Vec2, 4>> squares;
  for (const BoardView& view : views)
    std::ranges::copy(whole_squares(shoot.board, view.corners), std::back_inserter(squares));
  std::array<int, 9> covered{};
  for (int i = 0; i < kSamples * kSamples; ++i) {
    const Vec2 point = (1.0F / kSamples) * (to_vec2(i % kSamples, i / kSamples) + Vec2{0.5F, 0.5F});
    const Vec2 pixel{point.x * static_cast<float>(shoot.width), point.y * static_cast<float>(shoot.height)};
    const auto covers = [&](const std::array<Vec2, 4>& square) { return is_in_square(square, pixel); };
    coverage.cells.at(i) = std::ranges::any_of(squares, covers);
    covered[place_of(point)] += coverage.cells.at(i) ? 1 : 0;
  }
  coverage.share = static_cast<float>(std::reduce(covered.begin(), covered.end())) / (kSamples * kSamples);
  const int bare = std::ranges::min(covered) + kPerPlace / 10;
  for (std::size_t place = 0; place < covered.size(); ++place) {
    if (covered[place] <= bare) coverage.barest.append(coverage.barest.empty() ? "" : ", ").append(kPlaceNames[place]);
  }
  return coverage;
}

}  // namespace orrery::app
