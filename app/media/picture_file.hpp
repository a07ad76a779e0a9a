// An image or a video, as a model to draw.
#pragma once

#include "model/model.hpp"

namespace orrery::app {

/// Of a video, it holds the first frame. Throws a FileError.
render::Model read_picture_model(const std::string& path);

}  // namespace orrery::app
