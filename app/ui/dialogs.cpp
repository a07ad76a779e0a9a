#include <fmt/format.h>

#include "target/target_file.hpp"
#include "ui/parts.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

void ask_for_file(Ui& ui, FileDialog& dialog) {
  const std::optional<std::string> choice = ui.take(Key::kEscape) ? "" : dialog.show();
  if (!choice) return;
  if (!choice->empty()) {
    ui.desk.open(*choice, dialog.kind());
    if (dialog.kind() != FileKind::kSaveFolder) ui.desk.settings.open_folder = dialog.folder();
  }
  ui.file_dialog.reset();
}

void ask_for_webcam(Ui& ui, const std::vector<Webcam>& webcams) {
  std::optional<std::string> choice;
  if (webcams.empty()) paragraph("No camera was found. Plug one in, and look again.");
  for (std::size_t i = 0; i < webcams.size(); ++i) {
    const Webcam& webcam = webcams[i];
    const std::string label =
        fmt::format("{}   {}  ({})", i + 1, webcam.name.empty() ? "A camera" : webcam.name, webcam.device);
    if (list_row(label, i == 0) || ui.take('1' + i) || (i == 0 && ui.take(Key::kEnter))) choice = webcam.device;
  }
  ImGui::Spacing();
  const bool again = button("Look again");
  ImGui::SameLine();
  if (choice) ui.desk.open(*choice, FileKind::kSource);
  if (button("Cancel") || ui.take(Key::kEscape) || choice) ui.webcams.reset();
  if (again) ui.webcams = list_webcams();
}

bool show_as_model_button(bool highlighted) {
  const bool pressed = button("Use as the model", 0, highlighted);
  tooltip("Lays it on the target or the anchor");
  return pressed;
}

void ask_about_picture(Ui& ui) {
  const std::string path = ui.desk.pictures.front();
  paragraph(std::filesystem::path(path).filename());
  aside("To track it, type the width of the real thing.");
  if (!ui.picture_width_cm) ImGui::SetKeyboardFocusHere();
  float width = ui.picture_width_cm.value_or(100 * width_in_name(path).value_or(kDefaultTargetWidthM));
  ImGui::SetNextItemWidth(scaled(120));
  ImGui::InputFloat("Width, cm", &width, 0, 0, "%g");
  ui.picture_width_cm = width;
  const bool track = button("Track it", 0, true) || ui.take(Key::kEnter);
  ImGui::SameLine();
  const bool view = button("View it instead");
  tooltip("Takes it as the camera's picture");
  ImGui::SameLine();
  const bool show = show_as_model_button(false);
  ImGui::SameLine();
  if (!button("Cancel") && !ui.take(Key::kEscape) && !track && !view && !show) return;
  if (show) ui.desk.open(path, FileKind::kModel);
  if (track) ui.desk.open_target(path, width / 100);
  if (view) ui.desk.open(path, FileKind::kSource);
  ui.desk.pictures.pop_front();
  ui.picture_width_cm.reset();
}

void ask_about_video(Ui& ui) {
  const std::string path = ui.desk.pictures.front();
  paragraph(std::filesystem::path(path).filename());
  const bool show = show_as_model_button(true) || ui.take(Key::kEnter);
  ImGui::SameLine();
  const bool view = button("View it instead");
  tooltip("Takes it as the camera's video");
  ImGui::SameLine();
  if (!button("Cancel") && !ui.take(Key::kEscape) && !show && !view) return;
  if (show || view) ui.desk.open(path, show ? FileKind::kModel : FileKind::kSource);
  ui.desk.pictures.pop_front();
}

void show_help(Ui& ui) {
  const std::span<const Action> all = actions();
  const std::size_t columns = ImGui::GetContentRegionAvail().x > scaled(760) ? 2 : 1;
  const std::size_t rows = (all.size() + columns - 1) / columns;
  for (std::size_t i = 0; i < rows * columns; ++i) {
    const std::size_t index = i % columns * rows + i / columns;
    const float left = ImGui::GetStyle().WindowPadding.x + (i % columns == 0 ? 0 : scaled(440));
    if (index >= all.size()) continue;
    if (i % columns > 0) ImGui::SameLine(left);
    ImGui::TextColored(ImColor(kAccentColour), "%s", all[index].key_name);
    ImGui::SameLine(left + scaled(64));
    ImGui::TextUnformatted(all[index].help);
  }
  ImGui::Separator();
  paragraph(
      "On the video: drag to move the model, drag with the right button to turn it, and scroll to size it. With no "
      "target, click a surface to stand it there. Shift and a click add another.");
  paragraph("On the panorama and the outside view: drag and scroll. A double click undoes both.");
  paragraph(
      "Drop a video, a folder of photos, a picture to track, a model or a calibration anywhere on the window. While "
      "the Model tab is open, a video can also become the model.");
  if (button("Close") || ui.take(Key::kEscape) || ui.take(Key::kF1) || ui.take(Key::kEnter)) ui.help = false;
}

}  // namespace

void show_dialogs(Ui& ui) {
  bool shown = false;  // One at a time.
  const auto dialog = [&](const char* title, bool wanted, float width, float height, const auto& fill) {
    const bool open = wanted && !std::exchange(shown, true);
    if (!begin_dialog(title, open, width, height)) return;
    fill();
    ImGui::EndPopup();
  };
  dialog("Open", ui.file_dialog.has_value(), 680, 500, [&] {
    if (ui.file_dialog) ask_for_file(ui, *ui.file_dialog);
  });
  dialog("Choose a camera", ui.webcams.has_value(), 480, 0,
         [&] { ask_for_webcam(ui, ui.webcams.value_or(std::vector<Webcam>())); });
  dialog("Keys and gestures", ui.help, 920, 0, [&] { show_help(ui); });
  const auto waits = [&](FileKind kind) {
    return !ui.desk.pictures.empty() && kind_of_file(ui.desk.pictures.front()) == kind;
  };
  dialog("A video", waits(FileKind::kSource), 420, 0, [&] { ask_about_video(ui); });
  dialog("A picture", waits(FileKind::kPicture), 480, 0, [&] { ask_about_picture(ui); });
}

}  // namespace orrery::app
