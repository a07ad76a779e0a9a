#include "media/source.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "media/exif.hpp"
#include "media/frame_packer.hpp"
#include "media/webcam.hpp"
#include "report.hpp"

namespace orrery::app {
namespace {

/// Waits in short steps, so that a silent pipe cannot keep the program from ending.
int read_pipe(int pipe, std::uint8_t* buffer, int size, const std::atomic<bool>& cancelled) {
  pollfd input{pipe, POLLIN, 0};
  while (poll(&input, 1, 100) <= 0) {
    if (cancelled) return AVERROR_EXIT;
  }
  const ssize_t count = read(pipe, buffer, static_cast<std::size_t>(size));
  if (count < 0) return AVERROR(errno);
  return count == 0 ? AVERROR_EOF : static_cast<int>(count);
}

DecoderInput pipe_input(const std::string& name, int descriptor, const std::atomic<bool>& cancelled) {
  if (descriptor < 0) throw FileError(name, std::strerror(errno));
  const std::shared_ptr<void> owner(nullptr, [descriptor](void* /*nothing*/) { close(descriptor); });
  return {.name = name, .read = [descriptor, owner, &cancelled](std::uint8_t* buffer, int size) {
            return read_pipe(descriptor, buffer, size, cancelled);
          }};
}

DecoderInput input_for(const std::string& name, const std::atomic<bool>& cancelled) {
  if (name == "-") return pipe_input("standard input", dup(STDIN_FILENO), cancelled);
  if (!name.empty() && std::ranges::all_of(name, [](char c) { return c >= '0' && c <= '9'; }))
    return webcam_input("/dev/video" + name);
  std::error_code ignored;
  if (std::filesystem::is_fifo(name, ignored))
    return pipe_input(name, open(name.c_str(), O_RDONLY | O_CLOEXEC), cancelled);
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
    name_ = input.name;
    const bool webcam = input.demuxer != nullptr;
    decoder_ = std::make_unique<Decoder>(std::move(input));
    info_ = {natural_format(*decoder_), decoder_->frame_rate(),   decoder_->expected_frames(),
             decoder_->live(),          decoder_->pixel_aspect(), tagged_focal_px(decoder_->frame())};
    info_.duration = decoder_->seekable_seconds();
    if (webcam) info_.webcam = name_;
  }

  std::optional<double> read(std::uint8_t* pixels) override {
    if (std::exchange(started_, true) && !decoder_->advance()) return std::nullopt;
    // A new size is scaled to the old one. A new shape would have another calibration.
    const FrameFormat now = natural_format(*decoder_);
    const FrameFormat& first = info_.format;
    if (std::abs(now.width * first.height - now.height * first.width) > now.width * first.height / 100) {
      throw FileError(name_, fmt::format("its frames change shape, from {}x{} to {}x{}", first.width, first.height,
                                         now.width, now.height));
    }
    packer_.pack(*decoder_, info_.format, pixels);
    return decoder_->seconds();
  }

  void seek(double seconds) override {
    decoder_->seek(seconds);
    started_ = false;
  }

 private:
  std::string name_;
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
