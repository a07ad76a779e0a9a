// Owners for FFmpeg's objects, and its errors as ours.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "cli/report.hpp"

namespace orrery::app {

struct FfmpegDeleter {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(SwrContext* resampler) const { swr_free(&resampler); }
  void operator()(AVIOContext* io) const {
    av_freep(&io->buffer);
    avio_context_free(&io);
  }
};

template <class T>
using Owned = std::unique_ptr<T, FfmpegDeleter>;

struct InputCloser {
  void operator()(AVFormatContext* format) const { avformat_close_input(&format); }
};

using OpenedInput = std::unique_ptr<AVFormatContext, InputCloser>;

/// Takes what an FFmpeg allocator returned.
template <class T>
Owned<T> own(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return Owned<T>(object);
}

/// Silences FFmpeg's log: failures are reported once, by us.
void start_ffmpeg();
/// Adds the format "v4l2". libavdevice is not linked, since the 70 libraries that it needs slow every start by 0.1 s.
void start_ffmpeg_devices();

std::string describe_ffmpeg_error(int status);

class FfmpegError : public FileError {
 public:
  FfmpegError(int status, const std::string& file, const std::string& cause)
      : FileError(file, cause + " (" + describe_ffmpeg_error(status) + ")"), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

/// Throws an FfmpegError if `status` is an error.
void check_ffmpeg(int status, const std::string& file, const std::string& cause);

/// The width and height of a picture that a decoder on this thread has refused for its size since the last call, or
/// zeros. Only FFmpeg's log tells.
std::pair<unsigned, unsigned> take_refused_size();

/// Hands an encoder a frame, or null at the end, and `sink` the packets that are then ready. Returns FFmpeg's status.
int encode_frame(AVCodecContext& encoder, const AVFrame* frame, const std::function<void(AVPacket&)>& sink);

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
