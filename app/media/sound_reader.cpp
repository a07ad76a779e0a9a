#include "media/sound_reader.hpp"

#include <algorithm>
#include <cmath>

namespace orrery::app {

SoundReader::SoundReader(const Sound& sound) : sound_(sound) {
  const auto check = [&](int status) { check_ffmpeg(status, sound.file, "its sound cannot be read"); };
  AVFormatContext* format = nullptr;
  AVDictionary* options = nullptr;
  av_dict_set(&options, kFollowClipsOption, "1", 0);
  const int status = avformat_open_input(&format, file_url(sound.file).c_str(), nullptr, &options);
  av_dict_free(&options);
  check(status);
  input_.reset(format);
  check(avformat_find_stream_info(format, nullptr));
  sound_index_ = av_find_best_stream(format, AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0);
  if (may_change() || std::string_view(format->iformat->name).starts_with("matroska"))
    picture_index_ = av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  for (int i = 0; sound_index_ >= 0 && i < static_cast<int>(format->nb_streams); ++i) {
    if (i != sound_index_ && i != picture_index_) format->streams[i]->discard = AVDISCARD_ALL;
  }
}

/// False at the end.
bool SoundReader::demux() {
  Owned<AVPacket> packet = own(av_packet_alloc());
  if (av_read_frame(input_.get(), packet.get()) < 0) return false;
  // FFmpeg guesses no stamps within a block if the sound began after the file was probed.
  if (packet->pts == AV_NOPTS_VALUE && packet->pos < 0 && packet->stream_index == sound_index_)
    packet->pts = last_stamp_;
  if (packet->pts == AV_NOPTS_VALUE) return true;
  const AVStream& stream = *input_->streams[packet->stream_index];
  const double stamp_s = static_cast<double>(packet->pts) * av_q2d(stream.time_base) - sound_.origin_s;
  if (sound_index_ < 0 && stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO) sound_index_ = stream.index;
  if (stream.index == sound_index_) {
    last_stamp_ = packet->pts;
    waiting_.push_back({std::move(packet), stamp_s});
  } else if (stream.index == picture_index_) {
    const double seconds = clock_.place(stamp_s, sound_.frame_s, (packet->flags & AV_PKT_FLAG_KEY) != 0);
    const std::int64_t byte = std::max(packet->pos, clips_.back().last_byte);
    if (clock_.offset_s() != clips_.back().offset_s) clips_.push_back({clock_.offset_s(), seconds, byte});
    clips_.back().last_byte = byte;
  }
  return true;
}

/// By its place in the file. Between the pictures of two clips, it is of the later one if it starts with that.
double SoundReader::offset_of(const TimedPacket& sound) const {
  constexpr double kLongestLeadSeconds = 0.25;
  const std::int64_t byte = sound.packet->pos;
  if (byte < 0) return offset_s_;  // It came in one block with the last.
  const auto next = std::ranges::upper_bound(clips_, byte, {}, &Clip::first_byte);
  const Clip& own = *std::prev(next);
  const bool leads = next != clips_.end() && byte > own.last_byte &&
                     std::abs(sound.seconds + next->offset_s - next->start_s) < kLongestLeadSeconds;
  return leads ? next->offset_s : own.offset_s;
}

std::optional<SoundReader::TimedPacket> SoundReader::read() {
  const auto due = [&] {
    return !waiting_.empty() && (picture_index_ < 0 || clips_.back().last_byte >= waiting_.front().packet->pos);
  };
  while (!due() && demux()) continue;
  if (waiting_.empty()) return std::nullopt;
  TimedPacket next = std::move(waiting_.front());
  waiting_.pop_front();
  offset_s_ = offset_of(next);
  next.seconds += offset_s_;
  return next;
}

void SoundReader::seek(double seconds) {
  waiting_.clear();
  clock_ = {};
  clips_ = {Clip{}};
  offset_s_ = 0;
  const double tick = stream() == nullptr ? 1.0 / AV_TIME_BASE : av_q2d(stream()->time_base);
  av_seek_frame(input_.get(), std::max(sound_index_, -1), std::llround((sound_.origin_s + seconds) / tick),
                AVSEEK_FLAG_BACKWARD);
}

}  // namespace orrery::app
