#pragma once

#include <optional>

#include "media/sound_converter.hpp"
#include "media/sound_reader.hpp"
#include "media/video_outlet.hpp"

namespace orrery::app {

/// Carries a file's sound into a recording of it. It reads the file by itself. The packets are copied if the container
/// takes their codec, and otherwise converted.
class SoundTrack {
 public:
  /// Adds a stream to `outlet`, which is yet to be opened, unless the file has no sound or it throws a
  /// FileError.
  SoundTrack(const Sound& sound, VideoOutlet& outlet);

  /// The frame of the source's `source_seconds` is shown at `seconds`: writes all that is heard before it.
  void keep_up(double source_seconds, double seconds);
  /// The last frame lasts so long.
  void finish(double frame_seconds);

 private:
  void copy_until(double source_seconds);
  void write(AVPacket& packet, AVRational time_base);
  SoundConverter::Sink converted_sink();

  SoundReader reader_;
  VideoOutlet& outlet_;
  AVStream* to_ = nullptr;
  std::optional<SoundConverter> converter_;
  std::optional<SoundReader::TimedPacket> next_;  ///< Read, and not yet due.
  std::optional<double> shift_s_;                 ///< From the source's time to the recording's,
  double start_s_ = 0;                            ///< since this time of the source.
  double reached_s_ = 0;
  std::int64_t last_stamp_ = AV_NOPTS_VALUE;
};

}  // namespace orrery::app
