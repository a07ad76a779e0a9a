// The cells of one marker.
#pragma once

#include <cstdint>
#include <string>

#include "math/vector.hpp"

namespace orrery {

struct MarkerCode {
  static constexpr int kMostSide = 9;

  std::uint64_t bits;  ///< Within the black border, row by row from the lowest bit. One is white.
  int side;            ///< In cells, with that border.
  int correctable;     ///< So many bits may be wrong.

  ORRERY_HD bool is_bit(int x, int y) const { return lesser(x, y) > 0 && greater(x, y) < side - 1; }
  ORRERY_HD bool is_outside(int x, int y) const { return lesser(x, y) < 0 || greater(x, y) >= side; }
  /// The paper about it is white.
  ORRERY_HD bool is_white(int x, int y) const {
    return is_bit(x, y) ? (bits >> ((y - 1) * (side - 2) + x - 1) & 1) != 0 : is_outside(x, y);
  }
};

/// Of a dictionary and an id that exist.
MarkerCode marker_code(const std::string& dictionary, int id);

}  // namespace orrery
