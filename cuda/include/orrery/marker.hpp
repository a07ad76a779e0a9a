// ArUco markers and AprilTags: black squares that hold their own number.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "orrery/geometry.hpp"
#include "orrery/warp.hpp"

namespace orrery {

/// That are tracked at once, of all sets.
constexpr int kMaxMarkers = 256;

struct MarkerDictionary {
  const char* name;  ///< OpenCV's in small letters, as `4x4_50` and `original`, or an AprilTag family, as `36h11`.
  int count;         ///< Of its ids.
  bool is_apriltag;
};

const std::vector<MarkerDictionary>& marker_dictionaries();
/// Null if there is none of that name.
const MarkerDictionary* find_dictionary(const std::string& name);

/// Markers of one dictionary and one size. It may be a single one.
struct MarkerSet {
  std::string dictionary;
  int first_id = 0, last_id = 0;
};

struct FoundMarker {
  int id;
  std::array<Vec2, 4> corners;  ///< Of its black square, to about a pixel: clockwise from its top left.
};

/// In a grey image in host memory, by OpenCV. With `inverted`, also those that are light on dark.
std::vector<FoundMarker> find_markers(ImageView<const std::uint8_t> grey, const std::string& dictionary,
                                      bool inverted = false);

}  // namespace orrery
