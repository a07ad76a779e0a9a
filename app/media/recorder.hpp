// Encodes a video on a thread of its own.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <optional>

#include "exec/job.hpp"
#include "media/image_file.hpp"
#include "media/source.hpp"

namespace orrery::app {

class Recorder {
 public:
  Recorder(std::filesystem::path path, const SourceInfo& source);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// While it is, `add` drops frames.
  bool full();
  /// `seconds` must increase. `source_seconds` picks the sound.
  void add(const PictureView& picture, double seconds, double source_seconds);
  /// From the first frame to the last.
  double seconds() const { return seconds_; }
  /// Only a failure ends it early.
  bool failed() const { return is_done(done_); }

  /// Waits for the file, and returns a line that describes it. Throws if it could not be written.
  std::string finish();

 private:
  struct Shot {
    Picture picture;
    double seconds, source_seconds;
  };

  std::optional<Shot> take();
  void stop();

  std::filesystem::path path_;
  std::optional<double> start_;
  double seconds_ = 0;
  long dropped_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Shot> waiting_;
  bool stopping_ = false;
  std::future<long> done_;  ///< The frames that were written. Last, so that it ends before what it uses.
};

}  // namespace orrery::app
