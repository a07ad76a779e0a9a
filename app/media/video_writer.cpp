#include "media/video_writer.hpp"

#include <cmath>

#include "cli/report.hpp"

namespace orrery::app {
namespace {

constexpr const char* kVideoMark = "Recorded by Orrery";

/// A transport stream has no comment.
const char* mark_key(std::string_view container) { return container == "mpegts" ? "service_provider" : "comment"; }

int even(int size) { return size + size % 2; }

}  // namespace

VideoWriter::VideoWriter(const std::string& name, const SourceInfo& source)
    : outlet_(name), frame_(make_frame(even(source.format.width), even(source.format.height), AV_PIX_FMT_YUV420P)) {
  AVFormatContext* format = &outlet_.format();
  // A webcam's frames carry no tags, and their readers assume BT.601.
  const bool webcam = outlet_.kind() == OutletKind::kWebcam;
  frame_->colorspace = webcam ? AVCOL_SPC_SMPTE170M : AVCOL_SPC_BT709;
  frame_->color_range = AVCOL_RANGE_MPEG;
  frame_->sample_aspect_ratio = av_d2q(source.pixel_aspect, 255);
  open_encoder(outlet_.encoder(), source.frame_rate);

  AVStream* stream = avformat_new_stream(format, nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  stream->time_base = codec_->time_base;
  stream->sample_aspect_ratio = codec_->sample_aspect_ratio;
  stream->avg_frame_rate = codec_->framerate;
  outlet_.check(avcodec_parameters_from_context(stream->codecpar, codec_.get()));
  if (source.sound && !webcam) open_sound(*source.sound);
  av_dict_set(&format->metadata, mark_key(format->oformat->name), kVideoMark, 0);
  outlet_.open();
}

void VideoWriter::open_encoder(const AVCodec& encoder, double frame_rate) {
  codec_ = own(avcodec_alloc_context3(&encoder));
  codec_->width = frame_->width;
  codec_->height = frame_->height;
  codec_->pix_fmt = AV_PIX_FMT_YUV420P;
  codec_->sample_aspect_ratio = frame_->sample_aspect_ratio;
  codec_->colorspace = frame_->colorspace;
  codec_->color_range = frame_->color_range;
  codec_->framerate = av_d2q(frame_rate, 60000);
  codec_->thread_count = 0;
  // The older codecs know neither a constant quality nor frames at uneven times.
  const bool modern = encoder.id == AV_CODEC_ID_H264 || encoder.id == AV_CODEC_ID_VP9;
  codec_->time_base = modern ? AVRational{1, 90000} : av_inv_q(codec_->framerate);
  codec_->bit_rate = modern ? 0 : std::llround(0.3 * frame_rate * frame_->width * frame_->height);
  if ((outlet_.format().oformat->flags & AVFMT_GLOBALHEADER) != 0) codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  AVDictionary* options = nullptr;
  av_dict_parse_string(&options, "crf=20:preset=veryfast:deadline=realtime:cpu-used=6", "=", ":", 0);
  if (is_live()) {
    codec_->gop_size = static_cast<int>(std::ceil(frame_rate));  // A reader that joins late waits for a key frame.
    av_dict_set(&options, "lag-in-frames", "0", 0);
    if (encoder.id == AV_CODEC_ID_H264) av_dict_set(&options, "tune", "zerolatency", 0);
  }
  const int status = avcodec_open2(codec_.get(), &encoder, &options);
  av_dict_free(&options);
  check_ffmpeg(status, outlet_.name(),
               std::string("the encoder ") + encoder.name + " does not take these frames; try .mp4");
}

void VideoWriter::open_sound(const Sound& sound) {
  try {
    if (sound.file.empty()) throw FileError(outlet_.name(), "the sound of a pipe or a stream cannot be kept");
    sound_.emplace(sound, outlet_);
  } catch (const FileError& error) {
    warn(std::string(error.what()) + ", so the recording is silent");
  }
}

void VideoWriter::add(const PictureView& picture, double seconds, double source_seconds) {
  if (sound_) sound_->keep_up(source_seconds, seconds);
  outlet_.check(av_frame_make_writable(frame_.get()));
  scaler_.convert(*borrow_frame(picture.width, picture.height, AV_PIX_FMT_RGBA, picture.rgba), *frame_);
  frame_->pts = std::max<std::int64_t>(next_stamp_, std::llround(seconds / av_q2d(codec_->time_base)));
  next_stamp_ = frame_->pts + 1;
  encode(frame_.get());
}

void VideoWriter::finish() {
  if (next_stamp_ == 0) throw FileError(outlet_.name(), "nothing was recorded, since no frame was played");
  encode(nullptr);
  if (sound_) sound_->finish(1 / av_q2d(codec_->framerate));
  outlet_.finish();
}

void VideoWriter::encode(const AVFrame* frame) {
  outlet_.check(encode_frame(*codec_, frame, [&](AVPacket& packet) {
    packet.duration =
        av_rescale_q(1, av_inv_q(codec_->framerate), codec_->time_base);  // Or players drop the last frame.
    av_packet_rescale_ts(&packet, codec_->time_base, outlet_.format().streams[0]->time_base);
    outlet_.check(av_interleaved_write_frame(&outlet_.format(), &packet));
  }));
}

bool is_own_video(const std::filesystem::path& path) {
  start_ffmpeg();
  AVFormatContext* format = nullptr;
  if (avformat_open_input(&format, file_url(path).c_str(), nullptr, nullptr) < 0) return false;
  const OpenedInput input(format);
  if (format->nb_streams == 0) return false;
  // FFmpeg copies the mark into a user's edit of a recording, but then also names its encoder.
  if (av_dict_get(format->streams[0]->metadata, "encoder", nullptr, 0) != nullptr) return false;
  const AVDictionary* tags = format->nb_programs > 0 ? format->programs[0]->metadata : format->metadata;
  const AVDictionaryEntry* mark = av_dict_get(tags, mark_key(format->iformat->name), nullptr, 0);
  return mark != nullptr && std::string_view(mark->value) == kVideoMark;
}

}  // namespace orrery::app
