#include <fmt/format.h>

#include <algorithm>

#include "ui/parts.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

constexpr double kSkipSeconds = 5;

void skip(Desk& desk, double seconds) { desk.playback.seek(desk.loop, desk.playback.position(desk.loop) + seconds); }
void flip(bool& value) { value = !value; }
void zoom(Settings& settings, float step) { settings.zoom = clamp(settings.zoom + step, kLeastZoom, kMostZoom); }

void next_projection(Ui& ui) {
  DisplaySettings& settings = ui.desk.loop.settings;
  const Projection now = settings.projection;
  settings.project(now == Projection::kSphere
                       ? Projection::kCylinder
                       : (now == Projection::kCylinder ? Projection::kPlane : Projection::kSphere));
}

void next_animation(Ui& ui) {
  ModelChoice& choice = ui.desk.model().choice;
  if (!choice.model) return;
  const int count = static_cast<int>(choice.model->animations.size());
  // Each in turn, then all if there are several, and then none.
  const int after_last = count > 1 ? render::kAllAnimations : render::kNoAnimation;
  choice.animation = choice.animation + 1 < count ? choice.animation + 1 : after_last;
}

void stitch_photos(Ui& ui) {
  const std::vector<std::string>& images = ui.desk.loop.source().images;
  images.empty() ? ui.browse(FileKind::kPhotoFolder) : ui.desk.open_photos(images);
}

void escape(Ui& ui) {
  if (std::exchange(ui.desk.fullscreen, false)) return;
  if (ui.desk.notices.current().empty()) ui.desk.cancel_draft();
  ui.desk.notices.dismiss("");
}

constexpr std::array kActions{
    Action{{'o'}, "O", "Open a video, scene, picture, model or calibration", [](Ui& ui) { ui.browse(FileKind::kAny); }},
    Action{{'c'}, "C", "Choose a camera", [](Ui& ui) { ui.webcams = list_webcams(); }},
    Action{{'t'}, "T", "Make a target from the view", [](Ui& ui) { ui.desk.begin_target(); }},
    Action{{'x'}, "X", "Add a marker to the targets", [](Ui& ui) { ui.marker.emplace(MarkerDraft{}); }},
    Action{{'k'}, "K", "Calibrate with a chessboard", [](Ui& ui) { ui.desk.begin_calibration(); }},
    Action{{'g'}, "G", "Set the floor, the origin and the scale", [](Ui& ui) { ui.desk.begin_world(); }},
    Action{{'n'}, "N", "Start again: forget the map and the panorama", [](Ui& ui) { ui.desk.start_again(); }},
    Action{{'1'}, "1", "The AR view", [](Ui& ui) { ui.desk.settings.view = View::kAr; }},
    Action{{'2'}, "2", "The panorama", [](Ui& ui) { ui.desk.settings.view = View::kPanorama; }},
    Action{{'3'}, "3", "The scene from outside", [](Ui& ui) { ui.desk.settings.view = View::kOutside; }},
    Action{{'4'}, "4", "Side by side", [](Ui& ui) { ui.desk.settings.view = View::kSideBySide; }},
    Action{{'5'}, "5", "The depth of the real scene", [](Ui& ui) { ui.desk.settings.view = View::kDepth; }},
    Action{{'v'}, "V", "The panorama's next projection", next_projection},
    Action{{'a'}, "A", "The model's next animation", next_animation},
    Action{{'m'}, "M", "Mirror a camera's preview", [](Ui& ui) { flip(ui.desk.settings.mirror); }},
    Action{{'h'}, "H", "Hide or show the side panel", [](Ui& ui) { flip(ui.desk.settings.panel); }},
    Action{{Key::kF1}, "F1", "Keys and gestures", [](Ui& ui) { ui.help = true; }},
    Action{{Key::kF11}, "F11", "The AR view alone, on the whole screen", [](Ui& ui) { flip(ui.desk.fullscreen); }},
    Action{{Key::kEscape}, "Esc", "Leave the full screen, dismiss messages, or cancel", escape},
    Action{{' '}, "Space", "Pause or play", [](Ui& ui) { ui.desk.playback.toggle(ui.desk.loop); }},
    Action{{','}, ",", "One frame back", [](Ui& ui) { ui.desk.playback.step(ui.desk.loop, true); }},
    Action{{'.'}, ".", "One frame on", [](Ui& ui) { ui.desk.playback.step(ui.desk.loop, false); }},
    Action{{Key::kLeft}, "Left", "Five seconds back", [](Ui& ui) { skip(ui.desk, -kSkipSeconds); }},
    Action{{Key::kRight}, "Right", "Five seconds on", [](Ui& ui) { skip(ui.desk, kSkipSeconds); }},
    Action{{Key::kHome}, "Home", "To the start", [](Ui& ui) { ui.desk.playback.seek(ui.desk.loop, 0); }},
    Action{{'l'}, "L", "Loop the file", [](Ui& ui) { flip(ui.desk.playback.loops); }},
    Action{{'['}, "[", "Render from this frame on", [](Ui& ui) { ui.desk.mark(false); }},
    Action{{']'}, "]", "Render up to this frame", [](Ui& ui) { ui.desk.mark(true); }},
    Action{{'f'}, "F", "Render those frames of the solved clip, with its sound", [](Ui& ui) { ui.desk.render_clip(); }},
    Action{{'s'}, "S", "Save a screenshot of the AR view", [](Ui& ui) { ui.desk.screenshot(false); }},
    Action{{'w'}, "W", "Save a screenshot of the window", [](Ui& ui) { ui.desk.screenshot(true); }},
    Action{{'r'}, "R", "Start or stop recording the AR view", [](Ui& ui) { ui.desk.saver.toggle_recording(); }},
    Action{{'p'}, "P", "Save the panorama", [](Ui& ui) { ui.desk.saver.request(Export::kPanorama); }},
    Action{{'j'}, "J", "Stitch a set of photos", stitch_photos},
    Action{{'b'}, "B", "Export the shot for Blender", [](Ui& ui) { ui.desk.saver.request(Export::kBlender); }},
    Action{{'e'},
           "E",
           "Export the camera, the models and the map as glTF",
           [](Ui& ui) { ui.desk.saver.request(Export::kGltf); }},
    Action{{'+'}, "+", "Larger text", [](Ui& ui) { zoom(ui.desk.settings, 0.25F); }},
    Action{{'-'}, "-", "Smaller text", [](Ui& ui) { zoom(ui.desk.settings, -0.25F); }},
    Action{{'s', true}, "Ctrl+S", "Save the scene", [](Ui& ui) { ui.save_scene(); }},
    Action{{'q', true}, "Ctrl+Q", "Quit", [](Ui& ui) { ui.desk.quit(); }}};

}  // namespace

std::span<const Action> actions() { return kActions; }

void run_action(Ui& ui, const Key& key) {
  // Caps Lock does not matter, and nor does Ctrl where people are used to it.
  Key plain{key.code >= 'A' && key.code <= 'Z' ? key.code - 'A' + 'a' : key.code, key.ctrl};
  if (plain.code == '=') plain.code = '+';
  if (plain.code == '?') plain.code = Key::kF1;
  if (std::u32string_view(U"o+-").find(plain.code) != std::u32string_view::npos) plain.ctrl = false;
  if (const auto* action = std::ranges::find(kActions, plain, &Action::key); action != kActions.end()) action->run(ui);
}

void action_button(Ui& ui, const char* label, const Key& key, float width, bool highlighted) {
  const Action& action = *std::ranges::find(kActions, key, &Action::key);
  if (button(label, width, highlighted)) action.run(ui);
  tooltip(fmt::format("{}   ( {} )", action.help, action.key_name));
}

}  // namespace orrery::app
