#pragma once

#include "media/image_file.hpp"
#include "media/sound_track.hpp"
#include "media/video_outlet.hpp"

namespace orrery::app {

/// A video with the source's size, pixel shape, rate and sound.
class VideoWriter {
 public:
  VideoWriter(const std::string& name, const SourceInfo& source);

  bool is_live() const { return outlet_.is_live(); }
  void stop_waiting() { outlet_.stop_waiting(); }
  /// The source's frame of `source_seconds`, to be shown at `seconds`.
  void add(const PictureView& picture, double seconds, double source_seconds);
  /// Only this gives the file its name.
  void finish();

 private:
  void open_encoder(const AVCodec& encoder, double frame_rate);
  void open_sound(const Sound& sound);
  void encode(const AVFrame* frame);

  VideoOutlet outlet_;
  Owned<AVFrame> frame_;
  Owned<AVCodecContext> codec_;
  Scaler scaler_;
  std::optional<SoundTrack> sound_;
  std::int64_t next_stamp_ = 0;
};

/// Whether it has a VideoWriter's mark. Some containers, such as GIF, have no place for one.
bool is_own_video(const std::filesystem::path& path);

}  // namespace orrery::app
