// Markers, as the command line names them.
#pragma once

#include <string>

#include "orrery/target.hpp"

namespace orrery::app {

struct NamedMarkers {
  MarkerSet set;
  float side_m;
};

/// Whether it is "aruco:..." or "apriltag:...", and no file's name.
bool names_markers(const std::string& text);

/// From "aruco:4x4_50:7:0.05", where the id may also be `all` or a range such as 0-9. Throws a UsageError that starts
/// with `shown_as`.
NamedMarkers parse_markers(const std::string& text, const std::string& shown_as);
std::string format_markers(const NamedMarkers& markers);

}  // namespace orrery::app
