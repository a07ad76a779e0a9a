#include "session/advice.hpp"

#include <fmt/format.h>

#include "camera/calibrations.hpp"

namespace orrery::app {

const char* advice_on_loss(LostReason reason, Footage footage) {
  if (footage == Footage::kBeingFilmed) return describe(reason);
  switch (reason) {
    case LostReason::kNoDetail:
      return "The picture shows too little detail: it is dark, blank or blurred.";
    case LostReason::kNoTarget:
      return "The target is not in view, or it is too small, too blurred or too far covered.";
    case LostReason::kOtherTarget:
      return "The first target that was seen is the world, and only others are in view.";
    case LostReason::kUnknownView:
      return "This view is not recognised: it shares too little with those before it.";
    case LostReason::kNoLink:
      return "The target was never seen against this scene.";
    default:
      return describe(reason);
  }
}

const char* advice_on_parallax(Footage footage) {
  return footage == Footage::kBeingFilmed ? "Turn the camera on the spot, without moving it."
                                          : "A panorama needs footage from a camera that turns on the spot.";
}

std::optional<std::string> advice_on_lens_shift(const Calibration& camera) {
  const Vec2 shift = lens_shift(to_camera(camera));
  if (!(norm(shift) > 0.02F * camera.fx)) return std::nullopt;
  return fmt::format("move a render by {:.0f},{:.0f} px to fit the footage", shift.x, shift.y);
}

}  // namespace orrery::app
