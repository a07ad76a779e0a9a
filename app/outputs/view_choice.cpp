#include "outputs/view_choice.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "math/sim3.hpp"

namespace orrery::app {

std::vector<std::span<const std::size_t>> spread_over_motion(const Solution& solution,
                                                             std::span<const std::size_t> frames, std::size_t count) {
  constexpr double kRest = 1e-4;    // Radians that a frame counts for, at least.
  constexpr float kTurning = 0.3F;  // A turn shows new things, but travel shows their depth too.
  constexpr std::size_t kEdge = 5;  // One part in so many is left off each end of a stretch.
  std::vector<double> way{0};
  for (std::size_t i = 1; i < frames.size(); ++i) {
    const FrameSolution& frame = solution.frames[frames[i]];
    const Rigid& before = solution.frames[frames[i - 1]].world_from_camera;
    const float step = frame.inverse_depth * norm(frame.world_from_camera.translation - before.translation) +
                       kTurning * angle_between(before.rotation, frame.world_from_camera.rotation);
    way.push_back(way.back() + kRest + static_cast<double>(step));
  }
  std::vector<std::span<const std::size_t>> stretches;
  std::size_t first = 0;
  for (std::size_t left = std::min(count, frames.size()); left > 0; --left) {
    const double reach = way[first] + (way.back() - way[first]) / static_cast<double>(left);
    const auto reached = static_cast<std::size_t>(std::ranges::upper_bound(way, reach) - way.begin());
    const std::size_t end = std::clamp(reached, first + 1, frames.size() - (left - 1));
    const std::size_t edge = (end - first) / kEdge;
    stretches.push_back(frames.subspan(first + edge, end - first - 2 * edge));
    first = end;
  }
  return stretches;
}

/// The energy of the Laplacian, at half the size so that grain counts for little, and whatever the exposure.
double sharpness(const Picture& picture) {
  cv::Mat grey;
  cv::cvtColor(cv::Mat(picture.height, picture.width, CV_8UC4, const_cast<std::uint32_t*>(picture.rgba.data())), grey,
               cv::COLOR_RGBA2GRAY);
  cv::pyrDown(grey, grey);
  cv::Mat detail;
  cv::Laplacian(grey, detail, CV_16S);
  return cv::norm(detail) / (cv::norm(grey) + 1);
}

}  // namespace orrery::app
