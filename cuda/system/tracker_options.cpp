#include "orrery/tracker_options.hpp"

#include "camera/calibrations.hpp"
#include "library/arguments.hpp"

namespace orrery {

CameraPrior CameraPrior::unknown(int width, int height) {
  constexpr float kFieldOfView = 65 * kPi / 180;
  constexpr float kDeviation = 0.3F;
  const float share = static_cast<float>(width) / static_cast<float>(std::max(width, height));
  const Camera guess = Camera::from_field_of_view(width, height, 2 * std::atan(share * std::tan(kFieldOfView / 2)));
  return {to_calibration(guess), kDeviation, true};
}

void TrackerOptions::validate() const {
  const Arguments arguments("TrackerOptions");
  const auto within = [](auto value, auto first, auto last) { return value >= first && value <= last; };
  arguments.require(
      within(format.width, kMinImageSide, kMaxImageSide) && within(format.height, kMinImageSide, kMaxImageSide),
      "each side of the format must be from 64 to 8192 pixels");
  arguments.require(within(format.layout, PixelLayout::kNv12, PixelLayout::kRgba), "the format's layout is unknown");
  arguments.require(format.layout == PixelLayout::kRgba || format.width % 2 == 0, "NV12 and YUYV need an even width");
  arguments.require(format.layout != PixelLayout::kNv12 || format.height % 2 == 0, "NV12 needs an even height");
  arguments.require(format.luma_red > 0 && format.luma_blue > 0 && format.luma_red + format.luma_blue < 0.9F,
                    "the format's luma_red and luma_blue must be positive, and leave a share for green");
  arguments.require(within(mode, TrackingMode::kSlam, TrackingMode::kTargets), "the mode is unknown");
  arguments.require(within(backend, BackendKind::kAuto, BackendKind::kCpu), "the back end is unknown");
  arguments.threshold(max_error_px);
  arguments.require(mask.empty() || mask.size() == static_cast<std::size_t>(format.width) * format.height,
                    "the mask must have a byte for each pixel of the format");
  arguments.require(!saved_map || mode == TrackingMode::kSlam, "a saved map needs the mode kSlam");
  if (saved_map) saved_map->validate();
  if (!camera) return;
  const Lens lens = arguments.camera(camera->calibration).lens;
  arguments.require(camera->calibration.width == format.width && camera->calibration.height == format.height,
                    "the calibration is for frames of another size");
  arguments.require(camera->focal_deviation == 0 || within(camera->focal_deviation, 1e-4F, 10.0F),
                    "focal_deviation must be zero, or from 0.0001 to 10");
  Lens others = lens;
  others.k1 = others.k2 = 0;
  arguments.require(!others.distorts() || (!camera->estimate_distortion && camera->focal_deviation == 0),
                    "the focal length and the distortion can be estimated only for a lens with no terms but k1 and k2");
}

}  // namespace orrery
