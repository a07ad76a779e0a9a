// A blank surface has no points of its own, but its outline moves from view to view. Each part of that is either the
// surface's own rim or something in front of it, so none lies behind it.
#pragma once

#include "anchors/surface.hpp"
#include "anchors/thumbnail.hpp"

namespace orrery {

struct PosedThumbnail {
  BundleView view;  ///< Its world is the camera of the evidence.
  const GreyThumbnail* picture;
};

struct Outline {
  std::vector<SurfacePoint> points;  ///< Those whose depth the pictures tell.
  bool tells_surface = false;
};

/// Of the blank area about the chosen pixel. Nothing if there is detail there.
std::optional<Outline> measure_outline(SurfaceEvidence evidence, std::span<const PosedThumbnail> pictures);

}  // namespace orrery
