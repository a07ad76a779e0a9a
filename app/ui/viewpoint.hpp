// The controls that lie on the panorama's view.
#pragma once

#include "frame/pipeline.hpp"
#include "options.hpp"

namespace orrery::app {

/// Dragging in `area` pans or looks around, the wheel zooms, and a double click undoes both. Returns whether the
/// viewpoint changed.
bool show_viewpoint(const render::Rect& area, const FrameResult& result, Viewpoint& viewpoint);

}  // namespace orrery::app
