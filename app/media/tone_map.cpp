#include "media/tone_map.hpp"

#include <algorithm>
#include <cmath>

#include "math/image.hpp"

namespace orrery::app {
namespace {

constexpr int kSignalSteps = 4096;
constexpr int kLightSteps = 65536;  // A gamma curve is steep near black.
constexpr double kDiffuseWhite = 203;
constexpr double kDisplayGamma = 2.4;

/// BT.2100's inverse OETF: the scene's light, up to 1.
double hlg_light(double signal) {
  return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

/// BT.2100's EOTF, in cd/m^2.
double pq_light(double signal) {
  const double root = std::pow(signal, 1 / 78.84375);
  return 10000 * std::pow(std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
}

bool is_hdr(int transfer) { return transfer == AVCOL_TRC_ARIB_STD_B67 || transfer == AVCOL_TRC_SMPTE2084; }

/// Bends what is above the knee towards 1, and keeps its hue.
Vec3 roll_off(Vec3 light, float knee) {
  const float most = greater(light.x, greater(light.y, light.z));
  if (most <= knee) return light;
  const float over = most - knee;
  return ((knee + (1 - knee) * over / (over + 1 - knee)) / most) * light;
}

}  // namespace

bool needs_tone_map(const AVFrame& frame) {
  return is_hdr(frame.color_trc) || frame.color_primaries == AVCOL_PRI_BT2020;
}

void ToneMap::make_tables(AVColorTransferCharacteristic transfer) {
  transfer_ = transfer;
  const bool hlg = transfer == AVCOL_TRC_ARIB_STD_B67;
  light_of_signal_.resize(kSignalSteps);
  for (int i = 0; i < kSignalSteps; ++i) {
    const double signal = i / (kSignalSteps - 1.0);
    const double light = is_hdr(transfer) ? pq_light(signal) / kDiffuseWhite : std::pow(signal, kDisplayGamma);
    light_of_signal_[i] = static_cast<float>(hlg ? hlg_light(signal) : light);
  }
  gain_of_luminance_.resize(kLightSteps);
  level_of_light_.resize(kLightSteps);
  for (int i = 0; i < kLightSteps; ++i) {
    const double light = i / (kLightSteps - 1.0);
    // HLG's OOTF, for a display of 1,000 cd/m^2.
    gain_of_luminance_[i] = hlg ? static_cast<float>(1000 / kDiffuseWhite * std::pow(light, 0.2)) : 1;
    level_of_light_[i] = static_cast<std::uint8_t>(std::lround(255 * std::pow(light, 1 / kDisplayGamma)));
  }
}

void ToneMap::convert(const AVFrame& from, AVFrame& to) {
  if (transfer_ != from.color_trc) make_tables(from.color_trc);
  if (!deep_ || deep_->width != to.width || deep_->height != to.height)
    deep_ = make_frame(to.width, to.height, AV_PIX_FMT_GBRP12);
  scaler_.convert(from, *deep_);

  // From BT.2020's primaries to BT.709's, by BT.2087. An HDR file that does not say has the former.
  const bool wide = from.color_primaries == AVCOL_PRI_BT2020 || from.color_primaries == AVCOL_PRI_UNSPECIFIED;
  const Mat3 to_709 =
      wide ? Mat3{{1.6605F, -0.5876F, -0.0728F}, {-0.1246F, 1.1329F, -0.0083F}, {-0.0182F, -0.1006F, 1.1187F}}
           : Mat3::identity();
  const float knee = is_hdr(from.color_trc) ? 0.7F : 1;
  const auto step = [](float light) { return static_cast<int>(clamp(light, 0.0F, 1.0F) * (kLightSteps - 1) + 0.5F); };
  const float* light_of = light_of_signal_.data();
  const float* gain_of = gain_of_luminance_.data();
  const std::uint8_t* level_of = level_of_light_.data();
  for (std::ptrdiff_t y = 0; y < to.height; ++y) {
    const auto plane = [&](int i) {
      return reinterpret_cast<const std::uint16_t*>(deep_->data[i] + y * deep_->linesize[i]);
    };
    const std::array rows{plane(2), plane(0), plane(1)};
    auto* row = reinterpret_cast<std::uint32_t*>(to.data[0] + y * to.linesize[0]);
    for (int x = 0, width = to.width; x < width; ++x) {
      const auto light = [&](int i) { return light_of[rows[i][x] % kSignalSteps]; };
      const Vec3 scene{light(0), light(1), light(2)};
      const Vec3 shown = roll_off(gain_of[step(dot(scene, {0.2627F, 0.678F, 0.0593F}))] * (to_709 * scene), knee);
      row[x] = pack_rgba(level_of[step(shown.x)], level_of[step(shown.y)], level_of[step(shown.z)]);
    }
  }
}

}  // namespace orrery::app
