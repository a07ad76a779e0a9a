// Brings HDR and wide-gamut video to BT.709's range and colours.
#pragma once

#include <cstdint>
#include <vector>

#include "media/ffmpeg.hpp"

namespace orrery::app {

/// Whether the frame is HLG or PQ, or has BT.2020's primaries.
bool needs_tone_map(const AVFrame& frame);

/// As in ITU-R BT.2408, diffuse white is 203 cd/m^2, which is 75% of an HLG signal. It comes out at about 94% of full
/// scale, and what is brighter shares the rest.
class ToneMap {
 public:
  /// `to` is RGBA, of any size.
  void convert(const AVFrame& from, AVFrame& to);

 private:
  void make_tables(AVColorTransferCharacteristic transfer);

  Scaler scaler_;
  Owned<AVFrame> deep_;
  int transfer_ = -1;
  std::vector<float> light_of_signal_, gain_of_luminance_;
  std::vector<std::uint8_t> level_of_light_;
};

}  // namespace orrery::app
