#pragma once

#include "media/ffmpeg.hpp"
#include "media/image_file.hpp"
#include "media/source.hpp"

namespace orrery::app {

/// A video in the container that the file's extension names, with that container's usual codec, and with
/// the source's size, pixel shape and rate.
class VideoWriter {
 public:
  VideoWriter(const std::filesystem::path& path, const SourceInfo& source);

  void add(const PictureView& picture, double seconds);
  /// The file does not play without this.
  void finish();

 private:
  void open_encoder(const AVCodec& encoder, double frame_rate);
  void encode(const AVFrame* frame);
  void check(int status) const;

  std::string name_;
  std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> format_;
  Owned<AVFrame> frame_;
  Owned<AVCodecContext> codec_;
  Scaler scaler_;
  std::int64_t next_stamp_ = 0;
};

}  // namespace orrery::app
