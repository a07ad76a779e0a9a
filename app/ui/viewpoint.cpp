#include "ui/viewpoint.hpp"

#include <imgui.h>

namespace orrery::app {
namespace {

constexpr float kMostZoom = 16;
constexpr float kLeastLookZoom = 0.6F;
constexpr float kZoomPerNotch = 1.25F;

/// `pointer` is from the view's centre, and like `drag` in its heights. What is under the pointer stays there.
void steer(Viewpoint& viewpoint, Vec2 pointer, Vec2 drag, float notches, float aspect) {
  const float before = viewpoint.zoom;
  viewpoint.zoom =
      clamp(before * std::pow(kZoomPerNotch, notches), viewpoint.look_around ? kLeastLookZoom : 1, kMostZoom);
  if (viewpoint.look_around) {
    const Vec2 gaze = viewpoint.gaze - (1 / viewpoint.look_focal()) * drag;
    viewpoint.gaze = {wrap_angle(gaze.x), clamp(gaze.y, -kPi / 2, kPi / 2)};
    return;
  }
  const Vec2 pan = viewpoint.pan + (1 / before) * pointer - (1 / viewpoint.zoom) * (pointer + drag);
  const float reach = 0.5F * (1 - 1 / viewpoint.zoom);
  viewpoint.pan = {clamp(pan.x, -aspect * reach, aspect * reach), clamp(pan.y, -reach, reach)};
}

}  // namespace

bool show_viewpoint(const render::Rect& area, const FrameResult& result, Viewpoint& viewpoint) {
  if (area.size.empty()) return false;
  const Vec2 corner = to_vec2(area.left, area.top);
  const Vec2 size = to_vec2(area.size.width, area.size.height);
  ImGui::SetNextWindowPos({corner.x, corner.y});
  ImGui::SetNextWindowSize({size.x, size.y});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {4, 4});
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {2, 1});
  ImGui::Begin("Panorama", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                   ImGuiWindowFlags_NoScrollWithMouse);
  // The bar's backing is drawn first, and so at the width that its controls had in the last frame.
  float& bar_width = *ImGui::GetStateStorage()->GetFloatRef(ImGui::GetID("bar"));
  ImGui::GetWindowDrawList()->AddRectFilled({corner.x, corner.y},
                                            {corner.x + bar_width, corner.y + ImGui::GetFrameHeight() + 8},
                                            ImGui::GetColorU32(ImGuiCol_WindowBg, 0.75F), 4);
  bool changed = ImGui::Checkbox("Look around", &viewpoint.look_around);
  ImGui::SameLine();
  changed |= ImGui::Checkbox("Coverage", &viewpoint.whole);
  ImGui::SameLine();
  ImGui::TextDisabled("%.0f\u00B0%s, %.0f%% of the sphere", static_cast<double>(result.coverage.degrees),
                      result.tracker.scene.closed ? ", closed" : "", static_cast<double>(100 * result.coverage.share));
  bar_width = ImGui::GetItemRectMax().x - corner.x + 6;

  const ImVec2 rest = ImGui::GetContentRegionAvail();
  ImGui::InvisibleButton("view", {greater(rest.x, 1.0F), greater(rest.y, 1.0F)});
  const ImGuiIO& io = ImGui::GetIO();
  const bool dragged = ImGui::IsItemActive() && !ImGui::IsItemActivated();
  const Vec2 drag = dragged ? Vec2{io.MouseDelta.x, io.MouseDelta.y} : Vec2{};
  const float notches = ImGui::IsItemHovered() ? io.MouseWheel : 0;
  if (changed || (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left))) {
    viewpoint = {viewpoint.whole, viewpoint.look_around};
    changed = true;
  } else if (notches != 0 || squared_norm(drag) > 0) {
    const Vec2 pointer = Vec2{io.MousePos.x, io.MousePos.y} - corner - 0.5F * size;
    steer(viewpoint, (1 / size.y) * pointer, (1 / size.y) * drag, notches, size.x / size.y);
    changed = true;
  }
  ImGui::End();
  ImGui::PopStyleVar(2);
  return changed;
}

}  // namespace orrery::app
