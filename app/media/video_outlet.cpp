#include "media/video_outlet.hpp"

#include <unistd.h>

#include "files/files.hpp"
#include "media/ffmpeg.hpp"
#include "media/source.hpp"

namespace orrery::app {
namespace {

void close_output(AVFormatContext* format) {
  if ((format->flags & AVFMT_FLAG_CUSTOM_IO) == 0) avio_closep(&format->pb);
  avformat_free_context(format);
}

/// Null if the name's extension is to choose.
const char* container_for(OutletKind kind, const std::string& name) {
  if (kind == OutletKind::kWebcam) return "v4l2";
  if (kind == OutletKind::kFile) return nullptr;
  if (kind == OutletKind::kPipe) return av_guess_format(nullptr, name.c_str(), nullptr) != nullptr ? nullptr : "mpegts";
  if (name.starts_with("rtmp")) return "flv";
  if (name.starts_with("rtsp")) return "rtsp";
  return name.starts_with("rtp:") || name.starts_with("srtp:") ? "rtp_mpegts" : "mpegts";
}

/// Each protocol and container takes those that it knows.
std::string live_options(const std::string& name) {
  std::string options =
      "flush_packets=1:max_interleave_delta=100000:omit_video_pes_length=0:movflags=empty_moov+frag_every_frame:"
      "cluster_size_limit=0:rw_timeout=10000000";
  if (name.starts_with("udp:")) options += ":pkt_size=1316";  // Seven whole packets of a transport stream.
  if (name.starts_with("rtsp")) options += ":rtsp_transport=tcp:timeout=10000000";
  if (name.starts_with("srt:")) options += ":linger=1";
  return options;
}

}  // namespace

OutletKind outlet_kind(const std::string& name) {
  if (name.empty()) return OutletKind::kFile;
  if (std::error_code ignored; name == kStandardOutput || std::filesystem::is_fifo(name, ignored))
    return OutletKind::kPipe;
  if (file_named(name).empty()) return OutletKind::kStream;
  const std::string path = resolved(name);
  return path.starts_with("/dev/video") || path.starts_with("/dev/v4l/") ? OutletKind::kWebcam : OutletKind::kFile;
}

VideoOutlet::VideoOutlet(const std::string& name)
    : name_(name), kind_(outlet_kind(name)), format_(nullptr, close_output) {
  if (kind_ == OutletKind::kFile) file_.emplace(name);
  if (name == kStandardOutput && isatty(STDOUT_FILENO) == 1)
    throw UsageError("--record -: stdout is a terminal; pipe the video to a program, or name a file");
  start_ffmpeg();
  if (kind_ == OutletKind::kWebcam) start_ffmpeg_devices();
  const char* container = container_for(kind_, name);
  AVFormatContext* format = nullptr;
  avformat_alloc_output_context2(&format, nullptr, container, name.c_str());
  format_.reset(format);
  if (container != nullptr) {
    if (format != nullptr)
      encoder_ = avcodec_find_encoder(kind_ == OutletKind::kWebcam ? AV_CODEC_ID_RAWVIDEO : AV_CODEC_ID_H264);
    if (encoder_ == nullptr) throw FileError(name, std::string("this build of FFmpeg cannot write it as ") + container);
    return;
  }
  if (format != nullptr && (format->oformat->flags & AVFMT_NOFILE) == 0 &&
      format->oformat->video_codec != AV_CODEC_ID_NONE)
    encoder_ = avcodec_find_encoder(format->oformat->video_codec);
  if (encoder_ == nullptr) throw UsageError(name + ": the name of a video must end in .mp4, .mkv, .webm or the like");
}

void VideoOutlet::open() {
  const std::string url = file_ ? file_url(file_->draft().string()) : name_;
  AVDictionary* options = nullptr;
  if (is_live()) av_dict_parse_string(&options, live_options(name_).c_str(), "=", ":", 0);
  int status = 0;
  if (kind_ == OutletKind::kPipe) {
    format_->pb = pipe_.emplace(name_).context();
    format_->flags |= AVFMT_FLAG_CUSTOM_IO;
  } else if ((format_->oformat->flags & AVFMT_NOFILE) == 0) {
    status = avio_open2(&format_->pb, url.c_str(), AVIO_FLAG_WRITE, nullptr, &options);
  }
  if (status >= 0) status = avformat_write_header(format_.get(), &options);
  av_dict_free(&options);
  if (kind_ == OutletKind::kStream) check_ffmpeg(status, name_, "the stream could not be opened");
  if (kind_ == OutletKind::kWebcam)
    check_ffmpeg(status, name_, "it must be a v4l2loopback device that no other program writes to");
  check(status);
}

void VideoOutlet::check(int status) const {
  if (pipe_ && status == AVERROR(ETIMEDOUT)) throw FileError(name_, "the video's reader has stopped reading");
  const bool left = status == AVERROR(EPIPE) || status == AVERROR(ECONNRESET);
  check_ffmpeg(status, name_, left ? "the video's reader has gone" : "the video could not be written");
}

void VideoOutlet::finish() {
  check(av_write_trailer(format_.get()));
  if (format_->pb != nullptr) {
    avio_flush(format_->pb);
    check(format_->pb->error);
    if (!pipe_) check(avio_closep(&format_->pb));
  }
  if (file_) file_->commit();
}

}  // namespace orrery::app
