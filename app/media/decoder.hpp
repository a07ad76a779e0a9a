// The frames of one video stream: a file, a camera, a URL or a pipe.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <optional>

#include "media/ffmpeg.hpp"
#include "media/joined_clock.hpp"
#include "media/sizes.hpp"
#include "media/uprighting.hpp"

namespace orrery::app {

struct DecoderInput {
  std::string name;  ///< For messages.
  std::string url;
  const char* demuxer = nullptr;
  std::map<std::string, std::string> options;
  /// If set, the bytes come from here and not from `url`. It returns their count or an FFmpeg error.
  std::function<int(std::uint8_t* buffer, int size)> read;
  bool live = false;    ///< Unless it turns out to have a length, as a file on a server does.
  int patience_s = 10;  ///< If it is live, it has failed after so long without a frame that can be decoded.
  const std::atomic<bool>* cancelled = nullptr;  ///< Ends a read that is waiting.
  AVBufferRef* card = nullptr;  ///< If set, frames are decoded and left there, as far as it can decode them.
  bool keeps_alpha = false;     ///< Even if that takes a slower decoder.
};

constexpr const char* kNoVideo = "not a video or an image";

/// Checks that the file is there and not empty.
DecoderInput file_input(const std::string& path);

class Decoder {
 public:
  /// Decodes the first frame, and throws if there is none.
  explicit Decoder(DecoderInput input);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() = default;

  const AVFrame& frame() const { return *frame_; }
  /// If the frame is on the card.
  void bring_frame_to_host();
  /// Since the first frame. It increases with every `advance`.
  double seconds() const { return seconds_; }
  /// From the file's rotation tag or EXIF orientation.
  Uprighting uprighting() const { return uprighting_; }
  bool live() const { return input_.live; }
  /// The width of an upright pixel over its height.
  double pixel_aspect() const;
  /// As it would be on 35 mm film, by the tag that iPhones write. Zero without one.
  double equivalent_focal_mm() const;
  double frame_rate() const { return frame_rate_; }
  bool has_sound() const;
  /// Its format lets clips be joined end to end. A later one may have sound though the first has none.
  bool may_be_joined() const;
  /// The container's time at the first frame.
  double origin_seconds() const;
  /// Whether the file has one video, of a stated length, whose first packet gave the first frame.
  bool is_plain() const;
  /// Zero if it is not known.
  long expected_frames() const;

  /// Its length, if it has more than one frame and `seek` can be used. Otherwise zero.
  double seekable_seconds() const;

  /// The time at which its last frame ends. If the file does not state that, it is read to its end, and is then spent.
  double measure_seconds();

  /// Whether the file's index says that no key frame lies after the current frame and up to that time.
  bool lacks_key_frame_until(double seconds) const;
  /// Moves to a frame that is no more than `slack` after that time, and that needs no earlier one.
  void seek_key_frame(double seconds, double slack = 0);
  /// Moves to the frame nearest that time, or to the last.
  void seek(double seconds);
  /// Moves to the next frame; false at the end. Damage is skipped with a warning. A live input that fails throws.
  bool advance();

 private:
  void open_input();
  void find_streams();
  void open_codec();
  void refuse_if_too_large() const;
  void warn_of_damage() const;
  bool rewind(double seconds);
  std::optional<double> stamped_seconds() const;
  bool receive();
  void feed();
  void count_packet();
  bool cancelled() const { return input_.cancelled != nullptr && *input_.cancelled; }
  bool overdue() const { return deadline_ && std::chrono::steady_clock::now() > *deadline_; }

  DecoderInput input_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;  ///< For the next frame of a live input.
  Owned<AVIOContext> io_;
  OpenedInput format_;
  AVStream* stream_ = nullptr;
  Owned<AVCodecContext> codec_;
  Owned<AVPacket> packet_;
  Owned<AVFrame> frame_;
  Uprighting uprighting_;
  double frame_rate_ = 30;
  double seconds_ = 0;
  JoinedClock clock_;
  std::int64_t first_stamp_ = AV_NOPTS_VALUE;
  bool first_packet_ = true;
  bool draining_ = false;
  int broken_ = 0;            ///< The error that ended a live input. It is thrown after the last frame.
  int damage_ = 0;            ///< The last error that was skipped.
  double read_until_s_ = 0;   ///< The latest end of a packet of any stream, in the container's time.
  long packets_ = 0;          ///< Of the video,
  double video_until_s_ = 0;  ///< and their latest end, if they have times.
};

}  // namespace orrery::app
