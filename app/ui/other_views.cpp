// The controls that lie on the panorama and on the view from outside.
#include <fmt/format.h>

#include "ui/parts.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

constexpr float kMostViewZoom = 16;
constexpr float kLeastLookZoom = 0.6F;
constexpr float kZoomPerNotch = 1.25F;

/// `pointer` is from the view's centre, and like `drag` in its heights. What is under the pointer stays there.
void steer(Viewpoint& viewpoint, Vec2 pointer, Vec2 drag, float notches, float aspect) {
  const float before = viewpoint.zoom;
  viewpoint.zoom =
      clamp(before * std::pow(kZoomPerNotch, notches), viewpoint.look_around ? kLeastLookZoom : 1, kMostViewZoom);
  if (viewpoint.look_around) {
    const Vec2 gaze = viewpoint.gaze - (1 / viewpoint.look_focal()) * drag;
    viewpoint.gaze = {wrap_angle(gaze.x), clamp(gaze.y, -kPi / 2, kPi / 2)};
    return;
  }
  const Vec2 pan = viewpoint.pan + (1 / before) * pointer - (1 / viewpoint.zoom) * (pointer + drag);
  const float reach = 0.5F * (1 - 1 / viewpoint.zoom);
  viewpoint.pan = {clamp(pan.x, -aspect * reach, aspect * reach), clamp(pan.y, -reach, reach)};
}

/// What the pointer does on a view.
struct Gesture {
  Vec2 drag;  ///< In the view's heights.
  float notches;
  bool undo;

  /// Over the rest of `area`, from the cursor down.
  static Gesture on(const char* name, const render::Rect& area) {
    const Vec2 rest = corner_of(area) + size_of(area) - from_imgui(ImGui::GetCursorScreenPos());
    ImGui::InvisibleButton(name, {greater(rest.x, 1.0F), greater(rest.y, 1.0F)});
    const ImGuiIO& io = ImGui::GetIO();
    const bool dragged = (ImGui::IsItemActive() || ImGui::IsItemDeactivated()) && !ImGui::IsItemActivated();
    return {(dragged ? 1 / size_of(area).y : 0) * from_imgui(io.MouseDelta), ImGui::IsItemHovered() ? io.MouseWheel : 0,
            ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)};
  }
};

Vec2 caption_corner(const render::Rect& area) { return corner_of(area) + Vec2{scaled(4), scaled(4)}; }

/// Returns whether the way of looking changed.
bool show_panorama_bar(const render::Rect& area, const FrameLoop& loop, Viewpoint& viewpoint) {
  const std::string facts =
      fmt::format("{:.0f}°{}, {:.0f}% of the sphere", loop.shown().coverage.degrees,
                  loop.result().panorama.closed ? ", closed" : "", 100 * loop.shown().coverage.share);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {scaled(2), scaled(1)});
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.ChannelsSplit(2);  // The backing goes under the controls, but needs their size.
  list.ChannelsSetCurrent(1);
  ImGui::SetCursorScreenPos(to_imgui(caption_corner(area)));
  bool changed = ImGui::Checkbox("Look around", &viewpoint.look_around);
  ImGui::SameLine();
  changed |= ImGui::Checkbox("Coverage", &viewpoint.whole);
  ImGui::SameLine();
  ImGui::TextDisabled("%s", facts.c_str());
  list.ChannelsSetCurrent(0);
  list.AddRectFilled(to_imgui(corner_of(area)),
                     to_imgui(from_imgui(ImGui::GetItemRectMax()) + Vec2{scaled(6), scaled(5)}),
                     ImGui::GetColorU32(ImGuiCol_WindowBg, 0.75F));
  list.ChannelsMerge();
  ImGui::PopStyleVar();
  return changed;
}

void show_mosaic(Ui& ui, const render::Rect& area) {
  const MosaicPreview& mosaic = ui.desk.mosaic_preview;
  const Preview& preview = mosaic.preview();
  if (!ui.desk.photo_draft) show_preview(ui, preview, size_of(area));
  std::string text = "The mosaic starts with the first view that has detail";
  if (preview.picture) text = fmt::format("About {}x{} pixels", preview.full_size.width, preview.full_size.height);
  if (mosaic.left_out() > 0)
    text += fmt::format("; {} views are not joined: return to a part that is shown", mosaic.left_out());
  if (ui.desk.loop.mosaic()->full()) text += "; it is full";
  caption(area, caption_corner(area), text);
}

}  // namespace

void show_panorama_view(Ui& ui, const render::Rect& area) {
  FrameLoop& loop = ui.desk.loop;
  if (loop.mosaic()) return show_mosaic(ui, area);
  if (loop.result().panorama.keyframes == 0) {
    return caption(area, caption_corner(area),
                   loop.setup().track == TrackMode::kTarget
                       ? "--track target builds no panorama"
                       : "The panorama starts with the first view that has detail");
  }
  Viewpoint& viewpoint = loop.settings.viewpoint;
  const bool changed = show_panorama_bar(area, loop, viewpoint);
  const Gesture gesture = Gesture::on("panorama", area);
  const Vec2 size = size_of(area);
  if (changed || gesture.undo) {
    viewpoint = {viewpoint.whole, viewpoint.look_around};
  } else if (gesture.notches != 0 || squared_norm(gesture.drag) > 0) {
    const Vec2 pointer = from_imgui(ImGui::GetIO().MousePos) - corner_of(area) - 0.5F * size;
    steer(viewpoint, (1 / size.y) * pointer, gesture.drag, gesture.notches, size.x / size.y);
  }
}

void show_outside_view(Ui& ui, const render::Rect& area) {
  constexpr float kMostPitch = 1.1F;
  if (area.size.empty()) return;
  ImGui::SetCursorScreenPos(to_imgui(corner_of(area)));
  const Gesture gesture = Gesture::on("outside", area);
  Orbit& orbit = ui.desk.loop.settings.orbit;
  orbit = {{wrap_angle(orbit.turn.x + kPi * gesture.drag.x),
            clamp(orbit.turn.y + kPi * gesture.drag.y, -kMostPitch, kMostPitch)},
           clamp(orbit.zoom * std::pow(kZoomPerNotch, gesture.notches), 1 / kMostViewZoom, kMostViewZoom)};
  if (gesture.undo) orbit = {};
  const float deviations = ui.desk.loop.shown().trail_deviations;
  std::string text = "The trail starts with a target, or a move";
  if (deviations > 0) text = fmt::format("Camera; ellipsoids of {:.0f} standard deviations", deviations);
  if (ui.desk.loop.solved_frame()) text = "The solved clip: its points, and the camera's path in green";
  caption(area, caption_corner(area), text);
}

}  // namespace orrery::app
