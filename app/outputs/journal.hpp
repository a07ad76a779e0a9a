// What the exports need of a run's frames, beside the tracker's solution. A copy can go to another thread.
#pragma once

#include <future>
#include <map>

#include "orrery/tracker.hpp"

namespace orrery::app {

/// Two readings of a file give a frame times that differ by less.
constexpr double kSameFrameSeconds = 1e-4;

struct FrameTime {
  long number = 0;     ///< Counts the frames that were tracked.
  double seconds = 0;  ///< The source's.
  double clock = 0;    ///< The tracker's. It is the same until a seek, and always increases.
};

class Journal {
 public:
  struct Picture {
    long frame;  ///< As `FrameTime::number`.
    std::shared_future<std::string> jpeg;
  };

  /// Pictures are kept of a source that cannot be read again.
  Journal(const std::vector<Target>& targets, bool keeps_pictures);

  /// Of a clip whose frames were tracked earlier, at these times.
  Journal(const std::vector<Target>& targets, const std::vector<double>& seconds);

  void add(const FrameTime& time, const TrackingResult& result, Tracker& tracker);
  /// After the tracker's reset.
  void restart();

  double source_seconds(double clock) const;
  /// In the source's time. A frame that was played twice has its later pose, and one that was tracked but never added
  /// has none.
  std::vector<TimedPose> poses(const Solution& solution) const;
  /// In the order in which they were added, and in the source's time.
  std::vector<FrameSolution> frames(const Solution& solution) const;
  /// The `FrameTime::number` of the first.
  long first_frame() const { return first_frame_.value_or(0); }
  /// Whether the frames are the source's first, each once and in order.
  bool is_straight() const { return first_frame() == 0 && first_seconds_ == 0 && source_seconds_.empty(); }

  const std::vector<Target>& targets() const { return *targets_; }
  /// Of the map's keyframes, by id.
  const std::map<int, Picture>& pictures() const { return pictures_; }

 private:
  void keep_picture(long frame, const TrackingResult& result, Tracker& tracker);

  std::shared_ptr<const std::vector<Target>> targets_;
  bool keeps_pictures_;
  std::map<double, double> source_seconds_;  ///< By the clock, where the two differ.
  double first_seconds_ = 0, last_clock_ = 0;
  std::optional<long> first_frame_;
  std::map<int, Picture> pictures_;
  int submap_ = -1;           ///< Of the last frame.
  int newest_ = -1;           ///< Keyframe,
  int last_with_depth_ = -1;  ///< and the newest whose submap has depth.
};

}  // namespace orrery::app
