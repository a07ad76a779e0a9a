#include "media/source.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "media/frame_packer.hpp"
#include "media/webcam.hpp"

namespace orrery::app {
namespace {

/// Waits in short steps, so that a silent pipe cannot keep the program from ending.
int read_standard_input(std::uint8_t* buffer, int size, const std::atomic<bool>& cancelled) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  while (poll(&input, 1, 100) <= 0) {
    if (cancelled) return AVERROR_EXIT;
  }
  const ssize_t count = read(STDIN_FILENO, buffer, static_cast<std::size_t>(size));
  if (count < 0) return AVERROR(errno);
  return count == 0 ? AVERROR_EOF : static_cast<int>(count);
}

DecoderInput input_for(const std::string& name, const std::atomic<bool>& cancelled) {
  if (name == "-")
    return {.name = "standard input",
            .read = [&](std::uint8_t* buffer, int size) { return read_standard_input(buffer, size, cancelled); }};
  if (!name.empty() && std::ranges::all_of(name, [](char c) { return c >= '0' && c <= '9'; }))
    return webcam_input("/dev/video" + name);
  std::error_code ignored;
  if (name.starts_with("/dev/video") || std::filesystem::is_character_file(name, ignored)) return webcam_input(name);
  if (name.find("://") == std::string::npos) return file_input(name);
  if (name.starts_with("file://")) return file_input(name.substr(7));
  constexpr const char* kTenSeconds = "10000000";
  DecoderInput stream{
      .name = name, .url = name, .options = {{"rw_timeout", kTenSeconds}, {"analyzeduration", "500000"}}, .live = true};
  if (name.starts_with("rtsp")) stream.options["timeout"] = kTenSeconds;
  return stream;
}

class DecodedSource final : public Source {
 public:
  explicit DecodedSource(const std::string& name) {
    DecoderInput input = input_for(name, cancelled_);
    input.cancelled = &cancelled_;
    const bool live = input.live;
    decoder_ = std::make_unique<Decoder>(std::move(input));
    info_ = {natural_format(*decoder_), decoder_->frame_rate(), live ? 0 : decoder_->expected_frames(), live};
  }

  std::optional<double> read(std::uint8_t* pixels) override {
    if (std::exchange(started_, true) && !decoder_->advance()) return std::nullopt;
    packer_.pack(*decoder_, info_.format, pixels);
    return decoder_->seconds();
  }

 private:
  std::unique_ptr<Decoder> decoder_;
  FramePacker packer_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::string& name) {
  std::error_code ignored;
  if (std::filesystem::is_directory(name, ignored)) return open_folder(name);
  return std::make_unique<DecodedSource>(name);
}

}  // namespace orrery::app
