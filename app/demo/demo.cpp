#include "demo/demo.hpp"

#include "assets.hpp"
#include "media/model_file.hpp"
#include "model/pose.hpp"

namespace orrery::app {
namespace {

constexpr double kFrameRate = 30;
constexpr double kPeriod = kDemoFrames / kFrameRate;
constexpr float kDegree = kPi / 180;

/// From 0 at `start` to 1 at `end`, gently at both.
float ease(float t, float start, float end) {
  const float s = clamp((t - start) / (end - start), 0.0F, 1.0F);
  return s * s * (3 - 2 * s);
}

/// A level camera that looks towards the poster's top edge, then turned right, tilted up and rolled.
Mat3 aim(float yaw, float pitch, float roll) {
  return rotation_from_vector({0, 0, yaw}) * rotation_from_vector({kPi / 2 + pitch, 0, 0}) *
         rotation_from_vector({0, 0, roll});
}

class DemoSource final : public Source {
 public:
  explicit DemoSource(bool endless) : film_(demo_room()) {
    info_ = {{camera_.width, camera_.height}, kFrameRate, endless ? 0 : kDemoFrames, false};
    info_.duration = kPeriod;
    info_.endless = endless;
  }

  void seek(double seconds) override { next_ = clamp(std::lround(seconds * kFrameRate), 0L, kDemoFrames - 1L); }

  std::optional<double> read(std::uint8_t* pixels) override {
    if (info_.frames > 0 && next_ == info_.frames) return std::nullopt;
    const double seconds = static_cast<double>(next_++) / kFrameRate;
    film_.photograph(camera_, demo_world_from_camera(seconds),
                     {reinterpret_cast<Rgba*>(pixels), camera_.width, camera_.height});
    return seconds;
  }

 private:
  Camera camera_ = demo_camera();
  Film film_;
  long next_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_demo(bool endless) { return std::make_unique<DemoSource>(endless); }

Camera demo_camera(int width, int height) { return Camera::from_field_of_view(width, height, 72 * kDegree); }

std::vector<Board> demo_room() {
  // Each mesh is one rectangle, whose vertices are top left, top right, bottom left and bottom right.
  render::Model room = parse_model(assets::room_glb(), {});
  const glm::mat4 world_from_room = render::target_from_model(room, {}, 1.0F);
  std::vector<Board> boards;
  for (const std::vector<render::Primitive>& mesh : room.meshes) {
    const auto corner = [&](std::size_t i) {
      const glm::vec4 p = world_from_room * glm::vec4(room.vertices.at(4 * boards.size() + i).position, 1);
      return Vec3{p.x, p.y, p.z};
    };
    render::Texture& texture =
        room.textures.at(room.materials.at(mesh.front().material).textures[layout::kBaseColourTexture].texture);
    boards.push_back({{texture.size.width, texture.size.height, std::move(texture.rgba)},
                      corner(0),
                      corner(1) - corner(0),
                      corner(2) - corner(0)});
  }
  return boards;
}

Rigid demo_world_from_camera(double seconds) {
  const auto t = static_cast<float>(std::fmod(seconds, kPeriod));
  const auto wave = [&](float cycles, float phase) {
    return std::sin(2 * kPi * cycles * t / static_cast<float>(kPeriod) + phase);
  };
  const auto tremor = [&](float phase) {
    return kDegree * (0.5F * wave(7, phase) + 0.22F * wave(19, 2 * phase) + 0.07F * wave(47, 3 * phase));
  };

  // It leans from side to side about the poster, and is back where it began before it turns on the spot.
  const float lean = ease(t, 0, 1.5F) * (1 - ease(t, 5, 6.5F));
  const float around = 13 * kDegree * lean * std::sin(2 * kPi * t / 6.5F);
  const float elevation = (31 - 4 * lean) * kDegree;
  const Vec3 focus{0, 0, -0.075F};
  const Vec3 position = focus - 0.52F * aim(around, -elevation, 0).column(2);

  const float lift = ease(t, 6.5F, 9) * (1 - ease(t, 17.5F, 20));
  return {aim(around + 2 * kPi * ease(t, 7, 20) + tremor(0), -elevation * (1 - lift) + 3 * kDegree * lift + tremor(1),
              tremor(2)),
          position};
}

Board printed_marker(const Target& marker, const Rigid& world_from_marker) {
  const int border = marker.width / 4;
  const int width = marker.width + 2 * border;
  Picture paper{width, width, std::vector<Rgba>(square(static_cast<std::size_t>(width)), pack_rgba(255, 255, 255))};
  for (int i = 0; i < square(marker.width); ++i)
    paper.rgba[(i / marker.width + border) * width + i % marker.width + border] = marker.rgba[i];
  const float size = marker.width_m * static_cast<float>(width) / static_cast<float>(marker.width);
  const Mat3& axes = world_from_marker.rotation;
  return {std::move(paper), world_from_marker * Vec3{-size / 2, -size / 2, 0}, size * axes.column(0),
          size * axes.column(1)};
}

}  // namespace orrery::app
