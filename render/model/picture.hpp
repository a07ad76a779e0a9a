#pragma once

#include "model/model.hpp"

namespace orrery::render {

/// An unlit rectangle that is one unit wide, and lies about the origin with its face towards +Y and its top towards -Z.
/// `pixel_aspect` is a pixel's width over its height.
Model picture_model(Texture picture, float pixel_aspect);

}  // namespace orrery::render
