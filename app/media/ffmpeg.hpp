// Owners for FFmpeg's objects, and its errors as ours.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <memory>
#include <string>

namespace orrery::app {

struct FfmpegDeleter {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(AVIOContext* io) const {
    av_freep(&io->buffer);
    avio_context_free(&io);
  }
};

template <class T>
using Owned = std::unique_ptr<T, FfmpegDeleter>;

/// Takes what an FFmpeg allocator returned.
template <class T>
Owned<T> own(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return Owned<T>(object);
}

/// Registers the devices, and silences FFmpeg's log: failures are reported once, by us.
void start_ffmpeg();

std::string describe_ffmpeg_error(int status);

/// Throws a FileError if `status` is an error.
void check_ffmpeg(int status, const std::string& file, const std::string& cause);

/// A URL under which FFmpeg opens this very file, whatever its name holds.
inline std::string file_url(const std::string& path) { return "file:" + path; }

/// Converts frames, and keeps its tables while the formats stay the same.
class Scaler {
 public:
  /// Each frame's size, format, range and colour space say what to do.
  void convert(const AVFrame& from, AVFrame& to);

 private:
  Owned<SwsContext> context_;
  std::array<int, 10> made_for_{};
};

/// Whether luma runs from 0 to 255, as the frame's range or a JPEG pixel format may say.
bool has_full_range(const AVFrame& frame);

/// A frame with memory of its own.
Owned<AVFrame> make_frame(int width, int height, AVPixelFormat format);

/// A frame over tightly packed `pixels`, which it does not own.
Owned<AVFrame> borrow_frame(int width, int height, AVPixelFormat format, const void* pixels);

}  // namespace orrery::app
