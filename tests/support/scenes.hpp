// Scenes whose truth is known.
#pragma once

#include "demo/film.hpp"
#include "demo/mosaic.hpp"
#include "support/geometry.hpp"

namespace orrery::test {

constexpr float kPosterWidth = 0.3F;
constexpr float kPosterHeight = 0.225F;

inline Camera small_camera() { return Camera::from_field_of_view(640, 360, 70 * kDegree); }

/// It sees 176 degrees across, and more than 180 in its corners.
inline Camera fisheye_camera() {
  return {640, 360, 220, 221, 324, 177, 0, Lens::of(FisheyeLens{-0.03F, 0.004F, -0.001F, 0.0002F})};
}

using app::mosaic;

/// 0.3 m wide, with the target's axes.
app::Board poster(app::Picture picture, const Rigid& world_from_target = {Mat3::identity(), {}});

/// The six faces of a cube around the origin.
std::vector<app::Board> cube_room(float half_side);

/// In a cube room of 4 m.
app::Film room_with(std::vector<app::Board> things);

/// A square of one colour that faces the origin.
app::Board patch(Rgba colour, Vec3 centre, float side);

/// Through the camera's lens.
app::Picture photograph(app::Film& film, const Camera& camera, const Rigid& world_from_camera);

struct Blob {
  int area = 0;
  Vec2 centre{};
};

/// The pixels within 40 of `colour` in each channel.
Blob find_colour(const app::PictureView& picture, Rgba colour);

inline Rgba colour_at(const app::Picture& picture, Vec2 pixel) {
  return picture.rgba.at(round_to_int(pixel.y) * picture.width + round_to_int(pixel.x));
}

inline const Rgba kMagenta = pack_rgba(255, 0, 255);
inline const Rgba kGreen = pack_rgba(0, 255, 0);
inline const Rgba kBlue = pack_rgba(0, 0, 255);

}  // namespace orrery::test
