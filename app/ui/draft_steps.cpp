// The side panel while a target or a calibration is being made, or the world's frame is being set.
#include <fmt/format.h>

#include "ui/parts.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

void show_board_form(Ui& ui, CalibrationDraft& draft) {
  paragraph("Show the camera a flat chessboard from many sides. Count the inner corners, where four squares meet.");
  ImGui::PushItemWidth(-scaled(118));
  ImGui::InputInt("Corners across", &draft.columns);
  ImGui::InputInt("Corners down", &draft.rows);
  ImGui::InputFloat("Square, mm", &draft.square_mm, 0, 0, "%g");
  int lens = static_cast<int>(draft.lens);
  ImGui::Combo("Lens", &lens, "Ordinary\0Wide\0Fisheye\0");
  draft.lens = static_cast<LensOption>(lens);
  ImGui::PopItemWidth();
  if (button("Save this board to print", row_share(1))) ui.desk.print_board();
  ImGui::Spacing();
  if (button("Start", row_share(2), true) || ui.take(Key::kEnter)) ui.desk.start_calibrator();
}

void show_board_progress(Ui& ui, Calibrator& calibrator) {
  const Calibrator::Progress& progress = calibrator.progress();
  const bool live = ui.desk.loop.source().live;
  paragraph(live ? "Move the board slowly until the whole picture is green, and tilt it every way. It ends by itself "
                   "when it has enough."
                 : "The file is searched for the board. Green is where it has been.");
  ImGui::ProgressBar(progress.coverage.share, {row_share(1), 0}, "");
  paragraph(fmt::format("{} views cover {:.0f}%", progress.views, 100 * progress.coverage.share));
  ImGui::BeginDisabled(progress.views < kMinViews || calibrator.concluding());
  if (button("Finish", row_share(2), true) || (progress.views >= kMinViews && ui.take(Key::kEnter)))
    calibrator.conclude();
  ImGui::EndDisabled();
}

void show_board_advice(const Calibrator& calibrator) {
  const Calibrator::Progress& progress = calibrator.progress();
  if (calibrator.concluding()) return paragraph("Fitting the lens...");
  if (!progress.objection.empty()) paragraph("Not yet: " + progress.objection + ".", kDoubtColour);
  if (progress.views > 0) aside("Least covered: " + progress.coverage.barest + ".");
  if (progress.last.corners.empty())
    paragraph("No board is in view. One without markers must all show, with its margin. Check the count of corners.",
              kDoubtColour);
}

}  // namespace

void show_target_steps(Ui& ui, TargetDraft& draft) {
  paragraph("Make a target", kAccentColour);
  paragraph("The picture is frozen.");
  paragraph(
      "1. Drag the four corners onto those of a book, a poster or another flat picture. Its top lies between 1 and 2.");
  paragraph("2. Type its real width.");
  ImGui::PushItemWidth(-scaled(110));
  // Whatever is typed is the width, unless another field was chosen.
  if (!ImGui::IsAnyItemActive() && !ImGui::IsMouseDown(ImGuiMouseButton_Left) &&
      !ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !ui.in_dialog())
    ImGui::SetKeyboardFocusHere();
  ImGui::InputFloat("Width, cm", &draft.width_cm, 0, 0, "%g");
  float height = ui.desk.draft_height_cm();
  if (ImGui::InputFloat("Height, cm", &height, 0, 0, "%.4g")) draft.height_cm = height;
  ImGui::PopItemWidth();
  aside(draft.height_cm ? "The height is as you typed it."
                        : "The height is measured from the view. Type it if you know better.");
  ImGui::Spacing();
  if (button("Track it", row_share(2), true) || ui.take(Key::kEnter)) ui.desk.make_target();
  ImGui::SameLine();
  if (button("Cancel", row_share(2))) ui.desk.cancel_draft();
  aside("It tracks best if it is large, sharp and facing the camera now, with no fingers or glare on it.");
}

void show_world_steps(Ui& ui, WorldDraft& draft) {
  using Part = WorldDraft::Part;
  Desk& desk = ui.desk;
  WorldMarks marks = desk.loop.world;
  paragraph("Floor, origin and scale", kAccentColour);
  for (const auto& [label, part] :
       {std::pair{"Floor", Part::kFloor}, {"Origin", Part::kOrigin}, {"Scale", Part::kScale}}) {
    if (part != Part::kFloor) ImGui::SameLine();
    if (button(label, row_share(3), draft.part == part)) draft = {part};
  }
  ImGui::SetNextItemWidth(-scaled(110));
  ImGui::BeginDisabled(draft.part != Part::kScale);
  if (ImGui::InputFloat("Distance, m", &marks.metres, 0, 0, "%g") && marks.metres > 0 && std::isfinite(marks.metres))
    desk.choose_world(marks);
  ImGui::EndDisabled();
  if (ImGui::Checkbox("Level the path and the splat model", &marks.level)) desk.choose_world(marks);
  tooltip("With no target, the Blender and glTF scenes are always level, and any mark levels all that is exported");
  if (button("Done", row_share(2), true)) desk.cancel_draft();
  ImGui::SameLine();
  if (button("Forget all", row_share(2))) {
    draft.clicks.clear();
    desk.choose_world({});
  }
  paragraph(std::array{"Click the floor. Two more clicks, far apart, lay it through all three points.",
                       "Click the place that is to be the origin.",
                       "Click two points, and type how far apart they really are."}
                .at(static_cast<std::size_t>(draft.part)));
  aside("The clicks may be in different frames. Detail near them helps.");
  aside(fmt::format("The floor is {}, the origin is {}, and the scale is {}.",
                    marks.floor.empty() ? "as it was found" : "marked", marks.origin.empty() ? "not marked" : "marked",
                    marks.scale.empty() ? "not marked" : "marked"));
  if (!desk.loop.solved()) aside("The marks take effect when the frames are solved.");
}

void show_calibration_steps(Ui& ui, CalibrationDraft& draft) {
  paragraph("Calibrate", kAccentColour);
  if (draft.calibrator) {
    show_board_progress(ui, *draft.calibrator);
  } else {
    show_board_form(ui, draft);
  }
  ImGui::SameLine();
  if (button("Cancel", row_share(2))) ui.desk.cancel_draft();
  if (draft.calibrator) show_board_advice(*draft.calibrator);
}

}  // namespace orrery::app
