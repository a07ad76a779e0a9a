// The dialog in which a set of photos becomes a panorama.
#include <fmt/format.h>

#include "ui/parts.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

void show_progress_line(const PhotoDraft& draft) {
  const std::optional<PhotoDraft::Result>& result = draft.result();
  if (const auto progress = draft.progress()) return ImGui::ProgressBar(progress->second, {-1, 0}, progress->first);
  ImGui::AlignTextToFramePadding();
  if (!result) return paragraph(draft.failure(), kBadColour);
  const PhotoGroup& group = result->groups[0];
  paragraph(fmt::format("{} of {} photos{}; about {}x{} pixels", group.photos.size(), result->reasons.size(),
                        group.closed ? ", a full turn" : "", result->preview.full_size.width,
                        result->preview.full_size.height));
  if (!result->doubt.empty()) paragraph("Warning: " + result->doubt, kDoubtColour);
}

void show_photo_choices(PhotoDraft& draft) {
  PhotoDraft::Choices& choices = draft.choices;
  for (const auto& [name, projection] : kProjectionLabels) {
    if (ImGui::RadioButton(name, !choices.flat && choices.projection == projection))
      std::tie(choices.projection, choices.flat) = std::pair(projection, false);
    ImGui::SameLine();
  }
  if (ImGui::RadioButton("Flat", choices.flat)) choices.flat = true;
  tooltip("The camera moved over a plane: a map, a whiteboard or the ground");
  ImGui::SameLine(0, scaled(24));
  ImGui::Checkbox("Crop", &choices.crop);
  tooltip("To the largest full rectangle");
  const std::optional<PhotoDraft::Result>& result = draft.result();
  if (!result || result->panoramas < 2) return;
  ImGui::SameLine(0, scaled(24));
  const std::size_t shown = choices.panorama < result->panoramas ? choices.panorama : 0;
  if (button(fmt::format("Panorama {} of {}: show the next###next", shown + 1, result->panoramas).c_str()))
    choices.panorama = (shown + 1) % result->panoramas;
}

void show_photo_list(PhotoDraft& draft) {
  PhotoDraft::Choices& choices = draft.choices;
  const std::optional<PhotoDraft::Result>& result = draft.result();
  ImGui::BeginChild("photos", {0, -ImGui::GetFrameHeightWithSpacing()}, true);
  for (int i = 0; i < std::ssize(choices.paths); ++i) {
    ImGui::PushID(i);
    bool used = !choices.left_out.contains(i);
    if (ImGui::Checkbox("##used", &used) && choices.left_out.erase(i) == 0) choices.left_out.insert(i);
    ImGui::PopID();
    ImGui::SameLine();
    ImGui::TextUnformatted(std::filesystem::path(choices.paths[i]).filename().c_str());
    const char* reason = result && i < std::ssize(result->reasons) ? result->reasons[i] : nullptr;
    if (!used || reason == nullptr) continue;
    ImGui::SameLine(0, scaled(24));
    ImGui::TextColored(ImColor(kDoubtColour), "Left out, since %s", reason);
  }
  ImGui::EndChild();
}

}  // namespace

void show_preview(Ui& ui, const Preview& preview, Vec2 area) {
  const Vec2 corner = from_imgui(ImGui::GetCursorScreenPos());
  ImGui::Dummy(to_imgui(area));
  if (!preview.picture) return;
  ui.picture = preview.picture;
  const Vec2 size = to_vec2(ui.picture->size.width, ui.picture->size.height);
  const Vec2 half = 0.5F * lesser(area.x / size.x, area.y / size.y) * size;
  const Vec2 centre = corner + 0.5F * area;
  ImGui::GetWindowDrawList()->AddImage(reinterpret_cast<ImTextureID>(&ui), to_imgui(centre - half),
                                       to_imgui(centre + half));
}

void show_photo_draft(Ui& ui, PhotoDraft& draft) {
  const Vec2 room = from_imgui(ImGui::GetContentRegionAvail());
  show_preview(ui, draft.result() ? draft.result()->preview : Preview{}, {room.x, 0.45F * room.y});
  show_progress_line(draft);
  show_photo_choices(draft);
  show_photo_list(draft);
  const bool ready = draft.can_save();
  ImGui::BeginDisabled(!ready);
  if (button("Save the panorama", 0, ready) || (ready && ui.take(Key::kEnter))) ui.desk.save_photos();
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (button("Close") || ui.take(Key::kEscape)) ui.desk.close_photos();
  ImGui::SameLine();
  aside("Untick a photo to leave it out. Drop more to add them.");
}

}  // namespace orrery::app
