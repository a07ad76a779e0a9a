#include "calibrate/charuco.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <map>

namespace orrery::app {
namespace {

constexpr std::size_t kFewestSquares = 4;  // With all their corners, in one view.
constexpr float kLeastAgreement = 0.8F;    // Of the markers that a layout makes neighbours.

/// By their ids. The corners go clockwise from the top left.
using MarkerQuads = std::map<int, std::array<Vec2, 4>>;

/// A corner of the board lies midway between the nearest corners of two markers, whatever their size.
struct MarkerGap {
  int corner;
  Vec2 from, to;
};

/// Whether the other marker is the next along the diagonal through this one's corner.
bool meets(const std::array<Vec2, 4>& marker, int corner, Vec2 other) {
  const Vec2 diagonal = marker.at(corner) - marker.at((corner + 2) % 4);
  const Vec2 gap = other - marker.at(corner);
  const float along = dot(gap, diagonal) / dot(diagonal, diagonal);
  return along > 0 && along < 1.25F && norm(gap - along * diagonal) < 0.2F * norm(diagonal);
}

/// Markers count row by row, over the squares whose x + y has this parity. If the board is `turned`, their rows are its
/// columns. None if the markers do not lie so.
std::vector<MarkerGap> gaps_in_layout(const MarkerQuads& markers, const Chessboard& board, bool turned, int parity) {
  const int across = turned ? board.rows : board.columns;
  const int down = turned ? board.columns : board.rows;
  const auto marker_at = [&](int x, int y) { return markers.find((y * (across + 1) + x) / 2); };
  std::vector<MarkerGap> gaps;
  float pairs = 0;
  for (int y = 0; y < down; ++y) {
    for (int x = 0; x < across; ++x) {
      const bool falls = (x + y) % 2 == parity;  // The markers are at the top left and the bottom right.
      const auto upper = marker_at(falls ? x : x + 1, y);
      const auto lower = marker_at(falls ? x + 1 : x, y + 1);
      if (upper == markers.end() || lower == markers.end()) continue;
      ++pairs;
      const int corner = falls ? 2 : 3;
      const Vec2 other = lower->second.at(corner - 2);
      if (meets(upper->second, corner, other))
        gaps.push_back({turned ? (across - 1 - x) * down + y : y * across + x, upper->second.at(corner), other});
    }
  }
  return static_cast<float>(gaps.size()) >= kLeastAgreement * pairs ? gaps : std::vector<MarkerGap>();
}

/// In a window that ends short of the markers. Nothing if it strays, as where a finger hides the corner.
std::optional<Vec2> refine_in_gap(const cv::Mat& image, const MarkerGap& gap) {
  const Vec2 middle = 0.5F * (gap.from + gap.to);
  const Vec2 half = 0.5F * (gap.to - gap.from);
  const int reach = greater(floor_to_int(0.8F * greater(std::abs(half.x), std::abs(half.y))), 2);
  std::vector<cv::Point2f> corner{{middle.x, middle.y}};
  cv::cornerSubPix(image, corner, {reach, reach}, {-1, -1},
                   {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 30, 0.005});
  // OpenCV gives the start back if the corner leaves the window.
  const Vec2 found{corner[0].x, corner[0].y};
  const float moved = norm(found - middle);
  return moved > 0 && moved < 1 + 0.2F * norm(half) ? std::optional(found) : std::nullopt;
}

}  // namespace

BoardCorners find_charuco(const GreyImage& image, const Chessboard& board, const std::string& dictionary) {
  const cv::Mat pixels(image.height, image.width, CV_8U, const_cast<std::uint8_t*>(image.pixels));
  // Boards come from OpenCV, which draws AprilTags upside down.
  const int turn = find_dictionary(dictionary)->is_apriltag ? 2 : 0;
  MarkerQuads markers;
  for (const FoundMarker& own : find_markers({image.pixels, image.width, image.height}, dictionary, true))
    std::ranges::rotate_copy(own.corners, own.corners.begin() + turn, markers[own.id].begin());
  std::vector<MarkerGap> best;
  for (const bool turned : {false, true}) {
    for (const int parity : {1, 0}) {
      std::vector<MarkerGap> gaps = gaps_in_layout(markers, board, turned, parity);
      if (gaps.size() > best.size()) best = std::move(gaps);
    }
  }
  BoardCorners corners(static_cast<std::size_t>(board.columns) * board.rows);
  for (const MarkerGap& gap : best) corners.at(gap.corner) = refine_in_gap(pixels, gap);
  return whole_squares(board, corners).size() >= kFewestSquares ? corners : BoardCorners();
}

}  // namespace orrery::app
