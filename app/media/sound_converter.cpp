#include "media/sound_converter.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "cli/report.hpp"

namespace orrery::app {
namespace {

constexpr int kSampleRate = 48000;

/// Null if it does not take such samples.
Owned<AVCodecContext> open_sound_encoder(const AVCodec& codec, AVSampleFormat format, int channels,
                                         bool global_header) {
  Owned<AVCodecContext> encoder = own(avcodec_alloc_context3(&codec));
  encoder->sample_fmt = format;
  encoder->sample_rate = kSampleRate;
  encoder->time_base = {1, kSampleRate};
  encoder->bit_rate = 96000 * channels;
  av_channel_layout_default(&encoder->ch_layout, channels);
  if (global_header) encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  return avcodec_open2(encoder.get(), &codec, nullptr) == 0 ? std::move(encoder) : nullptr;
}

}  // namespace

SoundConverter::SoundConverter(const AVStream& from, const AVOutputFormat& container, AVCodecID codec,
                               const std::string& name)
    : name_(name) {
  const AVCodec* decoding = avcodec_find_decoder(from.codecpar->codec_id);
  const AVCodec* encoding = avcodec_find_encoder(codec);
  if (decoding == nullptr) throw FileError(name, "FFmpeg cannot decode the source's sound");
  decoder_ = own(avcodec_alloc_context3(decoding));
  check(avcodec_parameters_to_context(decoder_.get(), from.codecpar));
  decoder_->pkt_timebase = from.time_base;
  check(avcodec_open2(decoder_.get(), decoding, nullptr));
  for (const AVSampleFormat format : {AV_SAMPLE_FMT_FLTP, AV_SAMPLE_FMT_FLT, AV_SAMPLE_FMT_S16}) {
    if (encoder_ || encoding == nullptr) break;
    encoder_ = open_sound_encoder(*encoding, format, decoder_->ch_layout.nb_channels == 1 ? 1 : 2,
                                  (container.flags & AVFMT_GLOBALHEADER) != 0);
  }
  if (!encoder_) throw FileError(name, "FFmpeg has no encoder of sound for such a file");
}

void SoundConverter::add(const AVPacket& packet, double seconds, const Sink& sink) {
  // In a block of packets only the first has its own stamp and place. FFmpeg guesses the others by the first clip's
  // rate.
  bool follows = packet.pos < 0 && resampler_;
  int status = avcodec_send_packet(decoder_.get(), &packet);
  const Owned<AVFrame> frame = own(av_frame_alloc());
  for (; status >= 0 && (status = avcodec_receive_frame(decoder_.get(), frame.get())) == 0; follows = true) {
    const std::int64_t skipped = frame->pts == AV_NOPTS_VALUE ? 0 : frame->pts - packet.pts;
    const double at = follows ? end_s_ : seconds + static_cast<double>(skipped) * av_q2d(decoder_->pkt_timebase);
    end_s_ = at + static_cast<double>(frame->nb_samples) / frame->sample_rate;
    add_samples(*frame, at, sink);
  }
  if (status != AVERROR(EAGAIN) && !std::exchange(warned_, true))
    warn(fmt::format(
        "{}: at {:.1f} s the source's sound is damaged or changes its codec. What cannot be decoded is silent", name_,
        seconds));
}

/// A gap is filled with silence, since many players would close it. What overlaps is left out.
void SoundConverter::add_samples(AVFrame& frame, double seconds, const Sink& sink) {
  constexpr double kLongestSlipSeconds = 0.01;
  if (frame.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
    av_channel_layout_default(&frame.ch_layout, frame.ch_layout.nb_channels);
  const int samples = std::exchange(frame.nb_samples, 0);  // Only its format is tried.
  const bool same_format = resampler_ && swr_convert_frame(resampler_.get(), nullptr, &frame) == 0;
  frame.nb_samples = samples;
  if (!same_format) {
    encode_samples(true, sink);
    SwrContext* resampler = nullptr;
    check(swr_alloc_set_opts2(&resampler, &encoder_->ch_layout, encoder_->sample_fmt, kSampleRate, &frame.ch_layout,
                              static_cast<AVSampleFormat>(frame.format), frame.sample_rate, 0, nullptr));
    resampler_ = own(resampler);
    check(swr_init(resampler));
  }
  if (next_stamp_ == AV_NOPTS_VALUE) next_stamp_ = std::min(std::llround(seconds * kSampleRate), 0LL);
  const auto gap_s = [&] {
    return seconds - static_cast<double>(next_stamp_ + swr_get_delay(resampler_.get(), kSampleRate)) / kSampleRate;
  };
  while (gap_s() > kLongestSlipSeconds) {
    check(
        swr_inject_silence(resampler_.get(), static_cast<int>(std::ceil(std::min(gap_s(), 0.25) * frame.sample_rate))));
    encode_samples(false, sink);
  }
  if (-gap_s() > kLongestSlipSeconds + 0.5 * frame.nb_samples / frame.sample_rate) return;
  check(swr_convert_frame(resampler_.get(), nullptr, &frame));
  encode_samples(false, sink);
}

void SoundConverter::encode_samples(bool all, const Sink& sink) {
  constexpr int kResamplerReach = 256;  // What it holds back, at most.
  const int size = encoder_->frame_size > 0 ? encoder_->frame_size : 1024;
  while (resampler_ && (all || swr_get_delay(resampler_.get(), kSampleRate) >= size + kResamplerReach)) {
    const Owned<AVFrame> frame = own(av_frame_alloc());
    frame->format = encoder_->sample_fmt;
    frame->sample_rate = kSampleRate;
    frame->nb_samples = size;
    check(av_channel_layout_copy(&frame->ch_layout, &encoder_->ch_layout));
    check(av_frame_get_buffer(frame.get(), 0));
    av_samples_set_silence(frame->extended_data, 0, size, frame->ch_layout.nb_channels, encoder_->sample_fmt);
    std::array<const std::uint8_t*, 64> nothing{};  // A null input would end the stream.
    const int count = swr_convert(resampler_.get(), frame->extended_data, size, all ? nullptr : nothing.data(), 0);
    if (count <= 0) return;
    frame->pts = next_stamp_;
    next_stamp_ += size;
    check(encode_frame(*encoder_, frame.get(), sink));
  }
}

void SoundConverter::finish(const Sink& sink) {
  encode_samples(true, sink);
  check(encode_frame(*encoder_, nullptr, sink));
}

void SoundConverter::check(int status) const { check_ffmpeg(status, name_, "the sound could not be converted"); }

}  // namespace orrery::app
