#include "media/decoder.hpp"

#include <fmt/format.h>

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <chrono>
#include <fstream>
#include <span>
#include <thread>
#include <utility>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "media/card_decoding.hpp"
#include "media/photo.hpp"

namespace orrery::app {
namespace {

/// A display matrix takes a stored (x, y) to (m0 x + m3 y, m1 x + m4 y).
Uprighting from_display_matrix(const std::uint8_t* data) {
  const auto* m = reinterpret_cast<const std::int32_t*>(data);
  const bool transposed = std::abs(std::int64_t{m[1]}) > std::abs(std::int64_t{m[0]});
  return {transposed, (transposed ? m[3] : m[0]) < 0, (transposed ? m[1] : m[4]) < 0};
}

Uprighting find_uprighting(const AVStream& stream, const AVFrame& frame) {
  if (const AVFrameSideData* side = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX))
    return from_display_matrix(side->data);
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* side = av_packet_side_data_get(
      stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* matrix = side == nullptr ? nullptr : side->data;
#else
  const std::uint8_t* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  return matrix == nullptr ? Uprighting{} : from_display_matrix(matrix);
}

/// FFmpeg reads the orientation tag of a JPEG only.
Uprighting find_still_uprighting(AVCodecID codec, const AVPacket& packet) {
  if (codec != AV_CODEC_ID_PNG && codec != AV_CODEC_ID_WEBP) return {};
  try {
    return read_photo_header("", std::as_bytes(std::span(packet.data, packet.size))).turn;
  } catch (const FileError&) {
    return {};  // The decoder tells of the damage.
  }
}

/// An AVIF sequence has its alpha as a grey stream after its colours, and FFmpeg may take that for the better one.
bool is_alpha_of(const AVCodecParameters& stream, const AVCodecParameters& before) {
  const AVPixFmtDescriptor* pixels = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(stream.format));
  return pixels != nullptr && pixels->nb_components == 1 && stream.codec_id == AV_CODEC_ID_AV1 &&
         before.codec_id == AV_CODEC_ID_AV1;
}

/// FFmpeg would happily film a text file.
bool is_text(AVCodecID codec) {
  return codec == AV_CODEC_ID_ANSI || codec == AV_CODEC_ID_BINTEXT || codec == AV_CODEC_ID_XBIN ||
         codec == AV_CODEC_ID_IDF;
}

/// WebM keeps the alpha of VP8 and VP9 beside their packets, where FFmpeg's own decoders do not look.
const char* alpha_decoder_for(const AVStream& stream) {
  const AVDictionaryEntry* tag = av_dict_get(stream.metadata, "alpha_mode", nullptr, 0);
  if (tag == nullptr || std::string_view(tag->value) != "1") return nullptr;
  if (stream.codecpar->codec_id == AV_CODEC_ID_VP8) return "libvpx";
  return stream.codecpar->codec_id == AV_CODEC_ID_VP9 ? "libvpx-vp9" : nullptr;
}

bool starts_as_mp4(const std::string& path) {
  std::array<char, 8> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return std::string_view(&start[4], 4) == "ftyp" &&
         std::ranges::count(std::array{".mp4", ".mov", ".m4v", ".3gp"}, lower_case_extension(path)) > 0;
}

}  // namespace

DecoderInput file_input(const std::string& path) {
  require_readable(path);
  return {.name = path, .url = file_url(path), .options = {{"pattern_type", "none"}}};
}

Decoder::Decoder(DecoderInput input)
    : input_(std::move(input)), packet_(own(av_packet_alloc())), frame_(own(av_frame_alloc())) {
  start_ffmpeg();
  take_refused_size();
  open_input();
  open_codec();
  if (!receive()) {
    refuse_if_too_large();
    const bool piped_mp4 = input_.read && std::string_view(format_->iformat->name).starts_with("mov");
    throw FileError(input_.name, piped_mp4 ? "an MP4 with its index at the end cannot be read from a pipe"
                                           : "no frame of it could be decoded");
  }
  first_stamp_ = frame_->best_effort_timestamp;
  if (!uprighting_.needed()) uprighting_ = find_uprighting(*stream_, *frame_);
  clock_.place(0, 0);
  if (input_.live) damage_ = 0;  // A stream is joined in the middle.
}

void Decoder::open_input() {
  if (input_.read) {
    constexpr int kBufferBytes = 1 << 16;
    const auto read = [](void* self, std::uint8_t* buffer, int size) {
      return static_cast<Decoder*>(self)->input_.read(buffer, size);
    };
    io_ = own(avio_alloc_context(static_cast<unsigned char*>(av_malloc(kBufferBytes)), kBufferBytes, 0, this, read,
                                 nullptr, nullptr));
  }
  const AVInputFormat* demuxer = input_.demuxer == nullptr ? nullptr : av_find_input_format(input_.demuxer);
  AVFormatContext* format = avformat_alloc_context();
  if (format == nullptr) throw std::bad_alloc();
  format->pb = io_.get();
  const auto must_stop = [](void* self) {
    const auto& decoder = *static_cast<const Decoder*>(self);
    return decoder.cancelled() || decoder.overdue() ? 1 : 0;
  };
  format->interrupt_callback = {must_stop, this};
  const bool device = demuxer != nullptr;  // It says what it delivers, and a read from it cannot be interrupted.
  if (device) format->flags |= AVFMT_FLAG_NONBLOCK;
  AVDictionary* options = nullptr;
  for (const auto& [key, value] : input_.options) av_dict_set(&options, key.c_str(), value.c_str(), 0);
  av_dict_set(&options, kFollowClipsOption, "1", 0);
  const int status = avformat_open_input(&format, input_.url.c_str(), demuxer, &options);
  av_dict_free(&options);
  if (status == AVERROR_INVALIDDATA && !input_.live && !input_.read && starts_as_mp4(input_.name))
    throw FileError(input_.name, "this MP4 lacks its index, as when a recording or a copy was cut short");
  check_ffmpeg(status, input_.name, input_.live ? "it could not be opened" : kNoVideo);
  format_.reset(format);
  if (!device) find_streams();
  // Some cameras state the largest length that they can.
  const std::int64_t bytes = input_.live && format->pb != nullptr ? avio_size(format->pb) : 0;
  if (format->duration > 0 || (bytes > 0 && bytes < INT32_MAX)) input_.live = false;
}

/// This decodes a few frames.
void Decoder::find_streams() {
  std::vector<AVDictionary*> options(format_->nb_streams);
  for (AVDictionary*& own : options) av_dict_set_int(&own, "max_pixels", kMaxPixels, 0);
  const int status = avformat_find_stream_info(format_.get(), options.data());
  for (AVDictionary*& own : options) av_dict_free(&own);
  if (status < 0) refuse_if_too_large();
  check_ffmpeg(status, input_.name, kNoVideo);
}

void Decoder::refuse_if_too_large() const {
  if (const auto [width, height] = take_refused_size(); width > 0) require_size(input_.name, width, height);
}

void Decoder::open_codec() {
  const AVCodec* decoder = nullptr;
  int index = av_find_best_stream(format_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, &decoder, 0);
  if (index > 0 && is_alpha_of(*format_->streams[index]->codecpar, *format_->streams[index - 1]->codecpar)) --index;
  check_ffmpeg(index, input_.name, "it holds no video that can be decoded");
  if (is_text(decoder->id)) throw FileError(input_.name, kNoVideo);
  // FFmpeg reads a tiled or JPEG-compressed one as black.
  if (decoder->id == AV_CODEC_ID_TIFF)
    throw FileError(input_.name, "a TIFF is read only from a file named .tif or .tiff");
  stream_ = format_->streams[index];
  if (const char* name = input_.keeps_alpha ? alpha_decoder_for(*stream_) : nullptr) {
    decoder = avcodec_find_decoder_by_name(name);
    if (decoder == nullptr)
      throw FileError(input_.name, fmt::format("its alpha needs the decoder {}, which this FFmpeg lacks", name));
  }
  for (const AVRational rate : {av_guess_frame_rate(format_.get(), stream_, nullptr), stream_->avg_frame_rate}) {
    if (rate.num > 0 && rate.den > 0) frame_rate_ = av_q2d(rate);
  }
  codec_ = own(avcodec_alloc_context3(decoder));
  check_ffmpeg(avcodec_parameters_to_context(codec_.get(), stream_->codecpar), input_.name,
               "its codec could not be set up");
  if (std::int64_t{codec_->width} * codec_->height > kMaxPixels)
    require_size(input_.name, codec_->width, codec_->height);
  codec_->max_pixels = kMaxPixels;
  codec_->thread_count = 0;
  // A video goes on after damage, but half of a photo is of no use.
  if (const std::string_view demuxer = format_->iformat->name; demuxer == "image2" || demuxer.ends_with("_pipe")) {
    codec_->err_recognition |= AV_EF_EXPLODE;
    codec_->thread_type = FF_THREAD_SLICE;  // Its errors then come on this thread.
  }
  if (input_.live) codec_->thread_type = FF_THREAD_SLICE;  // Each frame thread would add a frame of delay.
  if (input_.card != nullptr) {
    codec_->hw_device_ctx = av_buffer_ref(input_.card);
    codec_->thread_count = 4;  // They only keep the card fed, and each costs a picture of its memory.
  }
  check_ffmpeg(avcodec_open2(codec_.get(), decoder, nullptr), input_.name, "its codec could not be set up");
}

void Decoder::bring_frame_to_host() {
  if (frame_->format == AV_PIX_FMT_CUDA)
    check_ffmpeg(bring_to_host(*frame_), input_.name, "a frame could not be fetched from the card");
}

double Decoder::pixel_aspect() const {
  const AVRational aspect = av_guess_sample_aspect_ratio(format_.get(), stream_, frame_.get());
  if (aspect.num <= 0 || aspect.den <= 0) return 1;
  return av_q2d(uprighting_.transposed ? av_inv_q(aspect) : aspect);
}

double Decoder::equivalent_focal_mm() const {
  for (const AVDictionary* tags : {stream_->metadata, format_->metadata}) {
    if (const AVDictionaryEntry* tag =
            av_dict_get(tags, "com.apple.quicktime.camera.focal_length.35mm_equivalent", nullptr, 0))
      return std::fmax(std::strtod(tag->value, nullptr), 0);
  }
  return 0;
}

bool Decoder::has_sound() const {
  return av_find_best_stream(format_.get(), AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0) >= 0;
}

bool Decoder::may_be_joined() const { return (format_->iformat->flags & AVFMT_TS_DISCONT) != 0; }

bool Decoder::is_plain() const {
  const auto is_video = [](const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO; };
  return std::ranges::count_if(std::span(format_->streams, format_->nb_streams), is_video) == 1 &&
         format_->duration > 0 && first_stamp_ == stream_->start_time;
}

double Decoder::origin_seconds() const {
  return first_stamp_ == AV_NOPTS_VALUE ? 0 : static_cast<double>(first_stamp_) * av_q2d(stream_->time_base);
}

long Decoder::expected_frames() const {
  if (stream_->nb_frames > 0) return stream_->nb_frames;
  return format_->duration > 0 ? std::lround(frame_rate_ * static_cast<double>(format_->duration) / AV_TIME_BASE) : 0;
}

bool Decoder::advance() {
  if (!receive()) {
    if (!cancelled()) warn_of_damage();
    return false;
  }
  const std::optional<double> stamped = stamped_seconds();
  const double told = stamped && may_be_joined() ? clock_.place(*stamped, 1 / frame_rate_) : stamped.value_or(0);
  seconds_ = told > seconds_ + 1e-6 ? told : seconds_ + 1 / frame_rate_;
  return true;
}

/// Many formats end without an error where they are cut, so the length that the header states is checked too.
void Decoder::warn_of_damage() const {
  const bool states_length = format_->duration > 0 && format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
  const double stated = static_cast<double>(format_->duration) / AV_TIME_BASE;
  const double start =
      format_->start_time == AV_NOPTS_VALUE ? 0 : static_cast<double>(format_->start_time) / AV_TIME_BASE;
  const bool lacks_end = states_length && read_until_s_ < stated + std::min(start, 0.0) - 0.1 - 1.5 / frame_rate_;
  if (lacks_end) {
    warn(fmt::format("{}: it is cut short, at {:.2f} s of {:.2f}; the frames before that are used", input_.name,
                     seconds_, stated));
  } else if (damage_ != 0) {
    warn(input_.name + ": damaged parts were skipped (" + describe_ffmpeg_error(damage_) + ")");
  }
}

std::optional<double> Decoder::stamped_seconds() const {
  const std::int64_t stamp = frame_->best_effort_timestamp;
  if (stamp == AV_NOPTS_VALUE || first_stamp_ == AV_NOPTS_VALUE) return std::nullopt;
  return static_cast<double>(stamp - first_stamp_) * av_q2d(stream_->time_base);
}

double Decoder::seekable_seconds() const {
  const bool seekable = !input_.live && format_->pb != nullptr && format_->pb->seekable != 0;
  if (!seekable || first_stamp_ == AV_NOPTS_VALUE || expected_frames() < 2) return 0;
  if (stream_->duration > 0) return static_cast<double>(stream_->duration) * av_q2d(stream_->time_base);
  return static_cast<double>(expected_frames()) / frame_rate_;
}

double Decoder::measure_seconds() {
  if (stream_->duration > 0 && format_->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE)
    return static_cast<double>(stream_->duration) * av_q2d(stream_->time_base);
  for (; !cancelled() && av_read_frame(format_.get(), packet_.get()) >= 0; av_packet_unref(packet_.get()))
    count_packet();
  const double stamped = video_until_s_ - origin_seconds();
  return first_stamp_ != AV_NOPTS_VALUE && stamped > 0 ? stamped : static_cast<double>(packets_) / frame_rate_;
}

void Decoder::count_packet() {
  if (packet_->stream_index != stream_->index) return;
  ++packets_;
  if (packet_->pts == AV_NOPTS_VALUE) return;
  const double tick = av_q2d(stream_->time_base);
  const double length = packet_->duration > 0 ? static_cast<double>(packet_->duration) * tick : 1 / frame_rate_;
  video_until_s_ = std::max(video_until_s_, static_cast<double>(packet_->pts) * tick + length);
}

/// To a frame near that time from which it can decode, if it finds one.
bool Decoder::rewind(double seconds) {
  const std::int64_t stamp = first_stamp_ + std::llround(seconds / av_q2d(stream_->time_base));
  // Some formats refuse a time before their first frame, and others miss that frame without one.
  if (av_seek_frame(format_.get(), stream_->index, stamp, AVSEEK_FLAG_BACKWARD) < 0)
    check_ffmpeg(av_seek_frame(format_.get(), stream_->index, std::min(stamp, first_stamp_), 0), input_.name,
                 "it cannot seek");
  avcodec_flush_buffers(codec_.get());
  draining_ = false;
  clock_ = {};
  if (!receive()) return false;
  seconds_ = stamped_seconds().value_or(std::max(seconds, 0.0));
  return true;
}

bool Decoder::lacks_key_frame_until(double seconds) const {
  const auto stamp_at = [&](double time) { return first_stamp_ + std::llround(time / av_q2d(stream_->time_base)); };
  const AVIndexEntry* key = avformat_index_get_entry_from_timestamp(stream_, stamp_at(seconds), AVSEEK_FLAG_BACKWARD);
  return key != nullptr && key->timestamp <= stamp_at(seconds_);
}

void Decoder::seek_key_frame(double seconds, double slack) {
  const int damage = damage_;
  // A format without an index may land late, or after its last key frame.
  for (double early = 0; !rewind(seconds - early) || seconds_ > seconds + slack; early = 2 * early + 0.5) {
    if (cancelled()) return;
    if (early > seconds + 1) throw FileError(input_.name, "it cannot seek");
  }
  damage_ = damage;
}

void Decoder::seek(double seconds) {
  const double slack = 0.5 / frame_rate_;
  const int damage = damage_;
  seek_key_frame(seconds, slack);
  if (cancelled()) return;
  const Owned<AVFrame> last = own(av_frame_alloc());
  while (seconds_ < seconds - slack) {
    av_frame_unref(last.get());
    av_frame_move_ref(last.get(), frame_.get());
    damage_ = damage;  // Frames before a key frame cannot be decoded, and are no damage.
    if (!advance()) return av_frame_move_ref(frame_.get(), last.get());
  }
  damage_ = damage;
}

bool Decoder::receive() {
  if (input_.live) deadline_ = std::chrono::steady_clock::now() + std::chrono::seconds(input_.patience_s);
  while (!cancelled()) {
    if (overdue())
      throw FileError(input_.name, fmt::format("it has sent no frame that can be decoded for {} s", input_.patience_s));
    const int status = avcodec_receive_frame(codec_.get(), frame_.get());
    if (status == 0) {
      if (frame_->decode_error_flags == 0) return true;
      damage_ = AVERROR_INVALIDDATA;
      if (!draining_) return true;
      continue;  // Where a file is cut, the decoder fills its last frame from the one before.
    }
    if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && draining_)) {
      check_ffmpeg(broken_, input_.name, "it stopped sending frames");
      return false;
    }
    if (status == AVERROR(EAGAIN)) {
      feed();
    } else {
      damage_ = status;
    }
  }
  return false;
}

void Decoder::feed() {
  using namespace std::chrono_literals;
  int status = av_read_frame(format_.get(), packet_.get());
  if (status == AVERROR(EAGAIN) || (status < 0 && overdue())) return std::this_thread::sleep_for(1ms);
  if (status < 0) {
    if (status != AVERROR_EOF && !cancelled()) (input_.live ? broken_ : damage_) = status;
    draining_ = true;
    status = avcodec_send_packet(codec_.get(), nullptr);
  } else {
    if (const std::int64_t stamp = std::max(packet_->pts, packet_->dts); stamp != AV_NOPTS_VALUE) {
      const double tick = av_q2d(format_->streams[packet_->stream_index]->time_base);
      read_until_s_ =
          std::max(read_until_s_, (static_cast<double>(stamp) + static_cast<double>(packet_->duration)) * tick);
    }
    count_packet();
    const bool cut =
        (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0 && format_->pb != nullptr && avio_feof(format_->pb) != 0;
    if (packet_->stream_index == stream_->index && packet_->size > 0) {
      if (std::exchange(first_packet_, false)) uprighting_ = find_still_uprighting(codec_->codec_id, *packet_);
      status = cut ? AVERROR_INVALIDDATA : avcodec_send_packet(codec_.get(), packet_.get());
    }
  }
  if (status < 0) damage_ = status;
  av_packet_unref(packet_.get());
}

}  // namespace orrery::app
