#include "outputs/solve_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "camera/calibrations.hpp"
#include "math/samples.hpp"
#include "math/vector.hpp"
#include "session/advice.hpp"

namespace orrery::app {
namespace {

float degrees_across(const Calibration& camera, float focal_px) {
  return 2 * std::atan(0.5F * static_cast<float>(camera.width) / focal_px) * 180 / kPi;
}

void describe_lens(const Solution& solution, const std::vector<FrameSolution>& solved, bool tagged,
                   std::vector<std::string>& parts) {
  const Calibration& camera = solution.camera;
  if (solution.focal_source != FocalSource::kGiven) {
    const auto [least, most] = std::ranges::minmax(solved, {}, &FrameSolution::focal_px);
    parts.push_back(
        most.focal_px > 1.01F * least.focal_px
            ? fmt::format("the focal length changes, from {:.0f} to {:.0f} px", least.focal_px, most.focal_px)
            : describe_focal(solution.focal_source, camera.fx, tagged));
    if (camera.lens_model == LensModel::kFisheye) {
      parts.emplace_back("the lens is a fisheye");
    } else if (camera.distortion[0] != 0) {
      parts.push_back(fmt::format("k1 is {:.3f}", camera.distortion[0]));
    }
    if (norm(lens_shift(to_camera(camera))) > 1)
      parts.push_back(
          fmt::format("the picture is cropped, with the lens's axis at {:.0f},{:.0f}", camera.cx, camera.cy));
  }
  if (const float readout = norm(solution.readout); readout > 0)
    parts.push_back(fmt::format("the shutter rolls for {:.1f} ms", 1000 * readout));
}

}  // namespace

std::string describe_focal(FocalSource source, float focal_px, bool tagged) {
  const char* unmeasured = tagged ? "read from the file's tags" : "only guessed";
  return fmt::format("the focal length was {} as {:.0f} px", source == FocalSource::kGuess ? unmeasured : "estimated",
                     focal_px);
}

SolveSummary summarise(const Solution& solution, bool tagged) {
  std::vector<FrameSolution> solved;
  std::vector<float> errors;
  std::set<int> maps;
  LostReason last_loss = LostReason::kNone;
  for (const FrameSolution& frame : solution.frames) {
    if (frame.state == TrackingState::kLost) {
      last_loss = frame.reason;
      continue;
    }
    solved.push_back(frame);
    maps.insert(frame.map);
    if (frame.error_px) errors.push_back(*frame.error_px);
  }
  SolveSummary summary;
  if (const std::size_t lost = solution.frames.size() - solved.size(); 10 * lost > solution.frames.size())
    summary.warnings.push_back(
        fmt::format("{} frames have no final pose. {}", lost, advice_on_loss(last_loss, Footage::kRecorded)));
  if (const std::size_t apart = solved.size() - solution.poses.size(); apart > 0)
    summary.warnings.push_back(
        fmt::format("{} frames are in shots that never meet the world's, so only --final-log has them", apart));
  if (const std::optional<float> focal = solution.contradicting_focal_px) {
    summary.warnings.push_back(fmt::format(
        "the footage contradicts the given focal length of {:.0f} px: it says {:.0f} px, or {:.1f} degrees across, so "
        "the path is bent. Without --camera and --fov it is estimated",
        solution.camera.fx, *focal, degrees_across(solution.camera, *focal)));
  }
  if (solution.hurried)
    summary.warnings.emplace_back("the solve was interrupted, so it is less exact than it could be");

  std::vector<std::string> parts{fmt::format("solved {} of {} frames", solved.size(), solution.frames.size())};
  if (maps.size() > 1) parts.back() += fmt::format(" in {} maps", maps.size());
  if (!errors.empty()) parts.back() += fmt::format(", with a median error of {:.2f} px", median(errors));
  if (!solved.empty()) describe_lens(solution, solved, tagged, parts);
  std::vector<std::string> untold;
  if (solution.focal_source == FocalSource::kGuess)
    untold.emplace_back("the focal length, which --camera or --fov gives");
  if (const auto turns = std::ranges::count(solved, TrackingState::kRotation, &FrameSolution::state); turns > 0)
    untold.push_back(fmt::format("the position in {} frames, which show only a turn", turns));
  if (std::ranges::any_of(
          solved, [](const FrameSolution& frame) { return frame.state == TrackingState::kWorld && !frame.metric; }))
    untold.emplace_back("the scale");
  summary.text = fmt::format("{}", fmt::join(parts, "; "));
  if (!untold.empty()) summary.text += fmt::format(". The footage does not tell {}", fmt::join(untold, ", nor "));
  return summary;
}

}  // namespace orrery::app
