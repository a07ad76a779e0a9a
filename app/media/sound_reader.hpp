#pragma once

#include <deque>
#include <vector>

#include "media/ffmpeg.hpp"
#include "media/joined_clock.hpp"
#include "media/source.hpp"

namespace orrery::app {

/// The packets of a file's sound, each with its time among the file's frames. A clip's sound is seldom just as long as
/// its pictures, so where clips were joined it is placed by the joins of the pictures.
class SoundReader {
 public:
  struct TimedPacket {
    Owned<AVPacket> packet;
    double seconds;
  };

  /// Throws a FileError.
  explicit SoundReader(const Sound& sound);

  /// Null until there is one.
  const AVStream* stream() const { return sound_index_ < 0 ? nullptr : input_->streams[sound_index_]; }
  /// Whether the sound may begin late, or change its format.
  bool may_change() const { return (input_->iformat->flags & AVFMT_TS_DISCONT) != 0; }
  /// Whether more than one clip has been seen.
  bool joined() const { return clips_.size() > 1; }

  /// Nothing at the end.
  std::optional<TimedPacket> read();
  void seek(double seconds);

 private:
  struct Clip {
    double offset_s = 0;
    double start_s = 0;                           ///< The time of its first picture.
    std::int64_t first_byte = 0, last_byte = -1;  ///< Where its first and last pictures begin.
  };

  bool demux();
  double offset_of(const TimedPacket& sound) const;

  Sound sound_;
  OpenedInput input_;
  int sound_index_ = -1;
  int picture_index_ = -1;  ///< Negative in a format that cannot be joined.
  std::int64_t last_stamp_ = AV_NOPTS_VALUE;
  JoinedClock clock_;
  std::vector<Clip> clips_{Clip{}};
  std::deque<TimedPacket> waiting_;  ///< By their own clip's clock, until the pictures after them have been seen.
  double offset_s_ = 0;              ///< Of the last packet that was given out.
};

}  // namespace orrery::app
