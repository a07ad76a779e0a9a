#include "ui/panels.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>

#include "formats/poses.hpp"
#include "ui/viewpoint.hpp"

namespace orrery::app {
namespace {

constexpr int kPanelWidth = 280;
constexpr int kGap = 10;
constexpr const char* kDepthAdvice = "Move sideways for a map, or turn on the spot for a panorama.";

void set_style() {
  ImGui::StyleColorsDark();
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowBorderSize = 0;
  style.WindowPadding = {16, 14};
  style.FramePadding = {8, 5};
  style.ItemSpacing = {8, 7};
  style.FrameRounding = style.GrabRounding = 4;
  const auto paint = [&](std::initializer_list<ImGuiCol> parts, ImColor colour) {
    for (const ImGuiCol part : parts) style.Colors[part] = colour;
  };
  paint({ImGuiCol_WindowBg}, {25, 28, 36});
  paint({ImGuiCol_Text}, {226, 228, 234});
  paint({ImGuiCol_TextDisabled}, {140, 146, 162});
  paint({ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Separator}, {48, 54, 70});
  paint({ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered}, {66, 74, 96});
  paint({ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive}, {84, 94, 120});
  paint({ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive, ImGuiCol_PlotHistogram}, {222, 178, 92});
}

/// The largest rectangle of `shape`'s proportions in the middle of `area`.
render::Rect fit(render::Size shape, const render::Rect& area) {
  if (area.size.empty()) return {};
  const int width = std::min(area.size.width, area.size.height * shape.width / shape.height);
  const int height = std::min(area.size.height, area.size.width * shape.height / shape.width);
  return {area.left + (area.size.width - width) / 2, area.top + (area.size.height - height) / 2, {width, height}};
}

/// The AR view above the panorama and the trail, to the right of the panel.
render::WindowDrawing lay_out(render::Size window, render::Size frame, bool trail) {
  const int left = kPanelWidth + kGap;
  const int width = window.width - left - kGap;
  const int height = window.height - 3 * kGap;
  const int panorama_width = trail ? width * 3 / 5 : width;
  const int lower = std::min(panorama_width * kPanoramaView.height / kPanoramaView.width, height / 3);
  const int top = window.height - kGap - lower;
  return {.size = window,
          .view = fit(frame, {left, kGap, {width, height - lower}}),
          .panorama = fit(kPanoramaView, {left, top, {panorama_width, lower}}),
          .trail = {left + panorama_width + kGap, top, {width - panorama_width - kGap, lower}}};
}

void caption_trail(const render::Rect& area, float deviations) {
  if (area.size.empty()) return;
  const std::string text = deviations > 0 ? fmt::format("Camera; ellipsoids of {:.0f} standard deviations", deviations)
                                          : "The trail starts with a target, or a move";
  ImGui::GetBackgroundDrawList()->AddText({static_cast<float>(area.left + 8), static_cast<float>(area.top + 4)},
                                          ImGui::GetColorU32(ImGuiCol_TextDisabled), text.c_str());
}

/// The pixel of the frame that was clicked in the AR view, if any.
std::optional<Vec2> clicked_pixel(const render::Rect& view, const Camera& camera) {
  const ImGuiIO& io = ImGui::GetIO();
  if (view.size.empty() || io.WantCaptureMouse || !ImGui::IsMouseClicked(ImGuiMouseButton_Left)) return std::nullopt;
  const float zoom = static_cast<float>(camera.width) / static_cast<float>(view.size.width);
  const Vec2 pixel = rescale_pixel(Vec2{io.MousePos.x, io.MousePos.y} - to_vec2(view.left, view.top), zoom);
  return camera.shows(pixel) ? std::optional(pixel) : std::nullopt;
}

void heading(const char* text) {
  ImGui::Spacing();
  ImGui::Separator();
  ImGui::TextDisabled("%s", text);
}

/// Always of one height, so that the controls below it stay under the pointer.
void show_status(FrameLoop& loop) {
  const TrackerState& state = loop.result().tracker;
  ImGui::BeginChild("status", {0, 112}, false, ImGuiWindowFlags_NoScrollbar);
  ImGui::PushTextWrapPos(0);
  if (state.state == TrackingState::kLost) {
    ImGui::TextColored(ImColor(255, 120, 105), state.reason == LostReason::kNone ? "Waiting for a frame" : "Lost");
    ImGui::TextUnformatted(explain(state.reason));
  } else {
    const bool target = state.state == TrackingState::kTarget;
    ImGui::TextColored(target ? ImColor(120, 230, 150) : ImColor(110, 200, 255), "Tracking the %s",
                       name_of(state.state));
    if (state.state == TrackingState::kWorld) {
      ImGui::Text("Inliers %d, landmarks %d%s", state.inliers, state.map.landmarks, state.map.full ? " (full)" : "");
      if (state.world_target < 0) ImGui::TextUnformatted("Click a surface to move the model");
      if (state.world_target >= 0 && !state.metric) ImGui::TextUnformatted("The scale is only guessed");
    } else if (state.rotation_in_doubt()) {
      ImGui::TextColored(ImColor(255, 120, 105), "%s", state.map.tracked ? kDepthAdvice : kParallaxAdvice);
    } else {
      ImGui::Text("Inliers %d, keyframes %d%s", state.inliers, state.scene.keyframes,
                  state.scene.full ? " (full)" : "");
    }
    ImGui::Text("Focal length %.0f px%s", static_cast<double>(state.camera.fx),
                state.focal.estimated() ? ", estimated" : "");
  }
  ImGui::TextDisabled("Frame %ld, %.1f s%s", loop.frames(), loop.seconds(), loop.source_ended() ? ", ended" : "");
  ImGui::PopTextWrapPos();
  ImGui::EndChild();
}

}  // namespace

Panels::Panels(bool show_trail) : context_(ImGui::CreateContext()), trail_(show_trail) {
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
  constexpr const char* kFont = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
  if (std::error_code ignored; std::filesystem::exists(kFont, ignored)) io.Fonts->AddFontFromFileTTF(kFont, 15);
  io.Fonts->Build();
  set_style();
}

Panels::~Panels() { ImGui::DestroyContext(context_); }

PanelFrame Panels::build(render::Size size, FrameLoop& loop) {
  const auto now = std::chrono::steady_clock::now();
  ImGuiIO& io = ImGui::GetIO();
  io.DeltaTime = std::max(std::chrono::duration<float>(now - last_build_).count(), 1e-4F);
  io.DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};
  last_build_ = now;

  PanelFrame frame{lay_out(size, {loop.source().format.width, loop.source().format.height}, trail_)};
  ImGui::NewFrame();
  frame.clicked = clicked_pixel(frame.drawing.view, loop.result().tracker.camera);
  caption_trail(frame.drawing.trail, loop.result().tracker.trail_deviations);
  if (loop.result().tracker.scene.keyframes > 0)
    frame.settings_changed = show_viewpoint(frame.drawing.panorama, loop.result(), loop.settings.viewpoint);
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize({kPanelWidth, io.DisplaySize.y});
  ImGui::Begin("Orrery", nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  show_status(loop);
  show_controls(loop.settings, frame);
  show_times(loop.stage_times());
  ImGui::PushTextWrapPos(0);
  heading("Devices");
  ImGui::TextDisabled("%s", loop.description().c_str());
  if (!notice_.empty()) {
    ImGui::Separator();
    ImGui::TextUnformatted(notice_.c_str());
  }
  ImGui::PopTextWrapPos();
  ImGui::End();
  ImGui::Render();
  frame.drawing.markers = markers_;
  frame.drawing.panels = ImGui::GetDrawData();
  return frame;
}

void Panels::show_controls(FrameSettings& settings, PanelFrame& frame) {
  const ImVec2 half((ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2, 0);
  if (ImGui::Button(paused_ ? "Resume###pause" : "Pause###pause", {-1, 0})) paused_ = !paused_;

  heading("Panorama");
  for (const auto& [name, projection] :
       {std::pair{"Sphere", Projection::kSphere}, {"Cylinder", Projection::kCylinder}, {"Plane", Projection::kPlane}}) {
    if (projection != Projection::kSphere) ImGui::SameLine();
    if (ImGui::RadioButton(name, settings.projection == projection)) {
      settings.projection = projection;
      settings.viewpoint = {.whole = settings.viewpoint.whole};
      frame.settings_changed = true;
    }
  }
  frame.reset = ImGui::Button("Reset", half);
  ImGui::SameLine();
  frame.save = ImGui::Button("Save", half);

  heading("RANSAC threshold");
  ImGui::SetNextItemWidth(-1);
  frame.settings_changed |=
      ImGui::SliderFloat("##threshold", &settings.max_error_px, 0.5F, 16, "%.1f px", ImGuiSliderFlags_NoInput);
  ImGui::Checkbox("Show outline and axes", &markers_);
  frame.settings_changed |= ImGui::Checkbox("Show matches", &settings.show_matches);
  ImGui::Checkbox("Show the trail and the map", &trail_);
}

void Panels::show_times(const std::vector<StageTime>& times) {
  constexpr float kSmoothing = 0.1F;
  stage_ms_.resize(times.size());
  for (std::size_t i = 0; i < times.size(); ++i)
    stage_ms_[i] += (stage_ms_[i] > 0 ? kSmoothing : 1) * (times[i].ms - stage_ms_[i]);
  const float longest = std::max(std::ranges::max(stage_ms_), 1e-6F);
  heading("Time per stage");
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {8, 4});
  for (std::size_t i = 0; i < times.size(); ++i) {
    ImGui::TextUnformatted(times[i].name);
    ImGui::SameLine(116);
    ImGui::ProgressBar(stage_ms_[i] / longest, {72, ImGui::GetTextLineHeight()}, "");
    ImGui::SameLine();
    ImGui::Text("%.2f ms", static_cast<double>(stage_ms_[i]));
  }
  ImGui::PopStyleVar(2);
}

}  // namespace orrery::app
