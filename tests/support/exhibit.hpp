// Footage for scenes: two pictures and a marker on a wall, and a walk along a floor.
#pragma once

#include "demo/demo.hpp"
#include "support/models.hpp"

namespace orrery::test {

/// Of the left picture, the right one, and the marker `aruco:4x4_50:7:0.1`.
constexpr std::array<Vec3, 3> kExhibits{{{-0.22F, -0.1F, 0}, {0.22F, -0.1F, 0}, {0, 0.17F, 0}}};

/// Writes left.png and right.png, which are 0.3 m wide, in/1.png ... of the wall, and a tile of each colour as
/// magenta.gltf, green.gltf and blue.gltf.
inline void film_exhibit(const Sandbox& sandbox, int frames) {
  const auto at = [](std::size_t i) { return Rigid{Mat3::identity(), kExhibits.at(i)}; };
  app::Film film = room_with({poster(mosaic(1), at(0)), poster(mosaic(2), at(1)),
                              app::printed_marker(marker_target({"4x4_50", 7, 7}, 0.1F), at(2))});
  sandbox.write("left.png", mosaic(1));
  sandbox.write("right.png", mosaic(2));
  for (int i = 0; i < frames; ++i) {
    sandbox.write("in/" + std::to_string(i + 1) + ".png",
                  photograph(film, small_camera(), facing(0.8F, 1.5F * static_cast<float>(i) - 10, -8)));
  }
  for (const auto& [name, colour] : {std::pair{"magenta.gltf", kMagenta}, {"green.gltf", kGreen}, {"blue.gltf", kBlue}})
    write_model(sandbox, name, tiles_gltf({{{}, 0.05F, colour}}));
}

/// Writes in/1.png ... of a walk that sees no target, and tile.gltf, which is magenta. Returns its poses.
inline std::vector<Rigid> film_floor(const Sandbox& sandbox, int frames = 24) {
  std::vector<Rigid> poses(frames);
  for (int i = 0; i < frames; ++i) poses[i] = {turned(90, -28), {0, 1, 0.025F * static_cast<float>(i)}};
  film_poster(sandbox, small_camera(), poses);
  write_model(sandbox, "tile.gltf", tiles_gltf({{{}, 0.05F, kMagenta}}));
  return poses;
}

/// Where such a walk sees one point of the floor.
inline Vec2 floor_pixel(const Rigid& world_from_camera) {
  return project_anyway(small_camera(), inverse(world_from_camera) * Vec3{1.4F, 2, 0.1F});
}

}  // namespace orrery::test
