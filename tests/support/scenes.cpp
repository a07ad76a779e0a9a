#include "support/scenes.hpp"

namespace orrery::test {
namespace {

app::Picture blank(int width, int height, Rgba colour) {
  return {width, height, std::vector<Rgba>(ColourImage{nullptr, width, height}.size(), colour)};
}

ColourImage image_of(app::Picture& picture) { return {picture.rgba.data(), picture.width, picture.height}; }

app::Board board(app::Picture picture, const Rigid& world_from_board, float width, float height) {
  return {std::move(picture), world_from_board * Vec3{-width / 2, -height / 2, 0},
          width * world_from_board.rotation.column(0), height * world_from_board.rotation.column(1)};
}

/// No one pinhole sees as much, so it looks through the faces of a cube. What is beyond the lens's reach is black.
void photograph_through_fisheye(app::Film& film, const Camera& camera, const Rigid& world_from_camera,
                                const ColourImage& image) {
  const int side = round_to_int(2.1F * camera.fx);
  const Camera ideal = Camera::from_field_of_view(side, side, 92 * kDegree);
  app::Picture face = blank(side, side, 0);
  for (const Mat3& camera_from_face : {turned(90), turned(-90), turned(0, 90), turned(0, -90), turned(0)}) {
    film.photograph(ideal, world_from_camera * Rigid{camera_from_face, {}}, image_of(face));
    for (int i = 0; i < camera.width * camera.height; ++i) {
      const Vec2 pixel = to_vec2(i % camera.width, i / camera.width);
      const Vec2 point = camera.from_pixel(pixel);
      const std::optional<Vec2> seen = project(ideal, to_ray(point) * camera_from_face);
      if (seen && ideal.shows(*seen) && norm(camera.to_pixel(point) - pixel) < 0.1F)
        image.pixels[i] = sample(image_of(face), *seen);
    }
  }
}

}  // namespace

app::Board poster(app::Picture picture, const Rigid& world_from_target) {
  return board(std::move(picture), world_from_target, kPosterWidth, kPosterHeight);
}

std::vector<app::Board> cube_room(float half_side) {
  std::vector<app::Board> boards;
  for (const Mat3& rotation : {turned(0), turned(90), turned(180), turned(270), turned(0, 90), turned(0, -90)}) {
    boards.push_back(board(mosaic(100 + static_cast<int>(boards.size()), 900, 900),
                           {rotation, half_side * rotation.column(2)}, 2 * half_side, 2 * half_side));
  }
  return boards;
}

app::Film room_with(std::vector<app::Board> things) {
  std::vector<app::Board> boards = cube_room(2);
  boards.insert(boards.end(), things.begin(), things.end());
  return app::Film(std::move(boards));
}

app::Board patch(Rgba colour, Vec3 centre, float side) {
  const Mat3 axes = frame_from(centre, Vec3{centre.z, 0, -centre.x});
  return board(blank(2, 2, colour), {transpose(Mat3{axes.y, axes.z, axes.x}), centre}, side, side);
}

app::Picture photograph(app::Film& film, const Camera& camera, const Rigid& world_from_camera) {
  app::Picture picture = blank(camera.width, camera.height, 0);
  if (!camera.lens.distorts()) {
    film.photograph(camera, world_from_camera, image_of(picture));
    return picture;
  }
  if (camera.lens.is_fisheye) {
    photograph_through_fisheye(film, camera, world_from_camera, image_of(picture));
    return picture;
  }
  const Vec2 middle = to_vec2(camera.width, camera.height);
  const Camera ideal{2 * camera.width, 2 * camera.height, camera.fx, camera.fy, middle.x, middle.y, 0, {}};
  app::Picture wide = blank(ideal.width, ideal.height, 0);
  film.photograph(ideal, world_from_camera, image_of(wide));
  for (int y = 0; y < camera.height; ++y) {
    for (int x = 0; x < camera.width; ++x)
      image_of(picture)(x, y) = sample(image_of(wide), ideal.to_pixel(camera.from_pixel(to_vec2(x, y))));
  }
  return picture;
}

Blob find_colour(const app::PictureView& picture, Rgba colour) {
  Blob blob;
  for (int i = 0; i < picture.width * picture.height; ++i) {
    const auto near = [&](int k) { return std::abs(channel(picture.rgba[i], k) - channel(colour, k)) <= 40; };
    if (!near(0) || !near(1) || !near(2)) continue;
    ++blob.area;
    blob.centre = blob.centre +
                  (1 / static_cast<float>(blob.area)) * (to_vec2(i % picture.width, i / picture.width) - blob.centre);
  }
  return blob;
}

}  // namespace orrery::test
