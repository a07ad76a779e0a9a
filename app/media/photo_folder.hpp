// The images of a folder, and what is usual among them.
#pragma once

#include "media/photo.hpp"

namespace orrery::app {

/// In natural order. Throws a FileError if there are none, and warns of those in formats that are not read.
std::vector<std::string> list_images(const std::string& folder);

/// Whether they have one size once both are turned as the first is.
bool same_sensor(const PhotoHeader& a, const PhotoHeader& b);
bool same_size(const PhotoHeader& a, const PhotoHeader& b);

/// By a vote. With no majority, the largest wins, and then one that is not turned.
PhotoHeader usual_header(const std::vector<PhotoHeader>& headers);

}  // namespace orrery::app
