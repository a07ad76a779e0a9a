#include "outputs/journal.hpp"

#include <algorithm>
#include <utility>

#include "media/image_file.hpp"

namespace orrery::app {

Journal::Journal(const std::vector<Target>& targets, bool keeps_pictures)
    : targets_(std::make_shared<const std::vector<Target>>(targets)), keeps_pictures_(keeps_pictures) {}

Journal::Journal(const std::vector<Target>& targets, const std::vector<double>& seconds) : Journal(targets, false) {
  first_seconds_ = seconds.front();
  last_clock_ = std::ranges::max(seconds);
}

void Journal::add(const FrameTime& time, const TrackingResult& result, Tracker& tracker) {
  if (!first_frame_) first_seconds_ = time.seconds;
  first_frame_ = first_frame_.value_or(time.number);
  last_clock_ = std::max(last_clock_, time.clock);
  if (time.clock != time.seconds) source_seconds_.emplace(time.clock, time.seconds);
  if (keeps_pictures_) keep_picture(time.number, result, tracker);
}

void Journal::restart() {
  first_frame_.reset();
  source_seconds_.clear();
  pictures_.clear();
  submap_ = newest_ = last_with_depth_ = -1;
}

double Journal::source_seconds(double clock) const {
  const auto found = source_seconds_.find(clock);
  return found == source_seconds_.end() ? clock : found->second;
}

std::vector<TimedPose> Journal::poses(const Solution& solution) const {
  std::vector<TimedPose> poses = solution.poses;
  std::erase_if(poses, [&](const TimedPose& pose) { return pose.time > last_clock_; });
  if (source_seconds_.empty()) return poses;
  std::map<double, Rigid> latest;
  for (const auto& [clock, pose] : poses) latest[source_seconds(clock)] = pose;
  poses.clear();
  for (const auto& [seconds, pose] : latest) poses.push_back({seconds, pose});
  return poses;
}

std::vector<FrameSolution> Journal::frames(const Solution& solution) const {
  std::vector<FrameSolution> frames = solution.frames;
  std::erase_if(frames, [&](const FrameSolution& frame) { return frame.time > last_clock_; });
  for (FrameSolution& frame : frames) frame.time = source_seconds(frame.time);
  return frames;
}

void Journal::keep_picture(long frame, const TrackingResult& result, Tracker& tracker) {
  constexpr std::size_t kMostEncoding = 8;
  const MapStatus& map = result.map;
  if (std::exchange(submap_, map.submap) != map.submap && !map.has_depth)
    pictures_.erase(pictures_.upper_bound(last_with_depth_), pictures_.end());  // As the map forgets them.
  newest_ = map.new_keyframe.value_or(newest_);
  if (map.has_depth) last_with_depth_ = newest_;
  if (!map.new_keyframe) return;
  if (pictures_.size() >= kMostEncoding) std::prev(pictures_.end(), kMostEncoding)->second.jpeg.wait();
  const auto encode = [](app::Picture&& given) {
    const app::Picture picture = std::move(given);  // The future would keep its argument.
    return encode_image(picture.view(), ImageType::kJpeg, Alpha::kDrop);
  };
  pictures_[newest_] = {frame,
                        std::async(std::launch::async, encode,
                                   app::Picture{result.camera.width, result.camera.height, tracker.read_frame()})};
  if (pictures_.size() <= Map::kMaxKeyframes) return;
  // The one whose neighbours are nearest each other goes, so that the rest cover the whole run.
  const auto gap = [](auto own) { return std::next(own)->first - std::prev(own)->first; };
  auto least = std::next(pictures_.begin());
  for (auto own = least; std::next(own) != pictures_.end(); ++own) {
    if (gap(own) < gap(least)) least = own;
  }
  pictures_.erase(least);
}

}  // namespace orrery::app
