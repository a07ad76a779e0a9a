#include "exec/job.hpp"
#include "media/video_writer.hpp"
#include "outputs/sinks.hpp"

namespace orrery::app {
namespace {

/// A frame is encoded beside the loop, so its failure is thrown by the next call.
class VideoSink final : public Sink {
 public:
  VideoSink(const std::string& path, const SourceInfo& source)
      : Sink(path), video_(std::make_unique<VideoWriter>(path, source)), skips_(source.live && video_->is_live()) {}

  VideoSink(const VideoSink&) = delete;
  VideoSink& operator=(const VideoSink&) = delete;
  ~VideoSink() override {
    if (video_) video_->stop_waiting();
  }

  bool wants_view() const override { return video_ != nullptr; }

  void add(const TrackedFrame& frame) override {
    if (!video_ || (skips_ && frame_.valid() && !is_done(frame_))) return;
    finish_frame();
    frame_ = std::async(std::launch::async, [this, picture = frame.view(), time = frame.time] {
      video_->add(picture->view(), time.clock, time.seconds);
    });
  }

  void finish(const FinishedRun& /*run*/) override {
    if (video_ && skips_) video_->stop_waiting();
    finish_frame();
    if (video_) video_->finish();
  }

 private:
  void finish_frame() {
    try {
      if (frame_.valid()) frame_.get();
    } catch (const std::exception&) {
      video_.reset();
      throw;
    }
  }

  std::unique_ptr<VideoWriter> video_;  ///< Until it fails.
  bool skips_;                          ///< A slow reader loses frames, and does not hold up the tracking.
  std::future<void> frame_;             ///< After the video, so that it ends first.
};

}  // namespace

std::unique_ptr<Sink> video_sink(const std::string& path, const SourceInfo& source) {
  return std::make_unique<VideoSink>(path, source);
}

}  // namespace orrery::app
