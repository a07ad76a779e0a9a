#include "media/ffmpeg.hpp"

#include <dlfcn.h>

extern "C" {
#include <libavdevice/avdevice.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
}

#include <mutex>
#include <string_view>
#include <utility>

namespace orrery::app {
namespace {

/// The JPEG formats are others with the range in their name. The scaler's fast paths know only those others.
AVPixelFormat without_range(int format) {
  switch (format) {
    case AV_PIX_FMT_YUVJ420P:
      return AV_PIX_FMT_YUV420P;
    case AV_PIX_FMT_YUVJ422P:
      return AV_PIX_FMT_YUV422P;
    case AV_PIX_FMT_YUVJ444P:
      return AV_PIX_FMT_YUV444P;
    case AV_PIX_FMT_YUVJ440P:
      return AV_PIX_FMT_YUV440P;
    case AV_PIX_FMT_YUVJ411P:
      return AV_PIX_FMT_YUV411P;
    default:
      return static_cast<AVPixelFormat>(format);
  }
}

thread_local std::pair<unsigned, unsigned> refused_size;

void overhear_log(void* /*context*/, int /*level*/, const char* format, va_list arguments) {
  if (!std::string_view(format).starts_with("Picture size %ux%u ")) return;
  const unsigned width = va_arg(arguments, unsigned);
  const unsigned height = va_arg(arguments, unsigned);
  if (width > 0 && height > 0 && refused_size.first == 0) refused_size = {width, height};
}

Owned<AVFrame> describe_frame(int width, int height, AVPixelFormat format) {
  Owned<AVFrame> frame = own(av_frame_alloc());
  frame->width = width;
  frame->height = height;
  frame->format = format;
  return frame;
}

}  // namespace

void start_ffmpeg() {
  static std::once_flag started;
  std::call_once(started, [] {
    av_log_set_level(AV_LOG_QUIET);
    av_log_set_callback(overhear_log);
  });
}

void start_ffmpeg_devices() {
  static std::once_flag started;
  std::call_once(started, [] {
    constexpr const char* kName = "libavdevice.so." AV_STRINGIFY(LIBAVDEVICE_VERSION_MAJOR);
    void* const library = dlopen(kName, RTLD_LAZY);
    if (library == nullptr)
      throw std::runtime_error(std::string("cameras need FFmpeg's ") + kName + ", which did not load");
    reinterpret_cast<decltype(&avdevice_register_all)>(dlsym(library, "avdevice_register_all"))();
  });
}

std::string describe_ffmpeg_error(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  return text.data();
}

void check_ffmpeg(int status, const std::string& file, const std::string& cause) {
  if (status < 0) throw FfmpegError(status, file, cause);
}

std::pair<unsigned, unsigned> take_refused_size() { return std::exchange(refused_size, {}); }

int encode_frame(AVCodecContext& encoder, const AVFrame* frame, const std::function<void(AVPacket&)>& sink) {
  const Owned<AVPacket> packet = own(av_packet_alloc());
  int status = avcodec_send_frame(&encoder, frame);
  while (status >= 0 && (status = avcodec_receive_packet(&encoder, packet.get())) >= 0) sink(*packet);
  return status == AVERROR(EAGAIN) || status == AVERROR_EOF ? 0 : status;
}

bool has_full_range(const AVFrame& frame) {
  return frame.color_range == AVCOL_RANGE_JPEG || without_range(frame.format) != frame.format;
}

void Scaler::convert(const AVFrame& from, AVFrame& to) {
  const int from_full = has_full_range(from) ? 1 : 0;
  const int to_full = has_full_range(to) ? 1 : 0;
  const std::array<int, 10> wanted{from.width, from.height, from.format, from_full, from.colorspace,
                                   to.width,   to.height,   to.format,   to_full,   to.colorspace};
  if (!context_ || wanted != made_for_) {
    context_ = own(sws_alloc_context());
    const std::initializer_list<std::pair<const char*, int>> options{
        {"srcw", from.width},
        {"srch", from.height},
        {"src_format", without_range(from.format)},
        {"src_range", from_full},
        {"dstw", to.width},
        {"dsth", to.height},
        {"dst_format", without_range(to.format)},
        {"dst_range", to_full},
        {"sws_flags", SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT}};
    for (const auto& [name, value] : options) av_opt_set_int(context_.get(), name, value, 0);
    if (sws_init_context(context_.get(), nullptr, nullptr) < 0) {
      context_.reset();
      throw std::runtime_error(std::string("FFmpeg cannot convert frames of the format ") +
                               av_get_pix_fmt_name(without_range(from.format)));
    }
    sws_setColorspaceDetails(context_.get(), sws_getCoefficients(from.colorspace), from_full,
                             sws_getCoefficients(to.colorspace), to_full, 0, 1 << 16, 1 << 16);
    made_for_ = wanted;
  }
  sws_scale(context_.get(), from.data, from.linesize, 0, from.height, to.data, to.linesize);
}

Owned<AVFrame> make_frame(int width, int height, AVPixelFormat format) {
  Owned<AVFrame> frame = describe_frame(width, height, format);
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  return frame;
}

Owned<AVFrame> borrow_frame(int width, int height, AVPixelFormat format, const void* pixels) {
  Owned<AVFrame> frame = describe_frame(width, height, format);
  av_image_fill_arrays(frame->data, frame->linesize, static_cast<const std::uint8_t*>(pixels), format, width, height,
                       1);
  return frame;
}

}  // namespace orrery::app
