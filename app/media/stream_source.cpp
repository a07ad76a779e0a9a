#include <utility>

#include "media/decoded_source.hpp"
#include "media/reconnection.hpp"

namespace orrery::app {
namespace {

DecoderInput stream_input(const std::string& url, const std::atomic<bool>& cancelled) {
  constexpr const char* kTenSeconds = "10000000";
  DecoderInput stream{.name = display_name(url),
                      .url = url,
                      .options = {{"rw_timeout", kTenSeconds}, {"analyzeduration", "500000"}},
                      .live = true,
                      .patience_s = 30,  // Key frames, and the segments of HLS, may come 20 s apart.
                      .cancelled = &cancelled};
  if (url.starts_with("rtsp")) stream.options["timeout"] = kTenSeconds;
  return stream;
}

class StreamSource final : public DecodedSource {
 public:
  StreamSource(const std::string& url, const SourceOptions& options)
      : DecodedSource([&](const std::atomic<bool>& cancelled) { return stream_input(url, cancelled); }),
        url_(url),
        reconnection_(*this, options.reconnect_s),
        first_frame_(packed_frame()) {}

 private:
  /// A server that stops closes its connection just as one that has sent all does, so both are waited for. Only a
  /// stream that broke has failed if it stays away.
  std::optional<double> advance() override {
    if (!info_.live) return DecodedSource::advance();
    std::optional<std::string> failure;
    try {
      if (decoder_->advance()) return next_stamp();
    } catch (const FileError& error) {
      failure = error.cause();
    }
    if (cancelled()) return std::nullopt;
    decoder_.reset();
    const std::string cause = failure.value_or("it has closed");
    bool at_once = true;
    if (!reconnection_.wait(info_.name, cause, [&] { return reopen(std::exchange(at_once, false)); }) && failure)
      throw FileError(url_, reconnection_.given_up(cause));
    if (!decoder_) return std::nullopt;
    say(info_.name + ": the stream is back");
    return next_stamp();
  }

  double next_stamp() {
    ++frames_;
    return reconnection_.stamp(decoder_->seconds() - skipped_s_);
  }

  /// A server that is there `at_once` and starts with the same frame is serving a file. That goes on where it stopped,
  /// and leaves no decoder if it had all been read.
  bool reopen(bool at_once) {
    try {
      decoder_ = std::make_unique<Decoder>(stream_input(url_, cancelled_));
    } catch (const FileError&) {
      return false;
    }
    const std::vector<std::uint8_t> before = std::exchange(first_frame_, packed_frame());
    if (!at_once || first_frame_ != before) frames_ = 0;
    long skipped = 0;
    try {
      while (skipped < frames_ && decoder_->advance()) ++skipped;
      skipped_s_ = decoder_->seconds();
      if (skipped < frames_) decoder_.reset();
      return true;
    } catch (const FileError&) {
      decoder_.reset();
      return skipped + 1 == frames_;  // To FFmpeg, the end of an HTTP reply that states no length is an error.
    }
  }

  std::vector<std::uint8_t> packed_frame() {
    std::vector<std::uint8_t> pixels(info_.format.bytes());
    pack(pixels.data());
    return pixels;
  }

  std::string url_;
  Reconnection reconnection_;
  std::vector<std::uint8_t> first_frame_;  ///< Of this connection,
  long frames_ = 1;                        ///< and how many it has given.
  double skipped_s_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_stream(const std::string& url, const SourceOptions& options) {
  return std::make_unique<StreamSource>(url, options);
}

}  // namespace orrery::app
