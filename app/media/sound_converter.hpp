#pragma once

#include <cstdint>
#include <functional>

#include "media/ffmpeg.hpp"

namespace orrery::app {

/// Decodes sound, and encodes it with a container's usual codec: at 48 kHz, in mono or stereo.
class SoundConverter {
 public:
  using Sink = std::function<void(AVPacket&)>;

  /// Throws a FileError that names `name` if either codec cannot be had.
  SoundConverter(const AVStream& from, const AVOutputFormat& container, AVCodecID codec, const std::string& name);

  const AVCodecContext& encoder() const { return *encoder_; }

  /// The packet is to be heard at `seconds`. What cannot be decoded becomes silence.
  void add(const AVPacket& packet, double seconds, const Sink& sink);
  void finish(const Sink& sink);

 private:
  void add_samples(AVFrame& frame, double seconds, const Sink& sink);
  void encode_samples(bool all, const Sink& sink);
  void check(int status) const;

  std::string name_;
  Owned<AVCodecContext> decoder_, encoder_;
  Owned<SwrContext> resampler_;  ///< It also holds what does not yet fill a frame.
  std::int64_t next_stamp_ = AV_NOPTS_VALUE;
  double end_s_ = 0;  ///< Of what was last decoded.
  bool warned_ = false;
};

}  // namespace orrery::app
