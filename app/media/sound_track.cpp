#include "media/sound_track.hpp"

#include <cmath>

#include "report.hpp"

namespace orrery::app {

SoundTrack::SoundTrack(const Sound& sound, AVFormatContext& output, std::string output_name)
    : name_(std::move(output_name)), origin_s_(sound.origin_s), output_(output), next_(own(av_packet_alloc())) {
  const auto check = [&](int status) { check_ffmpeg(status, sound.file, "its sound cannot be read"); };
  AVFormatContext* input = nullptr;
  check(avformat_open_input(&input, file_url(sound.file).c_str(), nullptr, nullptr));
  input_.reset(input);
  check(avformat_find_stream_info(input, nullptr));
  const int index = av_find_best_stream(input, AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0);
  check(index);
  from_ = input->streams[index];
  for (unsigned i = 0; i < input->nb_streams; ++i) {
    if (input->streams[i] != from_) input->streams[i]->discard = AVDISCARD_ALL;
  }
  if (avformat_query_codec(output.oformat, from_->codecpar->codec_id, FF_COMPLIANCE_NORMAL) != 1)
    converter_.emplace(*from_, *output.oformat, name_);

  output.strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // FFmpeg 5 asks this for FLAC in MP4.
  to_ = avformat_new_stream(&output, nullptr);
  if (to_ == nullptr || (converter_ ? avcodec_parameters_from_context(to_->codecpar, &converter_->encoder())
                                    : avcodec_parameters_copy(to_->codecpar, from_->codecpar)) < 0)
    throw std::bad_alloc();
  to_->codecpar->codec_tag = 0;
  to_->time_base = {1, to_->codecpar->sample_rate};
}

void SoundTrack::keep_up(double source_seconds, double seconds) {
  constexpr double kPrimingSeconds = 0.1;  // A decoder needs the packets just before the start.
  if (const double shift = seconds - source_seconds; !shift_s_ || std::abs(shift - *shift_s_) > 1e-4) {
    const bool from_start = !shift_s_ && source_seconds == 0;
    if (shift_s_) copy_until(seconds - *shift_s_);
    shift_s_ = shift;
    start_s_ = from_start ? -kPrimingSeconds : source_seconds;
    if (!from_start) {
      av_packet_unref(next_.get());
      av_seek_frame(input_.get(), from_->index, std::llround((origin_s_ + source_seconds) / av_q2d(from_->time_base)),
                    AVSEEK_FLAG_BACKWARD);
    }
  }
  copy_until(reached_s_ = source_seconds);
}

void SoundTrack::finish(double frame_seconds) {
  if (shift_s_) copy_until(reached_s_ + frame_seconds);
  if (converter_) converter_->finish(converted_sink());
}

void SoundTrack::copy_until(double source_seconds) {
  const double tick = av_q2d(from_->time_base);
  const double shift = shift_s_.value_or(0);
  for (; next_->data != nullptr || av_read_frame(input_.get(), next_.get()) >= 0; av_packet_unref(next_.get())) {
    if (next_->stream_index != from_->index || next_->pts == AV_NOPTS_VALUE) continue;
    const double at = static_cast<double>(next_->pts) * tick - origin_s_;
    if (at >= source_seconds) return;
    if (at < start_s_) continue;
    if (converter_) {
      converter_->add(*next_, at + shift, converted_sink());
    } else {
      next_->dts = next_->pts = std::llround((at + shift) / tick);
      write(*next_, from_->time_base);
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
  check_ffmpeg(av_interleaved_write_frame(&output_, &packet), name_, "the video could not be written");
}

}  // namespace orrery::app
