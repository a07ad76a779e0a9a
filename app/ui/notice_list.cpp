// The notices that lie on the views.
#include "ui/parts.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {

void show_notices(Ui& ui, const render::Rect& area) {
  std::vector<Notice> notices = ui.desk.notices.current();
  if (!ui.desk.doing().empty()) notices.push_back({Notice::Kind::kNews, ui.desk.doing() + "..."});
  if (notices.empty() || area.size.empty()) return;
  const float width = lesser(scaled(640), size_of(area).x);
  const Vec2 padding{scaled(12), scaled(8)};
  const float cross = ImGui::GetFontSize();
  const float wrap = greater(width - 3 * padding.x - cross, 1.0F);
  Vec2 corner = corner_of(area) + Vec2{std::floor(0.5F * (size_of(area).x - width)), scaled(44)};
  // They are drawn over any dialog, and at once: a window of their own would be laid out for a frame first.
  ImDrawList& list = *ImGui::GetForegroundDrawList();
  for (const Notice& notice : notices) {
    const ImU32 colour = std::array{kGoodColour, kDoubtColour, kBadColour}.at(static_cast<std::size_t>(notice.kind));
    const Vec2 end =
        corner + Vec2{width, ImGui::CalcTextSize(notice.text.c_str(), nullptr, false, wrap).y + 2 * padding.y};
    list.AddRectFilled(to_imgui(corner), to_imgui(end), ImGui::GetColorU32(ImGuiCol_PopupBg));
    list.AddRectFilled(to_imgui(corner), {corner.x + scaled(5), end.y}, colour);
    list.AddText(nullptr, 0, to_imgui(corner + padding), ImGui::GetColorU32(ImGuiCol_Text), notice.text.c_str(),
                 nullptr, wrap);
    list.AddText({end.x - padding.x - 0.7F * cross, corner.y + padding.y}, ImGui::GetColorU32(ImGuiCol_TextDisabled),
                 "×");
    if (ImGui::IsMouseHoveringRect(to_imgui(corner), to_imgui(end), false)) {
      ui.on_notice = true;
      if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) ui.desk.notices.dismiss(notice.text);
    }
    corner.y = end.y + scaled(6);
  }
}

}  // namespace orrery::app
