#include "media/frame_packer.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>

namespace orrery::app {
namespace {

struct LumaShares {
  AVColorSpace space;
  float red, blue;
};

/// Any other is taken for BT.601, as FFmpeg takes it.
constexpr std::array<LumaShares, 4> kLumaShares{{{AVCOL_SPC_BT709, 0.2126F, 0.0722F},
                                                 {AVCOL_SPC_BT2020_NCL, 0.2627F, 0.0593F},
                                                 {AVCOL_SPC_SMPTE240M, 0.212F, 0.087F},
                                                 {AVCOL_SPC_FCC, 0.3F, 0.11F}}};

AVColorSpace colour_space_of(const FrameFormat& format) {
  const auto* known = std::ranges::find(kLumaShares, format.luma_red, &LumaShares::red);
  return known == kLumaShares.end() ? AVCOL_SPC_BT470BG : known->space;
}

AVPixelFormat to_ffmpeg(PixelLayout layout) {
  if (layout == PixelLayout::kRgba) return AV_PIX_FMT_RGBA;
  return layout == PixelLayout::kNv12 ? AV_PIX_FMT_NV12 : AV_PIX_FMT_YUYV422;
}

/// Copies one plane, whose elements have `kBytes`. The size is the upright one.
template <std::ptrdiff_t kBytes>
void turn_plane(const AVFrame& from, AVFrame& to, int plane, int width, int height, Uprighting turn) {
  turn.copy<kBytes>(from.data[plane], from.linesize[plane], to.data[plane], to.linesize[plane], width, height);
}

}  // namespace

FrameFormat natural_format(const Decoder& decoder) {
  const AVFrame& frame = decoder.frame();
  FrameFormat format{frame.width, frame.height};
  if (decoder.uprighting().transposed) std::swap(format.width, format.height);
  const AVPixFmtDescriptor& kind = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  if (kind.log2_chroma_w == 0 || frame.width % 2 != 0 || frame.height % 2 != 0 || needs_tone_map(frame)) return format;
  format.layout = kind.log2_chroma_h == 0 && !decoder.uprighting().needed() ? PixelLayout::kYuyv : PixelLayout::kNv12;
  format.full_range = has_full_range(frame);
  if (const auto* known = std::ranges::find(kLumaShares, frame.colorspace, &LumaShares::space);
      known != kLumaShares.end()) {
    format.luma_red = known->red;
    format.luma_blue = known->blue;
  }
  return format;
}

Picture unpack_frame(const FrameFormat& format, const std::uint8_t* pixels) {
  // The scaler needs padded rows.
  const Owned<AVFrame> from = make_frame(format.width, format.height, to_ffmpeg(format.layout));
  av_frame_copy(from.get(), borrow_frame(format.width, format.height, to_ffmpeg(format.layout), pixels).get());
  from->color_range = format.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  from->colorspace = colour_space_of(format);
  const Owned<AVFrame> to = make_frame(format.width, format.height, AV_PIX_FMT_RGBA);
  Scaler().convert(*from, *to);
  Picture picture{format.width, format.height,
                  std::vector<std::uint32_t>(static_cast<std::size_t>(format.width) * format.height)};
  av_frame_copy(borrow_frame(format.width, format.height, AV_PIX_FMT_RGBA, picture.rgba.data()).get(), to.get());
  return picture;
}

void FramePacker::pack(const AVFrame& frame, Uprighting turn, const FrameFormat& format, std::uint8_t* pixels) {
  const AVPixelFormat layout = to_ffmpeg(format.layout);
  const int width = turn.transposed ? format.height : format.width;
  const int height = turn.transposed ? format.width : format.height;
  if (!stored_ || stored_->width != width || stored_->height != height) stored_ = make_frame(width, height, layout);
  stored_->color_range = format.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  stored_->colorspace = colour_space_of(format);
  if (format.layout == PixelLayout::kRgba && needs_tone_map(frame)) {
    tone_map_.convert(frame, *stored_);
  } else {
    scaler_.convert(frame, *stored_);
  }

  const Owned<AVFrame> packed = borrow_frame(format.width, format.height, layout, pixels);
  if (!turn.needed()) {
    av_frame_copy(packed.get(), stored_.get());
  } else if (format.layout == PixelLayout::kRgba) {
    turn_plane<4>(*stored_, *packed, 0, format.width, format.height, turn);
  } else {
    turn_plane<1>(*stored_, *packed, 0, format.width, format.height, turn);
    turn_plane<2>(*stored_, *packed, 1, format.width / 2, format.height / 2, turn);
  }
}

}  // namespace orrery::app
