// A clip's frames, with the error of each, and those that are to be rendered.
#include <fmt/format.h>

#include "session/error_scale.hpp"
#include "ui/parts.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

/// Each frame has an equal share of the width.
struct Strip {
  Vec2 corner, size;
  long frames;

  float x_of(float frame) const { return corner.x + size.x * frame / static_cast<float>(frames); }
  long frame_at(float x) const {
    return clamp(static_cast<long>((x - corner.x) / size.x * static_cast<float>(frames)), 0L, frames - 1);
  }
  /// `height` is a share, from the bottom.
  void fill(float left, float right, float height, ImU32 colour) const {
    ImGui::GetWindowDrawList()->AddRectFilled({left, corner.y + (1 - height) * size.y}, {right, corner.y + size.y},
                                              colour);
  }
};

/// Each column shows its worst frame. Half the height is an error of a pixel, in a frame of 1,280.
void draw_errors(const Strip& strip, const Solution& solution) {
  const float scale = 2 * error_scale(solution.camera.width, solution.camera.height);
  for (int column = 0; column < static_cast<int>(strip.size.x); ++column) {
    const float x = strip.corner.x + static_cast<float>(column);
    float worst = 0;
    bool lost = false;
    for (long frame = strip.frame_at(x); frame <= strip.frame_at(x + 0.99F); ++frame) {
      worst = greater(worst, solution.frames[frame].error_px.value_or(0));
      lost = lost || solution.frames[frame].state == TrackingState::kLost;
    }
    const float height = lost ? 1 : lesser(worst / scale, 1.0F);
    strip.fill(x, x + 1, height, lost ? IM_COL32(170, 70, 62, 255) : IM_COL32(62, 124, 92, 255));
  }
}

void draw_numbers(const Strip& strip) {
  long step = 1;
  for (int i = 0; strip.x_of(static_cast<float>(step)) - strip.corner.x < scaled(60); ++i)
    step = i % 3 == 1 ? step / 2 * 5 : 2 * step;  // 1, 2, 5, 10, ...
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImU32 colour = ImGui::GetColorU32(ImGuiCol_TextDisabled);
  for (long frame = 0; frame < strip.frames; frame += step) {
    const float x = std::floor(strip.x_of(static_cast<float>(frame)));
    list.AddLine({x, strip.corner.y}, {x, strip.corner.y + scaled(8)}, colour);
    list.AddText({x + scaled(3), strip.corner.y}, colour, std::to_string(frame).c_str());
  }
}

/// On the side of `x` that has more room.
void draw_label(const Strip& strip, float x, const std::string& text) {
  const ImVec2 size = ImGui::CalcTextSize(text.c_str());
  const float left = x - strip.corner.x < 0.5F * strip.size.x ? x + scaled(6) : x - scaled(6) - size.x;
  ImGui::GetWindowDrawList()->AddText({left, strip.corner.y + strip.size.y - size.y - scaled(2)},
                                      ImGui::GetColorU32(ImGuiCol_Text), text.c_str());
}

}  // namespace

void show_timeline(Desk& desk, Vec2 size) {
  const SolvedClip* clip = desk.loop.solved().get();
  const SourceInfo& source = desk.loop.source();
  const long frames = clip != nullptr ? std::ssize(clip->seconds) : std::lround(source.duration * source.frame_rate);
  const Strip strip{from_imgui(ImGui::GetCursorScreenPos()), size, std::max(frames, 1L)};
  ImGui::InvisibleButton("timeline", to_imgui(size));
  const ImGuiIO& io = ImGui::GetIO();
  desk.playback.held = ImGui::IsItemActive();
  if (ImGui::IsItemActivated() || (desk.playback.held && io.MouseDelta.x != 0)) {
    desk.playback.paused |= desk.loop.queue().ended();
    const long frame = strip.frame_at(io.MousePos.x);
    desk.playback.seek(desk.loop,
                       clip != nullptr ? clip->seconds[frame] : static_cast<double>(frame) / source.frame_rate);
  }

  const float end = strip.corner.x + size.x;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(to_imgui(strip.corner), to_imgui(strip.corner + size), true);
  strip.fill(strip.corner.x, end, 1, ImGui::GetColorU32(ImGuiCol_FrameBg));
  if (clip != nullptr) draw_errors(strip, clip->solution);
  if (const std::optional<float> share = desk.solving())
    strip.fill(strip.corner.x, strip.corner.x + *share * size.x, 0.1F, kPlainColour);
  const ImU32 left_out = IM_COL32(0, 0, 0, 150);
  strip.fill(strip.corner.x, strip.x_of(static_cast<float>(desk.in_point)), 1, left_out);
  if (desk.out_point != SIZE_MAX) strip.fill(strip.x_of(static_cast<float>(desk.out_point + 1)), end, 1, left_out);
  draw_numbers(strip);

  const double seconds = desk.playback.position(desk.loop);
  const long frame = clip != nullptr ? static_cast<long>(clip->frame_at(seconds))
                                     : std::min(std::lround(seconds * source.frame_rate), strip.frames - 1);
  const float x = std::floor(strip.x_of(static_cast<float>(frame) + 0.5F));
  strip.fill(x - scaled(1), x + scaled(1), 1, kAccentColour);
  std::string label = fmt::format("Frame {}", frame);
  if (desk.in_point > 0 || desk.out_point != SIZE_MAX)
    label += fmt::format("; render {} to {}", desk.in_point, std::min<std::size_t>(desk.out_point, strip.frames - 1));
  draw_label(strip, x, label);
  list.PopClipRect();
  if (!desk.playback.held) tooltip("The error of each frame. Red ones have no pose");
}

}  // namespace orrery::app
