// Puts decoded frames, upright, into the layouts that the kernels read.
#pragma once

#include "media/decoder.hpp"
#include "media/image_file.hpp"
#include "media/tone_map.hpp"
#include "orrery/frame.hpp"

namespace orrery::app {

/// The layout that takes the decoder's frames with the least work.
FrameFormat natural_format(const Decoder& decoder);

/// The reverse: a frame in one of those layouts, as RGBA.
Picture unpack_frame(const FrameFormat& format, const std::uint8_t* pixels);

class FramePacker {
 public:
  /// Writes the decoder's frame to `pixels`, scaled if it has another size. `format` is RGBA or the natural one, and
  /// the same in every call.
  void pack(const Decoder& decoder, const FrameFormat& format, std::uint8_t* pixels) {
    pack(decoder.frame(), decoder.uprighting(), format, pixels);
  }
  void pack(const AVFrame& frame, Uprighting turn, const FrameFormat& format, std::uint8_t* pixels);

 private:
  Scaler scaler_;
  ToneMap tone_map_;
  Owned<AVFrame> stored_;  ///< In the right layout, but not yet upright. The scaler needs its padded rows.
};

}  // namespace orrery::app
