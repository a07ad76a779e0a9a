#include <fmt/format.h>

#include <algorithm>

#include "ui/parts.hpp"
#include "ui/widgets.hpp"

namespace orrery::app {
namespace {

/// From zero to a round number. A few spikes are cut off, or they would flatten the rest.
void plot(const std::deque<Reading>& readings, const char* name, float Reading::*member, int decimals,
          const char* unit) {
  std::vector<float> values(Desk::kReadings - readings.size());
  for (const Reading& reading : readings) values.push_back(reading.*member);
  std::vector<float> sorted = values;
  std::ranges::sort(sorted);
  const float high = greater(sorted[sorted.size() - 1 - readings.size() / 50], 0.01F);
  const float power = std::pow(10.0F, std::floor(std::log10(high)));
  const float top = power * (high < 2 * power ? 2.0F : (high < 5 * power ? 5.0F : 10.0F));
  ImGui::TextUnformatted(fmt::format("{} {:.{}f}{}", name, values.back(), decimals, unit).c_str());
  const std::string range = fmt::format("0 to {:g}", top);
  ImGui::SameLine(row_share(1) - ImGui::CalcTextSize(range.c_str()).x);
  ImGui::TextDisabled("%s", range.c_str());
  ImGui::PushID(name);
  ImGui::PlotLines("", values.data(), static_cast<int>(values.size()), 0, nullptr, 0, top, {row_share(1), scaled(44)});
  ImGui::PopID();
}

void show_stage_times(std::vector<float>& smoothed, const std::vector<StageTime>& times) {
  constexpr float kSmoothing = 0.1F;
  smoothed.resize(times.size());
  for (std::size_t i = 0; i < times.size(); ++i)
    smoothed[i] += (smoothed[i] > 0 ? kSmoothing : 1) * (times[i].ms - smoothed[i]);
  const float longest = std::max(std::ranges::max(smoothed), 1e-6F);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {scaled(8), scaled(3)});
  for (std::size_t i = 0; i < times.size(); ++i) {
    ImGui::TextUnformatted(times[i].name);
    ImGui::SameLine(scaled(104));
    ImGui::ProgressBar(smoothed[i] / longest, {scaled(70), ImGui::GetTextLineHeight()}, "");
    ImGui::SameLine();
    ImGui::Text("%.2f ms", static_cast<double>(smoothed[i]));
  }
  ImGui::PopStyleVar(2);
}

}  // namespace

void show_tracking_tab(Ui& ui) {
  Desk& desk = ui.desk;
  ImGui::Spacing();
  ImGui::Checkbox("Outline and axes", &desk.settings.markers);
  ImGui::SameLine();
  ImGui::Checkbox("Matches", &desk.loop.settings.show_matches);
  tooltip("Green: a target's patches. Orange: landmarks. Blue: other matches. Red: those that disagree");
  ImGui::SetNextItemWidth(row_share(1));
  ImGui::SliderFloat("##threshold", &desk.loop.max_error_px, 0.5F, 16, "RANSAC threshold %.1f px",
                     ImGuiSliderFlags_NoInput);
  plot(desk.readings, "Frame time", &Reading::frame_ms, 1, " ms");
  plot(desk.readings, "Inliers", &Reading::inliers, 0, "");
  plot(desk.readings, "Error", &Reading::error_px, 2, " px");
  show_stage_times(ui.stage_ms, desk.loop.stage_times());
  const TrackingResult& state = desk.loop.result();
  ImGui::Spacing();
  aside(fmt::format("Keyframes: {}{}. Landmarks: {}{}.\nNow {}", state.panorama.keyframes,
                    state.panorama.full ? " (full)" : "", state.map.landmarks, state.map.full ? " (full)" : "",
                    desk.loop.description()));
}

}  // namespace orrery::app
