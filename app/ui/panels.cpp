#include "ui/panels.hpp"

#include <algorithm>

#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

using render::Rect;
using render::Size;

constexpr float kPanelWidth = 272;
constexpr Size kPanoramaShape{16, 5};

int whole(float length) { return static_cast<int>(length); }

/// The largest rectangle of `shape`'s proportions in the middle of `area`.
Rect fit(Size shape, const Rect& area) {
  if (area.size.empty()) return {};
  const int width = std::min(area.size.width, area.size.height * shape.width / shape.height);
  const int height = std::min(area.size.height, area.size.width * shape.height / shape.width);
  return {area.left + (area.size.width - width) / 2, area.top + (area.size.height - height) / 2, {width, height}};
}

/// The AR view above the others, or beside them if it is a tall one.
void place_side_by_side(Size frame, bool panorama, bool outside, render::WindowDrawing& drawing) {
  const Rect& stage = drawing.stage;
  const auto [width, height] = stage.size;
  const int gap = whole(scaled(6));
  const bool both = panorama && outside;
  Rect& only = panorama ? drawing.panorama : drawing.trail;
  if (const int view_width = height * frame.width / frame.height; 5 * view_width < 3 * width) {
    drawing.view = fit(frame, {stage.left, stage.top, {view_width, height}});
    only = {stage.left + view_width + gap, stage.top, {width - view_width - gap, both ? (height - gap) / 2 : height}};
    if (both) drawing.trail = {only.left, stage.top + height - only.size.height, only.size};
    return;
  }
  const int first_width = both ? width * 3 / 5 : width;
  const int spare = height - gap - width * frame.height / frame.width;
  const int lower = std::max(std::min(first_width * kPanoramaShape.height / kPanoramaShape.width, height / 4), spare);
  drawing.view = fit(frame, {stage.left, stage.top, {width, height - lower - gap}});
  only = {stage.left, stage.top + height - lower, {first_width, lower}};
  if (both) drawing.trail = {stage.left + first_width + gap, only.top, {width - first_width - gap, lower}};
}

void place_views(Desk& desk, render::WindowDrawing& drawing) {
  if (drawing.stage.size.empty()) return;
  const SourceInfo& source = desk.loop.source();
  const Size frame{greater(static_cast<int>(std::lround(source.format.width * source.pixel_aspect)), 1),
                   source.format.height};
  const bool has_panorama = desk.loop.setup().track != TrackMode::kTarget;
  drawing.depth = desk.view() == View::kDepth;
  if (desk.view() == View::kAr || drawing.depth) drawing.view = fit(frame, drawing.stage);
  if (desk.view() == View::kPanorama) drawing.panorama = drawing.stage;
  if (desk.view() == View::kOutside) drawing.trail = drawing.stage;
  if (desk.view() == View::kSideBySide) place_side_by_side(frame, has_panorama, desk.settings.outside, drawing);
  const Size wanted =
      drawing.panorama.size.empty() || !has_panorama || desk.loop.mosaic() ? Size{} : drawing.panorama.size;
  const bool fits = wanted.width <= kLargestPanoramaView.width && wanted.height <= kLargestPanoramaView.height;
  const Size drawn = fits ? wanted : fit(wanted, {0, 0, kLargestPanoramaView}).size;
  desk.loop.settings.view_width = drawn.width;
  desk.loop.settings.view_height = drawn.height;
}

template <class Fill>
void region(const char* name, const Rect& area, ImGuiWindowFlags flags, Fill fill) {
  if (area.size.empty()) return;
  ImGui::SetCursorScreenPos(to_imgui(corner_of(area)));
  if (ImGui::BeginChild(name, to_imgui(size_of(area)), false, flags)) fill();
  ImGui::EndChild();
}

/// The renderer's backdrop is not quite black, so the bars are drawn over it.
void lay_out_alone(Desk& desk, render::WindowDrawing& drawing) {
  drawing.stage = {0, 0, drawing.size};
  place_views(desk, drawing);
  const Vec2 size = size_of(drawing.stage);
  const Vec2 first = corner_of(drawing.view);
  const Vec2 last = first + size_of(drawing.view);
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  list.AddRectFilled({0, 0}, {size.x, first.y}, IM_COL32_BLACK);
  list.AddRectFilled({0, 0}, {first.x, size.y}, IM_COL32_BLACK);
  list.AddRectFilled({0, last.y}, to_imgui(size), IM_COL32_BLACK);
  list.AddRectFilled({last.x, 0}, to_imgui(size), IM_COL32_BLACK);
}

void lay_out(Ui& ui, render::WindowDrawing& drawing) {
  constexpr ImGuiWindowFlags kFixed = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;
  const auto [width, height] = drawing.size;
  const int gap = whole(scaled(10));
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, to_imgui(to_vec2(gap, gap)));
  ImGui::Begin("Orrery", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                   ImGuiWindowFlags_NoBringToFrontOnFocus | kFixed);
  ImGui::PopStyleVar();
  show_toolbar(ui);

  const int top = whole(ImGui::GetItemRectMax().y) + gap;
  const int status_top = height - whole(2 * ImGui::GetTextLineHeightWithSpacing());
  const int transport = whole(ImGui::GetFrameHeight() +
                              static_cast<float>(transport_rows(ui.desk) - 1) * ImGui::GetFrameHeightWithSpacing());
  const int panel = ui.desk.settings.panel || ui.desk.drafting() ? whole(scaled(kPanelWidth)) : 0;
  const int left = gap + (panel > 0 ? panel + gap : 0);
  const Rect stage{left, top, {width - left - gap, status_top - top - transport - 2 * gap}};
  if (!stage.size.empty()) drawing.stage = stage;
  place_views(ui.desk, drawing);

  region("panel", {gap, top, {panel, status_top - top - gap}}, 0, [&] { show_side_panel(ui); });
  region("transport", {left, status_top - transport - gap, {stage.size.width, transport}}, kFixed,
         [&] { show_transport(ui); });
  show_ar_view(ui, drawing.view);
  region("panorama", drawing.panorama, kFixed, [&] { show_panorama_view(ui, drawing.panorama); });
  show_outside_view(ui, drawing.trail);
  ImGui::SetCursorScreenPos(to_imgui(to_vec2(gap, std::max(status_top, top))));
  show_status(ui);
  ImGui::End();
}

}  // namespace

Panels::Panels(Desk& desk) : context_(ImGui::CreateContext()), ui_(desk) {
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
  io.ConfigInputTextCursorBlink = false;  // A still window is drawn too seldom.
}

Panels::~Panels() { ImGui::DestroyContext(context_); }

render::WindowDrawing Panels::build(Size size, float scale, Key key) {
  constexpr float kMostScale = 4;
  Desk& desk = ui_.desk;
  scale = std::min(desk.loop.options().ui_scale.value_or(scale) * desk.settings.zoom, kMostScale);
  if (std::exchange(scale_, scale) != scale) {
    set_style(scale);
    ++font_revision_;
  }
  const auto now = std::chrono::steady_clock::now();
  ImGuiIO& io = ImGui::GetIO();
  io.DeltaTime = std::max(std::chrono::duration<float>(now - std::exchange(last_build_, now)).count(), 1e-4F);
  io.DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};

  ImGui::NewFrame();
  render::WindowDrawing drawing{.size = size, .scale = scale, .font_revision = font_revision_};
  const bool modal = ui_.in_dialog();
  ui_.key = modal ? Key{} : key;
  const auto needs_panels = [&] { return modal || desk.drafting() || desk.world_draft; };
  const bool alone = desk.fullscreen && !needs_panels();
  if (alone) {
    lay_out_alone(desk, drawing);
  } else {
    lay_out(ui_, drawing);
  }
  run_action(ui_, std::exchange(ui_.key, modal ? key : Key{}));
  if (needs_panels()) desk.fullscreen = false;
  show_dialogs(ui_);
  ui_.on_notice = false;
  if (!alone) show_notices(ui_, drawing.stage);
  ImGui::Render();
  drawing.markers = desk.settings.markers && !desk.drafting() && !alone;
  drawing.mirrored = desk.mirrored();
  drawing.picture = std::exchange(ui_.picture, nullptr);
  drawing.panels = ImGui::GetDrawData();
  return drawing;
}

void Panels::drop(std::vector<std::string> paths) {
  Desk& desk = ui_.desk;
  const auto photos = std::stable_partition(
      paths.begin(), paths.end(), [](const std::string& path) { return kind_of_file(path) != FileKind::kPicture; });
  if (paths.end() - photos > (desk.photo_draft ? 0 : 1)) {
    desk.open_photos({photos, paths.end()});
    paths.erase(photos, paths.end());
  }
  for (const std::string& path : paths) {
    std::error_code ignored;
    const bool video = kind_of_file(path) == FileKind::kSource && std::filesystem::is_regular_file(path, ignored);
    if (video && ui_.tab == Tab::kModel && desk.settings.panel && !desk.fullscreen) {
      desk.pictures.push_back(path);
    } else {
      desk.open(path, desk.photo_draft && std::filesystem::is_directory(path, ignored) ? FileKind::kPhotoFolder
                                                                                       : FileKind::kAny);
    }
  }
}

}  // namespace orrery::app
