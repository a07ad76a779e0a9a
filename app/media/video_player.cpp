#include "media/video_player.hpp"

#include <future>

#include "media/looped_video.hpp"

namespace orrery::app {

struct VideoPlayer::Parts {
  /// On one thread at a time.
  LoopedVideo::Frame decode(LoopedVideo::Time time) {
    LoopedVideo::Frame frame;
    std::vector<std::string> warnings;
    {
      const Unwarned unwarned;  // Or each lap would tell of the same damage.
      if (!video) video.emplace(path, &cancelled);
      if (video->size() != size) throw FileError(path, "it has changed since it was opened");
      frame = video->frame_at(time);
      warnings = unwarned.kept;
    }
    if (!warnings.empty() && !std::exchange(warned, true)) warn(warnings.front());
    return frame;
  }

  void show(LoopedVideo::Time time) {
    if (shown.covers(time)) return;
    if (ahead.valid()) {
      if (live && ahead.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
      shown = ahead.get();
    }
    if (!live && !shown.covers(time)) shown = decode(time);
    const LoopedVideo::Time next = shown.covers(time) ? shown.until : time;
    ahead = std::async(std::launch::async, &Parts::decode, this, next);
  }

  std::string path;
  render::Size size;
  bool live;
  bool warned = false, failed = false;
  std::atomic<bool> cancelled = false;
  std::optional<LoopedVideo> video;
  LoopedVideo::Frame shown;
  std::future<LoopedVideo::Frame> ahead;  ///< Last, so that it ends before what it uses.
};

VideoPlayer::VideoPlayer(std::string path, render::Size size, bool live)
    : parts_(new Parts{std::move(path), size, live}) {}

VideoPlayer::~VideoPlayer() { parts_->cancelled = true; }

std::shared_ptr<const render::Texture> VideoPlayer::frame_at(double seconds) {
  constexpr std::chrono::milliseconds kRounding(1);  // Matroska's times, the source's or ours, are no finer.
  const std::chrono::duration<double> time(std::max(seconds, 0.0));
  try {
    if (!parts_->failed) parts_->show(std::chrono::round<LoopedVideo::Time>(time) + kRounding);
  } catch (const FileError& error) {
    parts_->failed = true;
    warn(std::string(error.what()) + "; it stays at its last frame");
  }
  return parts_->shown.picture;
}

}  // namespace orrery::app
