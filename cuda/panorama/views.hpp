// The views of a panorama, and what makes their light agree.
#pragma once

#include "panorama/layout.hpp"
#include "panorama/shrink.hpp"

namespace orrery {

struct View {
  Camera camera;
  Mat3 scene_from_camera, camera_from_scene;  ///< As a PlacedCamera's.
  float scale;                                ///< Likewise.
  Shrinking shrinking;
  const Texel* texels;
  std::ptrdiff_t first_texel;  ///< In arrays that hold something for each texel of all views.
  Vec3 log_gain{};             ///< Undoes its exposure and white balance.
  float sharpness = 0;         ///< Its `log_detail`, less that of other views of the same things.
  bool shown = true;           ///< It owns some of the panorama, or stands in where that is clipped.

  ORRERY_HD Image<const Texel> thumbnail() const { return {texels, shrinking.width, shrinking.height}; }

  /// Its part of an array for all views.
  template <class T>
  ORRERY_HD Image<T> part_of(T* all) const {
    return {all + first_texel, shrinking.width, shrinking.height};
  }

  /// One in the frame's corners.
  ORRERY_HD float radius2(Vec2 texel) const {
    const Vec2 half = 0.5F * to_vec2(camera.width, camera.height);
    return squared_norm(shrinking.to_frame(texel) - Vec2{camera.cx, camera.cy}) / squared_norm(half);
  }

  ORRERY_HD Vec3 ray_in_scene(Vec2 texel) const {
    return scene_from_camera * to_ray(camera.from_pixel(shrinking.to_frame(texel)));
  }

  /// Where the thumbnail shows a ray of the scene, if it does.
  ORRERY_HD std::optional<Vec2> find(Vec3 ray) const {
    const std::optional<Vec2> pixel = project(camera, camera_from_scene * ray);
    if (!pixel || !camera.shows(*pixel)) return std::nullopt;
    return shrinking.from_frame(*pixel);
  }
};

/// The thumbnails of some views, in the memory of the host or of a device.
struct ViewSet {
  View* views;
  int count;
  Vec3 vignetting2{}, vignetting4{};  ///< The log gain that undoes it, by `radius2` and by its square.
  Response response{};
  float white = 1;  ///< The evened light that the panorama shows as white.

  ORRERY_HD Vec3 log_gain(int view, Vec2 texel) const {
    const float r2 = views[view].radius2(texel);
    return views[view].log_gain + r2 * (vignetting2 + r2 * vignetting4);
  }

  /// The logarithm of a texel's light, evened out.
  ORRERY_HD Vec3 evened(int view, Vec2 place, const Texel& texel) const {
    return response.of(texel.log_light) + log_gain(view, place);
  }
};

}  // namespace orrery
