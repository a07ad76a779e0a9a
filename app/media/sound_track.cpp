#include "media/sound_track.hpp"

#include <cmath>

#include "cli/report.hpp"

namespace orrery::app {

SoundTrack::SoundTrack(const Sound& sound, VideoOutlet& outlet) : reader_(sound), outlet_(outlet) {
  AVFormatContext& output = outlet.format();
  const AVStream* from = reader_.stream();
  std::optional<SoundReader> whole;
  if (reader_.may_change()) {
    whole.emplace(sound);
    while (whole->read()) continue;
    if (from == nullptr) from = whole->stream();
  }
  if (from == nullptr) return;
  // Each of several clips may have its own rate and channels, or no sound.
  const bool uneven = whole && (whole->joined() || reader_.stream() == nullptr);
  const auto takes = [&](AVCodecID id) { return avformat_query_codec(output.oformat, id, FF_COMPLIANCE_NORMAL) == 1; };
  // A live container describes its sound before the first packet, and servers expect AAC.
  const bool needs_aac = outlet.is_live() && takes(AV_CODEC_ID_AAC);
  const AVCodecParameters& own = *from->codecpar;
  if (uneven || (needs_aac ? own.codec_id != AV_CODEC_ID_AAC || own.extradata_size == 0 : !takes(own.codec_id)))
    converter_.emplace(*from, *output.oformat, needs_aac ? AV_CODEC_ID_AAC : output.oformat->audio_codec,
                       outlet.name());

  output.strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // FFmpeg 5 asks this for FLAC in MP4.
  to_ = avformat_new_stream(&output, nullptr);
  if (to_ == nullptr || (converter_ ? avcodec_parameters_from_context(to_->codecpar, &converter_->encoder())
                                    : avcodec_parameters_copy(to_->codecpar, from->codecpar)) < 0)
    throw std::bad_alloc();
  to_->codecpar->codec_tag = 0;
  to_->time_base = {1, to_->codecpar->sample_rate};
}

void SoundTrack::keep_up(double source_seconds, double seconds) {
  constexpr double kPrimingSeconds = 0.1;  // A decoder needs the packets just before the start.
  if (to_ == nullptr) return;
  if (const double shift = seconds - source_seconds; !shift_s_ || std::abs(shift - *shift_s_) > 1e-4) {
    const bool from_start = !shift_s_ && source_seconds == 0;
    if (shift_s_) copy_until(seconds - *shift_s_);
    shift_s_ = shift;
    start_s_ = from_start ? -kPrimingSeconds : source_seconds;
    if (!from_start) {
      next_.reset();
      reader_.seek(source_seconds);
    }
  }
  copy_until(reached_s_ = source_seconds);
}

void SoundTrack::finish(double frame_seconds) {
  if (shift_s_) copy_until(reached_s_ + frame_seconds);
  if (converter_) converter_->finish(converted_sink());
}

void SoundTrack::copy_until(double source_seconds) {
  for (;; next_.reset()) {
    if (!next_) next_ = reader_.read();
    if (!next_ || next_->seconds >= source_seconds) return;
    if (next_->seconds < start_s_) continue;
    const AVStream& from = *reader_.stream();
    const double seconds = next_->seconds + shift_s_.value_or(0);
    AVPacket& packet = *next_->packet;
    if (converter_) {
      converter_->add(packet, seconds, converted_sink());
    } else {
      packet.dts = packet.pts = std::llround(seconds / av_q2d(from.time_base));
      write(packet, from.time_base);
    }
  }
}

SoundConverter::Sink SoundTrack::converted_sink() {
  return [this](AVPacket& packet) { write(packet, converter_->encoder().time_base); };
}

void SoundTrack::write(AVPacket& packet, AVRational time_base) {
  av_packet_rescale_ts(&packet, time_base, to_->time_base);
  if (last_stamp_ != AV_NOPTS_VALUE && packet.dts <= last_stamp_) return;  // The source's stamps went back.
  last_stamp_ = packet.dts;
  packet.stream_index = to_->index;
  outlet_.check(av_interleaved_write_frame(&outlet_.format(), &packet));
}

}  // namespace orrery::app
