// The toolbar above the views, and the transport below them.
#include <fmt/format.h>

#include "demo/demo.hpp"
#include "ui/parts.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

std::string minutes_and_seconds(double seconds) {
  const long tenths = std::lround(10 * seconds);
  return fmt::format("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
}

void show_export_menu(Ui& ui) {
  ImGui::SetNextWindowPos(ImGui::GetItemRectMax(), ImGuiCond_Always,
                          {ImGui::GetItemRectMax().x > scaled(400) ? 1.0F : 0.0F, 0});
  if (!ImGui::BeginPopup("export")) return;
  Desk& desk = ui.desk;
  if (ImGui::MenuItem("The whole shot, for Blender", "B")) desk.saver.request(Export::kBlender);
  if (ImGui::MenuItem("Camera, models and map (glTF)", "E")) desk.saver.request(Export::kGltf);
  if (ImGui::MenuItem("Map and images, for splatting (COLMAP)")) desk.saver.request(Export::kColmap);
  ImGui::Indent();
  ImGui::SetNextItemWidth(scaled(120));
  if (int images = static_cast<int>(desk.loop.colmap.images); ImGui::InputInt("images", &images, 50))
    desk.loop.colmap.images = greater(images, 2);
  ImGui::SameLine();
  ImGui::Checkbox("Keep distortion", &desk.loop.colmap.raw);
  ImGui::Unindent();
  if (ImGui::MenuItem("Camera path (TUM)")) desk.saver.request(Export::kTrajectory);
  if (ImGui::MenuItem("Screenshot of the window", "W")) desk.screenshot(true);
  ImGui::Separator();
  if (ImGui::MenuItem("Choose the folder for saved files...")) ui.browse(FileKind::kSaveFolder);
  std::error_code ignored;
  aside("Now " + (desk.settings.save_folder.empty() ? std::filesystem::current_path(ignored).string()
                                                    : desk.settings.save_folder));
  if (ui.take(Key::kEscape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

void show_play_buttons(Ui& ui) {
  Desk& desk = ui.desk;
  const bool plays = !desk.playback.paused && !desk.target_draft && !desk.loop.queue().ended();
  action_button(ui, plays ? "Pause###play" : "Play###play", {' '}, scaled(70));
  if (desk.loop.source().duration == 0) return;
  ImGui::SameLine();
  action_button(ui, "<", {','});
  ImGui::SameLine();
  action_button(ui, ">", {'.'});
}

void show_clip_transport(Ui& ui) {
  Desk& desk = ui.desk;
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  const float render = button_width("Render clip");
  ImGui::BeginDisabled(desk.target_draft.has_value());
  ImGui::BeginGroup();
  ImGui::BeginDisabled(!desk.loop.solved());
  action_button(ui, "In", {'['}, scaled(70));
  ImGui::SameLine();
  action_button(ui, "Out", {']'}, button_width("<") + gap + button_width(">"));
  ImGui::EndDisabled();
  show_play_buttons(ui);
  ImGui::EndGroup();
  const float height = ImGui::GetItemRectSize().y;
  ImGui::SameLine();
  show_timeline(desk, {greater(ImGui::GetContentRegionAvail().x - render - gap, 1.0F), height});
  ImGui::SameLine();
  ImGui::BeginGroup();
  ImGui::BeginDisabled(!desk.loop.solved());
  action_button(ui, "Render clip", {'f'}, render);
  ImGui::EndDisabled();
  action_button(ui, "Loop", {'l'}, render, desk.playback.loops);
  ImGui::EndGroup();
  ImGui::EndDisabled();
}

}  // namespace

void show_toolbar(Ui& ui) {
  Desk& desk = ui.desk;
  const float near = ImGui::GetStyle().ItemSpacing.x;
  const float apart = scaled(28);
  const auto add = [&](const char* label, char32_t key, float gap, bool highlighted = false, float width = 0) {
    flow(greater(width, button_width(label)), gap);
    action_button(ui, label, {key}, width, highlighted);
  };
  action_button(ui, "Open...", {'o'});
  add("Camera...", 'c', near);
  flow(button_width("Demo"), near);
  if (button("Demo")) desk.open(kDemoName, FileKind::kSource);
  tooltip("A simulated camera in a simulated room");

  ImGui::BeginDisabled(desk.drafting());
  add("AR", '1', apart, desk.view() == View::kAr);
  add("Panorama", '2', scaled(2), desk.view() == View::kPanorama);
  add("Outside", '3', scaled(2), desk.view() == View::kOutside);
  add("Side by side", '4', scaled(2), desk.view() == View::kSideBySide);
  add("Depth", '5', scaled(2), desk.view() == View::kDepth);
  ImGui::EndDisabled();

  add("Screenshot", 's', apart);
  const Recorder* recorder = desk.saver.recorder();
  const std::string record = recorder == nullptr ? "Record" : "Stop " + minutes_and_seconds(recorder->seconds());
  add((record + "###record").c_str(), 'r', near, recorder != nullptr, button_width("Stop 00:00.0"));
  add("Save panorama", 'p', near);
  flow(button_width("Export..."), near);
  if (button("Export...")) ImGui::OpenPopup("export");
  show_export_menu(ui);
  add("Help", Key::kF1, apart);
}

int transport_rows(const Desk& desk) {
  return (desk.loop.solved() || desk.solving()) && desk.loop.source().duration > 0 ? 2 : 1;
}

void show_transport(Ui& ui) {
  Desk& desk = ui.desk;
  if (transport_rows(desk) == 2) return show_clip_transport(ui);
  const SourceInfo& source = desk.loop.source();
  ImGui::BeginDisabled(desk.target_draft.has_value());
  show_play_buttons(ui);
  ImGui::SameLine();
  if (source.duration > 0) {
    auto seconds = static_cast<float>(desk.playback.position(desk.loop));
    const std::string label =
        minutes_and_seconds(static_cast<double>(seconds)) + " / " + minutes_and_seconds(source.duration);
    ImGui::SetNextItemWidth(source.endless ? -1 : -button_width("Loop") - ImGui::GetStyle().ItemSpacing.x);
    const bool moved = ImGui::SliderFloat("##time", &seconds, 0, static_cast<float>(source.duration), label.c_str(),
                                          ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
    // While it is held still, the frame that it found is not quite at its time.
    if (moved && (ImGui::IsItemActivated() || ImGui::GetIO().MouseDelta.x != 0))
      desk.playback.seek(desk.loop, static_cast<double>(seconds));
    desk.playback.held = ImGui::IsItemActive();
    ImGui::SameLine();
    if (!source.endless) action_button(ui, "Loop", {'l'}, 0, desk.playback.loops);
  } else {
    ImGui::AlignTextToFramePadding();
    ImGui::TextDisabled("%s%dx%d", source.live ? "Live, " : "", source.format.width, source.format.height);
  }
  ImGui::EndDisabled();
}

}  // namespace orrery::app
