// The parts of the window. Each is built anew in every frame of ImGui, at its cursor.
#pragma once

#include <span>

#include "ui/desk.hpp"
#include "ui/file_dialog.hpp"
#include "ui/key.hpp"

namespace orrery::app {

enum class Tab { kScene, kModel, kTracking };

inline constexpr std::array<std::pair<const char*, Projection>, 3> kProjectionLabels{
    {{"Sphere", Projection::kSphere}, {"Cylinder", Projection::kCylinder}, {"Plane", Projection::kPlane}}};

/// While markers are being named.
struct MarkerDraft {
  std::size_t dictionary = 0;
  std::array<char, 16> ids{'0'};
  float side_cm = 5;
};

/// What the parts keep between frames, beside the desk.
struct Ui {
  explicit Ui(Desk& own) : desk(own) {}

  Desk& desk;
  Key key;  ///< Of this frame, until a part takes it.
  Tab tab = Tab::kScene;
  std::optional<FileDialog> file_dialog;
  std::optional<std::vector<Webcam>> webcams;  ///< While one is being chosen.
  std::optional<float> picture_width_cm;       ///< While the first of the desk's pictures is asked about.
  std::optional<MarkerDraft> marker;
  std::shared_ptr<const render::PanelPicture> picture;  ///< Of this frame: the one that a part shows.
  bool help = false;
  bool on_notice = false;       ///< The pointer is.
  std::size_t held_corner = 0;  ///< Of a target's draft: the one that is dragged, or that would be.
  std::vector<float> stage_ms;  ///< Smoothed, to be readable.

  bool in_dialog() const {
    return file_dialog || webcams || marker || help || desk.question || desk.photo_draft || !desk.pictures.empty();
  }
  /// Whether that key was pressed. No other part then gets it.
  bool take(char32_t code) { return key == Key{code} && std::exchange(key, {}).code != 0; }
  void browse(FileKind kind) {
    file_dialog.emplace(kind, is_for_saving(kind) ? desk.settings.save_folder : desk.settings.open_folder);
  }
  /// To its file, or else to one that is asked for.
  void save_scene() {
    if (desk.scene_path().empty()) return browse(FileKind::kSceneToSave);
    desk.save_scene(desk.scene_path());
  }
};

/// Something that a key does, and often a button too.
struct Action {
  Key key;
  const char* key_name;
  const char* help;
  void (*run)(Ui& ui);
};

std::span<const Action> actions();
void run_action(Ui& ui, const Key& key);
/// A button for the action of that key, with its help as a tooltip.
void action_button(Ui& ui, const char* label, const Key& key, float width = 0, bool highlighted = false);

void show_toolbar(Ui& ui);
/// `transport_rows` high.
void show_transport(Ui& ui);
int transport_rows(const Desk& desk);
/// Of a clip that is solved, or is being solved.
void show_timeline(Desk& desk, Vec2 size);
/// Two lines.
void show_status(Ui& ui);

void show_side_panel(Ui& ui);
void show_tracking_tab(Ui& ui);
void show_target_steps(Ui& ui, TargetDraft& draft);
void show_calibration_steps(Ui& ui, CalibrationDraft& draft);
void show_world_steps(Ui& ui, WorldDraft& draft);

/// The controls that lie on the views.
void show_ar_view(Ui& ui, const render::Rect& area);
void show_panorama_view(Ui& ui, const render::Rect& area);
void show_outside_view(Ui& ui, const render::Rect& area);

/// As large as it fits in that area. There can be one in a frame.
void show_preview(Ui& ui, const Preview& preview, Vec2 area);
void show_photo_draft(Ui& ui, PhotoDraft& draft);

void show_dialogs(Ui& ui);
/// At the top of `area`.
void show_notices(Ui& ui, const render::Rect& area);

}  // namespace orrery::app
