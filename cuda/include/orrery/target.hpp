// Flat things of a known look and size, whose poses the tracker measures.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "orrery/geometry.hpp"
#include "orrery/marker.hpp"
#include "orrery/warp.hpp"

namespace orrery {

constexpr int kMaxTargets = 16;     ///< Pictures and chessboards.
constexpr int kMaxMarkerSets = 16;  ///< Besides those. Each is one target.
constexpr int kMaxAllTargets = kMaxTargets + kMaxMarkerSets;

struct Chessboard {
  static constexpr int kMinCorners = 3;  ///< Along a side: OpenCV finds no smaller board.
  static constexpr int kMaxCorners = 50;

  int columns = 0, rows = 0;  ///< Of inner corners.
  float square_m = 0;
};

/// Its origin is at its centre, with x to the right in its picture, y down, and z into it.
struct Target {
  std::string name;  ///< For messages.
  int width = 0, height = 0;
  std::vector<std::uint32_t> rgba;  ///< Row by row, with red in the lowest byte. Alpha is ignored.
  float width_m = 0.2F;
  /// Set by `chessboard_target`. Such a target is detected by its corners, and not by its features.
  std::optional<Chessboard> chessboard;
  /// Set by `marker_target`. Each of them is tracked, and the target is the *lead marker*: the lowest id in the first
  /// frame that shows any.
  std::optional<MarkerSet> markers;

  float height_m() const { return width_m * static_cast<float>(height) / static_cast<float>(width); }
};

/// The squares alone, with the top left one black, each `square_px` wide. Zero chooses a size that tracks well.
Target chessboard_target(const Chessboard& board, int square_px = 0);

/// With the black square of the first as its picture, in which a cell is `cell_px` wide. Zero chooses a usual size.
Target marker_target(const MarkerSet& markers, float side_m, int cell_px = 0);

/// The inner corners in the board's own frame, row by row.
std::vector<Vec3> chessboard_points(const Chessboard& board);

enum class ChessboardSearch {
  kQuick,     ///< For every frame of a video.
  kThorough,  ///< Also finds small and unevenly lit boards, but may take a second.
};

/// The pixels of `chessboard_points` in a grey image in host memory, or none unless the whole board is there. Where the
/// colours allow several orders, it is the one nearest to upright.
std::vector<Vec2> find_chessboard(ImageView<const std::uint8_t> grey, const Chessboard& board,
                                  ChessboardSearch search = ChessboardSearch::kQuick);

/// What the tracker finds in a picture.
struct TargetDetail {
  /// Above this `repeated`, a picture is reported only while it cannot have slipped by its period.
  static constexpr float kMostRepeated = 0.7F;

  int corners = 0;     ///< At one size, and with enough contrast to outlast a print and a camera.
  float spread = 0;    ///< The share of the picture that has such corners.
  float crowding = 0;  ///< Corners in each part that has any.
  Vec2 centre{};       ///< Of those parts, from 0 to 1 over the picture.
  float repeated = 0;  ///< The share of the corners that matching would confuse with another place.
};

/// Nothing if the tracker would refuse the picture for its lack of detail.
std::optional<TargetDetail> measure_detail(const Target& target);

}  // namespace orrery
