// One output of a run. To add one: a class like those in this folder, and a line in `Outputs`' constructor.
#pragma once

#include <functional>

#include "media/image_file.hpp"
#include "outputs/panorama_export.hpp"
#include "outputs/shot.hpp"
#include "session/solved_clip.hpp"

namespace orrery::app {

struct FrameDepth {
  DepthMap map;
  bool metric;
};

struct TrackedFrame {
  const FrameTime& time;
  const TrackingResult& result;
  /// The drawn frame, for a sink that `wants_view`.
  std::function<std::shared_ptr<const Picture>()> view;
  /// Of the whole frame, for one that `wants_depth`.
  const std::function<FrameDepth()>& depth;
};

struct FinishedRun {
  Tracker& tracker;
  const Journal& journal;
  const TrackingChoice& choice;
  PanoramaWish panorama;
  ShotSetup setup;
  const SolvedClip* kept = nullptr;  ///< A scene's solve, which stands for the tracker's.
  Mosaic* mosaic = nullptr;          ///< It stands for the tracker's panorama.
};

/// A failure is thrown, and does not keep the other sinks from their work.
class Sink {
 public:
  explicit Sink(std::string path) : path_(std::move(path)) {}
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  const std::string& path() const { return path_; }
  virtual bool wants_view() const { return false; }
  virtual bool wants_depth() const { return false; }
  /// Otherwise it is finished when the window opens another source.
  virtual bool spans_sources() const { return false; }

  virtual void add(const TrackedFrame& /*frame*/) {}
  /// The tracker has started afresh.
  virtual void restart() {}
  /// Once.
  virtual void finish(const FinishedRun& run) = 0;

 private:
  std::string path_;
};

}  // namespace orrery::app
