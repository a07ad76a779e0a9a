#include <fmt/format.h>

#include "demo/demo.hpp"
#include "ui/parts.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }

/// Cut to one line, so that the controls below it stay under the pointer.
void fact(const std::string& text) {
  ImGui::TextUnformatted(text.c_str());
  if (ImGui::GetItemRectSize().x > row_share(1)) tooltip(text);
}

void show_target(Ui& ui) {
  Desk& desk = ui.desk;
  const std::vector<Target>& targets = desk.loop.setup().targets;
  heading("Target");
  if (targets.empty()) {
    fact("The built-in one, if it is seen");
  } else {
    const Target& first = targets.front();
    fact(fmt::format("{}, {:.4g} cm wide{}", file_name(first.name), 100 * first.width_m,
                     targets.size() > 1 ? fmt::format(", and {} more", targets.size() - 1) : ""));
  }
  action_button(ui, "Make from the view...", {'t'});
  ImGui::SameLine();
  action_button(ui, "Marker...", {'x'}, ImGui::GetContentRegionAvail().x);
  if (button("Open a picture...", row_share(2))) ui.browse(FileKind::kPicture);
  tooltip("A scan or a photo of something flat");
  ImGui::SameLine();
  if (targets.empty()) {
    if (button("Print", row_share(2))) desk.print_built_in_target();
    tooltip("Saves the built-in target as a PDF, at its true size");
    return;
  }
  if (button("Save", row_share(4))) desk.save_target();
  tooltip("Saves its picture, with its width in the name");
  ImGui::SameLine();
  if (button("Forget", row_share(4))) desk.forget_targets();
}

void show_camera(Ui& ui) {
  Desk& desk = ui.desk;
  const Setup& setup = desk.loop.setup();
  const FocalSource focal =
      desk.loop.solved_frame() ? desk.loop.solved()->solution.focal_source : desk.loop.result().focal_source;
  const SourceInfo& source = desk.loop.source();
  heading("Camera");
  const std::string name = setup.source == kDemoName ? "The demo" : source.name;
  fact(fmt::format("{}, {}x{}", name, source.format.width, source.format.height));
  const std::string origin =
      !setup.camera.empty()
          ? file_name(setup.camera)
          : (focal == FocalSource::kGuess ? "a guess" : (focal == FocalSource::kGiven ? "given" : "estimated"));
  fact(fmt::format("Focal length {:.0f} px, {}", desk.loop.shown_camera().fx, origin));
  action_button(ui, "Calibrate...", {'k'}, row_share(2));
  ImGui::SameLine();
  if (button("Open...", row_share(setup.camera.empty() ? 2 : 4))) ui.browse(FileKind::kCalibration);
  tooltip("A calibration from OpenCV, ROS, Kalibr, COLMAP, Gyroflow, MATLAB and others");
  if (!setup.camera.empty()) {
    ImGui::SameLine();
    if (button("Forget##calibration", row_share(4))) desk.forget_calibration();
  }
  if (!source.live) return;
  ImGui::Checkbox("Mirror the preview", &desk.settings.mirror);
  tooltip("What is saved is never mirrored   ( M )");
  if (!desk.locks) return;
  for (const auto& [label, lock] :
       {std::pair{"Lock the exposure", Lock::kExposure}, {"Lock the focus", Lock::kFocus}}) {
    bool held = desk.locks->holds(lock);
    ImGui::BeginDisabled(!desk.locks->offers(lock));
    if (ImGui::Checkbox(label, &held)) desk.set_lock(lock, held);
    ImGui::EndDisabled();
    tooltip(!desk.locks->offers(lock) ? "This camera has no such control"
            : lock == Lock::kFocus    ? "Focusing changes the focal length, so lock it to calibrate"
                                      : "With the white balance. It keeps a panorama even");
  }
}

void show_scene_tab(Ui& ui) {
  show_target(ui);
  show_camera(ui);
  heading("Panorama and map");
  DisplaySettings& settings = ui.desk.loop.settings;
  for (const auto& [name, projection] : kProjectionLabels) {
    if (projection != Projection::kSphere) ImGui::SameLine();
    if (ImGui::RadioButton(name, settings.projection == projection)) settings.project(projection);
  }
  ImGui::Checkbox("Outside view in Side by side", &ui.desk.settings.outside);
  action_button(ui, "Stitch photos...", {'j'}, row_share(1));
  action_button(ui, "Floor, origin and scale...", {'g'}, row_share(1));
  action_button(ui, "Start again", {'n'}, row_share(1));
  if (ui.desk.loop.setup().map && button("Forget the saved map", row_share(1))) ui.desk.forget_saved_map();
  heading("Scene file");
  fact(ui.desk.scene_path().empty() ? "Not saved" : file_name(ui.desk.scene_path()));
  action_button(ui, "Save##scene", {'s', true}, row_share(2));
  ImGui::SameLine();
  if (button("Save as...", row_share(2))) ui.browse(FileKind::kSceneToSave);
}

void show_animations(ModelChoice& choice) {
  const std::vector<render::Animation>& animations = choice.model->animations;
  const auto name = [&](int index) {
    if (index == render::kNoAnimation || animations.empty()) return std::string("None");
    if (index == render::kAllAnimations) return std::string("All at once");
    return animations.at(index).name.empty() ? fmt::format("Animation {}", index) : animations.at(index).name;
  };
  ImGui::BeginDisabled(animations.empty());
  if (ImGui::BeginCombo("Animation", name(choice.animation).c_str())) {
    const int first = animations.size() > 1 ? render::kAllAnimations : render::kNoAnimation;
    for (int index = first; index < std::ssize(animations); ++index) {
      if (list_row(name(index), index == choice.animation)) choice.animation = index;
    }
    ImGui::EndCombo();
  }
  ImGui::EndDisabled();
}

/// On an anchor, a model is sized by its distance, so its lengths are shares of its width.
void show_placement(PlacedModel& model, bool in_metres) {
  Placement& placement = model.choice.placement;
  const auto slider = [](const char* label, float& value, float unit, float low, float high, const char* format,
                         ImGuiSliderFlags flags = 0) {
    float shown = value * unit;
    if (ImGui::SliderFloat(label, &shown, low * unit, high * unit, format, flags | ImGuiSliderFlags_AlwaysClamp))
      value = shown / unit;
  };
  const Upright surface = model.needs_raising_on();
  bool raised = model.choice.upright == surface;
  if (ImGui::Checkbox(surface == Upright::kWall ? "Upright on a wall" : "Upright on a floor", &raised))
    model.choice.upright = raised ? surface : Upright::kNone;
  tooltip(surface == Upright::kWall ? "It stands in front of the wall, and faces out" : "It stands on its bottom edge");
  const float reach = 2 * model.target_size_m().x;
  slider("Size", placement.size, 100, Placement::kLeastSize, Placement::kMostSize, "%.0f%%",
         ImGuiSliderFlags_Logarithmic);
  slider("Turn", placement.turn, 180 / kPi, -kPi, kPi, "%.0f°");
  slider("Tilt", placement.tilt, 180 / kPi, -kPi / 2, kPi / 2, "%.0f°");
  const float unit = in_metres ? 100 : 100 / model.target_size_m().x;
  const char* length = in_metres ? "%.1f cm" : "%.0f%% of its width";
  slider("Right", placement.shift_m.x, unit, -reach, reach, length);
  slider("Forward", placement.shift_m.y, unit, -reach, reach, length);
  slider("Lift", placement.shift_m.z, unit, -reach, reach, length);
  if (button("Put it back", row_share(1))) placement = {};
  aside("On the video: drag to move it, drag with the right button to turn it, and scroll to size it.");
}

void show_model_tab(Ui& ui) {
  Desk& desk = ui.desk;
  ImGui::PushItemWidth(-scaled(84));
  heading("Model");
  if (const int targets = static_cast<int>(desk.loop.models().size()); targets > 1) {
    int number = lesser(static_cast<int>(desk.selected_model) + 1, targets);
    ImGui::SliderInt(desk.on_target() ? "Target###place" : "Anchor###place", &number, 1, targets, "%d",
                     ImGuiSliderFlags_AlwaysClamp);
    desk.selected_model = number - 1;
  }
  ModelChoice& choice = desk.model().choice;
  fact(!choice.model ? "None" : (choice.name.empty() ? "The built-in orrery" : file_name(choice.name)));
  if (button("Open...", row_share(3))) ui.browse(FileKind::kModel);
  tooltip("A .glb or .gltf file, an image or a video");
  for (const bool built_in : {true, false}) {
    ImGui::SameLine();
    if (button(built_in ? "Built-in" : "None", row_share(3))) desk.choose_model(built_in);
  }
  if (choice.model) {
    show_animations(choice);
    ImGui::Checkbox("Shadow", &desk.loop.shadows);
    ImGui::SameLine();
    ImGui::Checkbox("Occlusion", &desk.loop.settings.occlusion);
    tooltip("Real things hide the models");
    heading("Place");
    show_placement(desk.model(), desk.on_target());
  }
  ImGui::PopItemWidth();
}

}  // namespace

void show_side_panel(Ui& ui) {
  if (ui.desk.target_draft) return show_target_steps(ui, *ui.desk.target_draft);
  if (ui.desk.calibration_draft) return show_calibration_steps(ui, *ui.desk.calibration_draft);
  if (ui.desk.world_draft) return show_world_steps(ui, *ui.desk.world_draft);
  for (const auto& [label, tab] :
       {std::pair{"Scene", Tab::kScene}, {"Model", Tab::kModel}, {"Tracking", Tab::kTracking}}) {
    if (tab != Tab::kScene) ImGui::SameLine();
    if (button(label, row_share(3), ui.tab == tab)) ui.tab = tab;
  }
  if (ui.tab == Tab::kScene) show_scene_tab(ui);
  if (ui.tab == Tab::kModel) show_model_tab(ui);
  if (ui.tab == Tab::kTracking) show_tracking_tab(ui);
}

}  // namespace orrery::app
