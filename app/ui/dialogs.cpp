#include <fmt/format.h>

#include "cli/report.hpp"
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
    if (!is_for_saving(dialog.kind())) ui.desk.settings.open_folder = dialog.folder();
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

/// Returns whether it was answered, or cancelled. A `video` is most likely meant as the model.
bool ask_model_or_source(Ui& ui, const std::string& path, bool video) {
  const bool show = button("Use as the model", 0, video) || (video && ui.take(Key::kEnter));
  tooltip("Lays it on the target or the anchor");
  ImGui::SameLine();
  const bool view = button("View it instead");
  tooltip(video ? "Takes it as the camera's video" : "Takes it as the camera's picture");
  ImGui::SameLine();
  if (show || view) ui.desk.open(path, show ? FileKind::kModel : FileKind::kSource);
  return button("Cancel") || ui.take(Key::kEscape) || show || view;
}

/// Returns whether it is to be tracked.
bool ask_to_track(Ui& ui, const std::string& path) {
  aside("To track it, type the width of the real thing.");
  if (!ui.picture_width_cm) ImGui::SetKeyboardFocusHere();
  float width = ui.picture_width_cm.value_or(100 * width_in_name(path).value_or(kDefaultTargetWidthM));
  ImGui::SetNextItemWidth(scaled(120));
  ImGui::InputFloat("Width, cm", &width, 0, 0, "%g");
  ui.picture_width_cm = width;
  bool add = false;
  if (!ui.desk.loop.setup().targets.empty()) {
    ImGui::SameLine();
    add = button("Add it to the targets");
  }
  const bool track = button("Track it", 0, true) || ui.take(Key::kEnter);
  tooltip("As the only target");
  ImGui::SameLine();
  if (track || add) ui.desk.open_target(path, width / 100, add);
  return track || add;
}

void ask_about_file(Ui& ui, bool video) {
  const std::string path = ui.desk.pictures.front();
  paragraph(std::filesystem::path(path).filename());
  const bool tracked = !video && ask_to_track(ui, path);
  if (!ask_model_or_source(ui, path, video) && !tracked) return;
  ui.desk.pictures.pop_front();
  ui.picture_width_cm.reset();
}

void ask_for_marker(Ui& ui, MarkerDraft& draft) {
  const std::vector<MarkerDictionary>& all = marker_dictionaries();
  const auto name = [&](std::size_t i) {
    return std::string(all[i].is_apriltag ? "apriltag:" : "aruco:") + all[i].name;
  };
  ImGui::PushItemWidth(scaled(190));
  if (ImGui::BeginCombo("Dictionary", name(draft.dictionary).c_str())) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (list_row(name(i), i == draft.dictionary)) draft.dictionary = i;
    }
    ImGui::EndCombo();
  }
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  ImGui::InputText("Id, as 7, 0-9 or all", draft.ids.data(), draft.ids.size(), ImGuiInputTextFlags_AutoSelectAll);
  ImGui::InputFloat("Side of the black square, cm", &draft.side_cm, 0, 0, "%g");
  ImGui::PopItemWidth();
  const bool add = button("Add it", 0, true) || ui.take(Key::kEnter);
  ImGui::SameLine();
  if (add)
    ui.desk.add_markers(fmt::format("{}:{}:{:g}", name(draft.dictionary), draft.ids.data(), draft.side_cm / 100));
  if (button("Cancel") || ui.take(Key::kEscape) || add) ui.marker.reset();
}

void ask_question(Ui& ui, const Question& question) {
  const std::string file = std::filesystem::path(question.subject).filename();
  const bool offers = question.kind == Question::Kind::kSave;
  bool save = false;
  bool go_on = false;
  if (offers) {
    paragraph(file.empty() ? "Save the scene, so that it can be opened again?" : "Save the changes to " + file + "?");
    save = button("Save", 0, true) || ui.take(Key::kEnter);
    ImGui::SameLine();
    go_on = button("Don't save  (D)") || ui.take('d') || ui.take('D');
  } else {
    const bool replaces = question.kind == Question::Kind::kReplace;
    paragraph(replaces ? file + " is there already. Replace it?"
                       : "This scene's source is on the network. Open " + display_name(question.subject) + "?");
    go_on = button(replaces ? "Replace it  (Y)" : "Open it  (Y)") || ui.take('y') || ui.take('Y');
  }
  ImGui::SameLine();
  if (button("Cancel") || ui.take(Key::kEscape)) ui.desk.question.reset();
  if (save) ui.save_scene();
  if (go_on) ui.desk.go_on();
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
      "Drop a video, a folder of frames, a scene, a picture to track, a model or a calibration anywhere on the window. "
      "Several photos at once make a panorama. While the Model tab is open, a video can also become the model.");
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
  const bool saves = ui.file_dialog && ui.file_dialog->kind() == FileKind::kSceneToSave;
  dialog(saves ? "Save the scene###file" : "Open###file", saves || (ui.file_dialog && !ui.desk.question), 680, 500,
         [&] {
           if (ui.file_dialog) ask_for_file(ui, *ui.file_dialog);
         });
  dialog("The scene", ui.desk.question.has_value(), 440, 0, [&] {
    if (ui.desk.question) ask_question(ui, *ui.desk.question);
  });
  dialog("A panorama of photos", ui.desk.photo_draft != nullptr, 920, 660, [&] {
    if (ui.desk.photo_draft) show_photo_draft(ui, *ui.desk.photo_draft);
  });
  dialog("A marker", ui.marker.has_value(), 440, 0, [&] {
    if (ui.marker) ask_for_marker(ui, *ui.marker);
  });
  dialog("Choose a camera", ui.webcams.has_value(), 480, 0,
         [&] { ask_for_webcam(ui, ui.webcams.value_or(std::vector<Webcam>())); });
  dialog("Keys and gestures", ui.help, 920, 0, [&] { show_help(ui); });
  const auto waits = [&](FileKind kind) {
    return !ui.desk.pictures.empty() && kind_of_file(ui.desk.pictures.front()) == kind;
  };
  dialog("A video", waits(FileKind::kSource), 420, 0, [&] { ask_about_file(ui, true); });
  dialog("A picture", waits(FileKind::kPicture), 480, 0, [&] { ask_about_file(ui, false); });
}

}  // namespace orrery::app
