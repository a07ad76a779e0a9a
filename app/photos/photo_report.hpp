// What a user is told of a solved set.
#pragma once

#include "photos/photo_files.hpp"

namespace orrery::app {

/// The groups of more than one photo.
std::size_t count_panoramas(const std::vector<PhotoGroup>& groups);
/// Throws a FileError with that name if there are several photos, and no two of them match.
void require_panorama(const std::string& name, const std::vector<PhotoGroup>& groups);
/// As in "3 photos (a.jpg, b.jpg, c.jpg)".
std::string name_photos(const PhotoFiles& files, const PhotoGroup& group);

/// For each file: why it is in none of the first `wanted` groups, or else null.
std::vector<const char*> reasons_left_out(const PhotoFiles& files, const std::vector<PhotoGroup>& groups,
                                          std::size_t wanted);
/// Empty if its views fit well, and tell the shape of what they show.
std::string doubt_of(const PhotoGroup& group, CameraMotion motion, bool given_camera = false);
/// Names the photos that are left out, and any further panoramas.
void warn_of_groups(const PhotoFiles& files, const std::vector<PhotoGroup>& groups, std::size_t wanted);
/// Solves the set for a single panorama, with that check and those warnings.
PhotoGroup solve_for_panorama(const std::string& name, PhotoFiles& files);
/// Of a full turn, at a focal length that was given.
void warn_of_gap(float turn_gap);

}  // namespace orrery::app
