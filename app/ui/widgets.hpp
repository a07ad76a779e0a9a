// The window's look, and the controls that its panels share.
#pragma once

#include <imgui.h>

#include <string>

#include "math/vector.hpp"
#include "rect.hpp"

namespace orrery::app {

constexpr ImU32 kAccentColour = IM_COL32(222, 178, 92, 255);
constexpr ImU32 kGoodColour = IM_COL32(120, 230, 150, 255);
constexpr ImU32 kPlainColour = IM_COL32(110, 200, 255, 255);
constexpr ImU32 kDoubtColour = IM_COL32(255, 196, 84, 255);
constexpr ImU32 kBadColour = IM_COL32(255, 120, 105, 255);

/// Sets the style and builds the font of the current context. Not within a frame.
void set_style(float scale);

/// A length that is given at a scale of one, in whole pixels.
float scaled(float length);

inline ImVec2 to_imgui(Vec2 v) { return {v.x, v.y}; }
inline Vec2 from_imgui(ImVec2 v) { return {v.x, v.y}; }
inline Vec2 corner_of(const render::Rect& area) { return to_vec2(area.left, area.top); }
inline Vec2 size_of(const render::Rect& area) { return to_vec2(area.size.width, area.size.height); }

/// These take any text as it is, and wrap it.
void paragraph(const std::string& text);
void paragraph(const std::string& text, ImU32 colour);
void aside(const std::string& text);
/// A row of a list, whatever its text holds.
bool list_row(const std::string& text, bool selected = false, ImGuiSelectableFlags flags = 0);
void heading(const char* text);
/// For the last item, even if that is disabled.
void tooltip(const std::string& text);

/// The width of a button in a row of so many.
float row_share(int buttons);
bool button(const char* label, float width = 0, bool highlighted = false);
/// Stays on the line if an item of that width fits there.
void flow(float width, float gap);
float button_width(const char* label);

/// A line on a dark backing, over a view. `corner` is its top left.
void caption(const render::Rect& area, Vec2 corner, const std::string& text);

/// A dialog in the middle of the window, while `open`. If it returns true, end it with ImGui::EndPopup.
bool begin_dialog(const char* title, bool open, float width, float height = 0);

}  // namespace orrery::app
