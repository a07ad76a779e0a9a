// A video that starts again at its end, as RGBA frames with their alpha.
#pragma once

#include "media/frame_packer.hpp"
#include "model/model.hpp"

namespace orrery::app {

class LoopedVideo {
 public:
  /// Whole numbers, so that a time on the border of two frames always belongs to the same one.
  using Time = std::chrono::microseconds;

  struct Frame {
    std::shared_ptr<const render::Texture> picture;
    Time from{}, until{};  ///< When it is shown, in the lap that was asked for.

    bool covers(Time time) const { return time >= from && time < until; }
  };

  /// Throws a FileError if it is no video. `cancelled` may be null.
  LoopedVideo(const std::string& path, const std::atomic<bool>* cancelled);

  /// Of every picture: that of the first frame, upright.
  render::Size size() const { return {format_.width, format_.height}; }
  double pixel_aspect() const { return decoder_->pixel_aspect(); }

  /// The last one that starts no later, whatever was asked for before.
  Frame frame_at(Time time);

 private:
  Time next_start() const;
  void go_before(Time time);
  void step();

  DecoderInput input_;
  std::unique_ptr<Decoder> decoder_;  ///< It is one frame ahead, since only that tells when a frame ends.
  FrameFormat format_;
  Time length_;
  FramePacker packer_;
  Owned<AVFrame> frame_;
  Time start_{};  ///< Of that frame, within a lap.
  bool has_next_ = true;
  std::shared_ptr<const render::Texture> picture_;  ///< Null until that frame is converted.
};

}  // namespace orrery::app
