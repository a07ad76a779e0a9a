// The line at the foot of the window, which says how tracking goes.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ui/parts.hpp"
#include "ui/status.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

Status status_of(Desk& desk) {
  if (!desk.source_failure.empty())
    return {Status::Health::kBad, "The source has stopped", desk.source_failure,
            "Choose the camera again, or open a file."};
  if (desk.awaits_webcam())
    return {Status::Health::kBad, "The camera is gone", "", "Plug it in again, and it will carry on."};
  if (const std::optional<std::size_t> frame = desk.loop.solved_frame(); frame && desk.loop.has_frame())
    return describe_solved(desk.loop.solved()->solution, *frame);
  const TrackingResult& state = desk.loop.result();
  if (desk.loop.has_saved_map() && state.state != TrackingState::kLost && state.frame_of_reference != 0)
    return {Status::Health::kDoubtful, "Looking for the saved map's room", "", kFindRoomAdvice};
  const float error_px = desk.loop.shown().error_px;
  const std::vector<Target>& targets = desk.loop.setup().targets;
  if (targets.empty() || desk.loop.has_saved_map() || desk.loop.setup().track == TrackMode::kRotation)
    return describe_tracking(state, error_px, "", desk.loop.footage());
  return describe_tracking(state, error_px,
                           std::filesystem::path(targets.at(greater(state.world_target, 0)).name).filename(),
                           desk.loop.footage());
}

std::string pace_of(Desk& desk) {
  if (const std::vector<std::string> names = desk.saver.under_way(); !names.empty())
    return fmt::format("Saving {}...", fmt::join(names, ", "));
  if (const SceneSaver* scene = desk.scene_saver()) {
    if (!scene->awaits_solve()) return "Saving the scene...";
    return fmt::format("Solving for the saved scene: {:.0f}%. Quit again to go without",
                       100 * desk.solving().value_or(0));
  }
  if (desk.target_draft) return "Frozen";
  if (const std::optional<float> share = desk.solving()) return fmt::format("Solving: {:.0f}%", 100 * *share);
  if (desk.loop.queue().ended()) return "Ended";
  if (desk.playback.paused) return "Paused";
  const float rate = desk.frames_per_second();
  return rate > 0 ? fmt::format("{:.0f} frames a second", rate) : "";
}

}  // namespace

void show_status(Ui& ui) {
  Status status = status_of(ui.desk);
  if ((ui.desk.drafting() || ui.desk.world_draft) && ui.desk.source_failure.empty())
    status.advice.clear();  // The side panel has its own.
  const ImU32 colour =
      std::array{kPlainColour, kGoodColour, kDoubtColour, kBadColour}.at(static_cast<std::size_t>(status.health));
  const float line = ImGui::GetTextLineHeight();
  ImGui::GetWindowDrawList()->AddCircleFilled(
      to_imgui(from_imgui(ImGui::GetCursorScreenPos()) + 0.5F * Vec2{line, line}), 0.35F * line, colour);
  ImGui::Indent(1.4F * line);
  ImGui::TextColored(ImColor(colour), "%s", status.headline.c_str());
  ImGui::SameLine(0, line);
  ImGui::TextDisabled("%s", status.detail.c_str());
  const std::string pace = pace_of(ui.desk);
  const float left = ImGui::GetWindowContentRegionMax().x - ImGui::CalcTextSize(pace.c_str()).x;
  if (left > ImGui::GetItemRectMax().x + line) {
    ImGui::SameLine();
    ImGui::SetCursorPosX(left);
    ImGui::TextDisabled("%s", pace.c_str());
  }
  ImGui::TextUnformatted(status.advice.c_str());
  if (ImGui::GetItemRectMax().x > ImGui::GetWindowWidth()) tooltip(status.advice);
  ImGui::Unindent(1.4F * line);
}

}  // namespace orrery::app
