#include "ui/world_overlay.hpp"

#include <fmt/format.h>

#include "outputs/staging.hpp"

namespace orrery::app {
namespace {

/// In pieces, since a lens bends it and a part may be behind the camera.
void draw_line(const Camera& camera, const ViewMap& map, Vec3 from, Vec3 to, ImU32 colour, float width) {
  constexpr int kPieces = 40;
  std::optional<Vec2> last;
  for (int i = 0; i <= kPieces; ++i) {
    std::optional<Vec2> pixel = project(camera, from + (static_cast<float>(i) / kPieces) * (to - from));
    if (pixel && norm(*pixel) > 4 * diagonal(camera)) pixel.reset();
    if (last && pixel)
      ImGui::GetWindowDrawList()->AddLine(to_imgui(map.to_window(*last)), to_imgui(map.to_window(*pixel)), colour,
                                          width);
    last = pixel;
  }
}

/// With Blender's axes and colours.
void draw_floor(const Solution& solution, std::size_t frame, const ViewMap& map) {
  constexpr int kReach = 20;  // Squares from the camera.
  const FrameSolution& own = solution.frames[frame];
  if (own.state == TrackingState::kLost || own.map != 0) return;
  const Camera camera = to_camera(solution.camera_of(frame));
  const Rigid scene_from_camera = scene_from_world(solution) * own.world_from_camera;
  const auto line = [&](Vec3 from, Vec3 to, ImU32 colour, float width) {
    draw_line(camera, map, inverse(scene_from_camera) * from, inverse(scene_from_camera) * to, colour, scaled(width));
  };
  const float inverse_depth = solution.frames[solution.frames.size() / 2].inverse_depth;
  const float step = std::pow(10.0F, std::round(std::log10(0.15F / (inverse_depth > 0 ? inverse_depth : 1))));
  const Vec3 eye = (1 / step) * scene_from_camera.translation;
  const Vec3 centre = step * Vec3{std::round(eye.x), 0, std::round(eye.z)};
  for (int i = -kReach; i <= kReach; ++i) {
    const float off = step * static_cast<float>(i);
    const float far = step * kReach;
    line(centre + Vec3{off, 0, -far}, centre + Vec3{off, 0, far}, IM_COL32(255, 255, 255, 110), 1);
    line(centre + Vec3{-far, 0, off}, centre + Vec3{far, 0, off}, IM_COL32(255, 255, 255, 110), 1);
  }
  line({}, {step, 0, 0}, kBadColour, 4);
  line({}, {0, 0, -step}, kGoodColour, 4);
  line({}, {0, step, 0}, kPlainColour, 4);
  const bool metric = solution.scaled || solution.world_target >= 0;
  caption(map.area, corner_of(map.area) + Vec2{scaled(8), scaled(8)},
          metric ? fmt::format("A square is {:g} m wide", step) : "The scale is not known");
}

}  // namespace

void show_world(const Desk& desk, const WorldDraft& draft, const ViewMap& map) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(to_imgui(corner_of(map.area)), to_imgui(corner_of(map.area) + size_of(map.area)));
  if (const std::optional<std::size_t> frame = desk.loop.solved_frame())
    draw_floor(desk.loop.solved()->solution, *frame, map);
  for (const WorldMark& click : draft.clicks) {
    if (click.seconds != desk.loop.time().seconds) continue;
    list.AddCircleFilled(to_imgui(map.to_window(click.pixel)), scaled(6), IM_COL32_BLACK);
    list.AddCircleFilled(to_imgui(map.to_window(click.pixel)), scaled(4), kAccentColour);
  }
  list.PopClipRect();
}

}  // namespace orrery::app
