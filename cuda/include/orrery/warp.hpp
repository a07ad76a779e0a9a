// Warping a camera's image onto a panorama.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "orrery/calibration.hpp"
#include "orrery/context.hpp"
#include "orrery/geometry.hpp"

namespace orrery {

/// A panorama's pixel (u, v) is at a = u / scale, b = v / scale, and looks along the ray given here.
enum class Projection {
  kSphere,    ///< (sin b sin a, -cos b, sin b cos a)
  kCylinder,  ///< (sin a, b, cos a)
  kPlane,     ///< (a, b, 1) - translation
};

struct WarpSurface {
  Projection projection = Projection::kSphere;
  float scale = 0;     ///< Pixels per unit of a and b. The camera's focal length keeps its resolution.
  Vec3 translation{};  ///< Of a plane only.
};

/// The pixels (left + column, top + row).
struct PixelRect {
  int left, top, width, height;
};

/// Rows of pixels whose channels are interleaved.
template <class T>
struct ImageView {
  T* data = nullptr;
  int width = 0, height = 0, channels = 1;
  std::size_t row_bytes = 0;  ///< From one row to the next. Zero if there is no gap between them.

  /// A view that may write serves as one that only reads.
  template <class Constant>
  requires(std::is_same_v<Constant, const T>) operator ImageView<Constant>() const {
    return {data, width, height, channels, row_bytes};
  }
};

constexpr std::int64_t kMaxWarpPixels = 1 << 28;

/// The pixels that the camera's image covers. A view across the seam at 180 degrees stays in one piece and reaches past
/// a = pi or -pi; one that shows a pole takes a whole turn.
///
/// Nothing if they have no bound, as on a plane whose horizon is in view or a cylinder whose axis is, or if they are
/// more than `kMaxWarpPixels`.
std::optional<PixelRect> warp_bounds(const Calibration& calibration, const Mat3& panorama_from_camera,
                                     const WarpSurface& surface);

/// For the panorama's pixel `top_left` + (column, row), writes the camera's pixel that shows it, through the lens.
/// Where the ray has no pixel, as behind the camera, both maps get -1.
void build_warp_maps(Context& context, const Calibration& calibration, const Mat3& panorama_from_camera,
                     const WarpSurface& surface, Vec2 top_left, ImageView<float> map_x, ImageView<float> map_y);

/// Samples `source`, of 1 to 4 channels, bilinearly. Zero where the maps point outside its pixels' squares. `warped`
/// has the maps' size and the source's channels.
void remap(Context& context, ImageView<const std::uint8_t> source, ImageView<const float> map_x,
           ImageView<const float> map_y, ImageView<std::uint8_t> warped);

}  // namespace orrery
