#pragma once

#include "files/new_file.hpp"
#include "media/image_file.hpp"
#include "media/sound_track.hpp"

namespace orrery::app {

/// A video in the container that the file's extension names, with that container's usual codec, and with
/// the source's size, pixel shape, rate and sound.
class VideoWriter {
 public:
  VideoWriter(const std::filesystem::path& path, const SourceInfo& source);

  /// The source's frame of `source_seconds`, to be shown at `seconds`.
  void add(const PictureView& picture, double seconds, double source_seconds);
  /// Only this gives the file its name.
  void finish();

 private:
  void open_encoder(const AVCodec& encoder, double frame_rate);
  void open_sound(const Sound& sound);
  void encode(const AVFrame* frame);
  void check(int status) const;

  std::string name_;
  NewFile file_;
  std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> format_;
  Owned<AVFrame> frame_;
  Owned<AVCodecContext> codec_;
  Scaler scaler_;
  std::optional<SoundTrack> sound_;
  std::int64_t next_stamp_ = 0;
};

/// Whether it has a VideoWriter's mark. Some containers, such as GIF, have no place for one.
bool is_own_video(const std::filesystem::path& path);

}  // namespace orrery::app
