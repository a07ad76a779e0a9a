#include "ui/widgets.hpp"

#include <filesystem>

namespace orrery::app {
namespace {

constexpr float kFontSize = 16;

void build_font(float scale) {
  // Latin, Greek, Cyrillic and punctuation.
  static constexpr std::array<ImWchar, 7> kGlyphs{0x20, 0x24F, 0x370, 0x4FF, 0x2010, 0x2027, 0};
  ImFontAtlas& fonts = *ImGui::GetIO().Fonts;
  fonts.Clear();
  ImFontConfig config;
  config.SizePixels = std::round(kFontSize * scale);
  config.OversampleH = 2;
  for (const char* folder : {"truetype/dejavu", "dejavu-sans-fonts", "TTF", "truetype", "dejavu"}) {
    const std::filesystem::path path = std::filesystem::path("/usr/share/fonts") / folder / "DejaVuSans.ttf";
    if (std::error_code ignored; fonts.Fonts.empty() && std::filesystem::exists(path, ignored))
      fonts.AddFontFromFileTTF(path.c_str(), config.SizePixels, &config, kGlyphs.data());
  }
  if (fonts.Fonts.empty()) fonts.AddFontDefault(&config);
  fonts.Build();
}

}  // namespace

void set_style(float scale) {
  build_font(scale);
  ImGuiStyle& style = ImGui::GetStyle() = {};
  style.WindowBorderSize = 0;
  style.WindowPadding = {14, 12};
  style.FramePadding = {9, 5};
  style.ItemSpacing = {6, 7};
  style.FrameRounding = style.GrabRounding = style.PopupRounding = style.WindowRounding = 4;
  style.DisabledAlpha = 0.45F;
  style.ScaleAllSizes(scale);
  const auto paint = [&](std::initializer_list<ImGuiCol> parts, ImColor colour) {
    for (const ImGuiCol part : parts) style.Colors[part] = colour;
  };
  paint({ImGuiCol_WindowBg}, {25, 28, 36});
  paint({ImGuiCol_PopupBg}, {33, 37, 48});
  paint({ImGuiCol_Text}, {226, 228, 234});
  paint({ImGuiCol_TextDisabled}, {152, 158, 174});
  paint({ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Separator, ImGuiCol_TitleBgActive, ImGuiCol_Header}, {48, 54, 70});
  paint({ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_Border}, {66, 74, 96});
  paint({ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive}, {84, 94, 120});
  paint({ImGuiCol_CheckMark, ImGuiCol_PlotHistogram, ImGuiCol_PlotLines}, kAccentColour);
  paint({ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive}, {136, 108, 58});  // Values are written over them.
  paint({ImGuiCol_ModalWindowDimBg}, {0, 0, 0, 110});
  paint({ImGuiCol_ScrollbarBg}, {0, 0, 0, 0});
}

float scaled(float length) { return std::round(length * ImGui::GetFontSize() / kFontSize); }

void paragraph(const std::string& text) {
  ImGui::PushTextWrapPos(0);
  ImGui::TextUnformatted(text.c_str());
  ImGui::PopTextWrapPos();
}

void paragraph(const std::string& text, ImU32 colour) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  paragraph(text);
  ImGui::PopStyleColor();
}

void aside(const std::string& text) { paragraph(text, ImGui::GetColorU32(ImGuiCol_TextDisabled)); }

bool list_row(const std::string& text, bool selected, ImGuiSelectableFlags flags) {
  const ImVec2 start = ImGui::GetCursorScreenPos();
  ImGui::PushID(static_cast<int>(ImGui::GetCursorPosY()));
  const float width = greater(ImGui::CalcTextSize(text.c_str()).x, ImGui::GetContentRegionAvail().x);
  const bool chosen = ImGui::Selectable("##row", selected, flags, {width, 0});
  ImGui::PopID();
  ImGui::GetWindowDrawList()->AddText(start, ImGui::GetColorU32(ImGuiCol_Text), text.c_str());
  return chosen;
}

void heading(const char* text) {
  ImGui::Dummy({0, scaled(4)});
  paragraph(text, kAccentColour);
}

void tooltip(const std::string& text) {
  if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsAnyItemActive()) return;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(scaled(360));
  ImGui::TextUnformatted(text.c_str());
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

float row_share(int buttons) {
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  return std::floor((ImGui::GetWindowContentRegionMax().x - ImGui::GetWindowContentRegionMin().x + gap) /
                        static_cast<float>(buttons) -
                    gap);
}

bool button(const char* label, float width, bool highlighted) {
  if (highlighted) {
    for (const ImGuiCol part : {ImGuiCol_Button, ImGuiCol_ButtonHovered, ImGuiCol_ButtonActive})
      ImGui::PushStyleColor(part, kAccentColour);
    ImGui::PushStyleColor(ImGuiCol_Text, IM_COL32(20, 22, 28, 255));
  }
  const bool pressed = ImGui::Button(label, {width, 0});
  ImGui::PopStyleColor(highlighted ? 4 : 0);
  return pressed;
}

void flow(float width, float gap) {
  const float end = ImGui::GetWindowPos().x + ImGui::GetWindowContentRegionMax().x;
  if (ImGui::GetItemRectMax().x + gap + width <= end) ImGui::SameLine(0, gap);
}

float button_width(const char* label) {
  return ImGui::CalcTextSize(label, nullptr, true).x + 2 * ImGui::GetStyle().FramePadding.x;
}

void caption(const render::Rect& area, Vec2 corner, const std::string& text) {
  const Vec2 padding{scaled(7), scaled(4)};
  const Vec2 end = corner_of(area) + size_of(area);
  const float wrap = greater(end.x - corner.x - 3 * padding.x, 1.0F);
  const Vec2 size = from_imgui(ImGui::CalcTextSize(text.c_str(), nullptr, false, wrap));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(to_imgui(corner_of(area)), to_imgui(end), true);
  list.AddRectFilled(to_imgui(corner), to_imgui(corner + size + 2 * padding),
                     ImGui::GetColorU32(ImGuiCol_WindowBg, 0.8F), scaled(4));
  list.AddText(nullptr, 0, to_imgui(corner + padding), ImGui::GetColorU32(ImGuiCol_Text), text.c_str(), nullptr, wrap);
  list.PopClipRect();
}

bool begin_dialog(const char* title, bool open, float width, float height) {
  if (open && !ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
  if (!ImGui::IsPopupOpen(title)) return false;
  const Vec2 window = from_imgui(ImGui::GetIO().DisplaySize);
  ImGui::SetNextWindowPos(to_imgui(0.5F * window), ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({lesser(scaled(width), window.x), lesser(scaled(height), window.y)});
  ImGui::SetNextWindowSizeConstraints({0, 0}, to_imgui(window));
  if (!ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove)) return false;
  if (open) return true;
  ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return false;
}

}  // namespace orrery::app
