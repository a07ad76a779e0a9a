#include "media/source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "media/card_decoding.hpp"
#include "media/exif.hpp"
#include "media/frame_packer.hpp"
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
  std::error_code ignored;
  if (std::filesystem::is_fifo(name, ignored))
    return pipe_input(name, open(name.c_str(), O_RDONLY | O_CLOEXEC), cancelled);
  if (const std::string file = file_named(name); !file.empty()) return file_input(file);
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
    is_file_ = !input.read && !input.live;
    decoder_ = std::make_unique<Decoder>(std::move(input));
    info_ = {natural_format(*decoder_), decoder_->frame_rate(),   decoder_->expected_frames(),
             decoder_->live(),          decoder_->pixel_aspect(), tagged_focal_px(decoder_->frame())};
    info_.duration = decoder_->seekable_seconds();
    info_.turn = decoder_->uprighting();
    if (decoder_->has_sound()) info_.sound = {is_file_ ? name_ : "", decoder_->origin_seconds()};
  }

  /// Only if the card gives the very same first frame.
  bool decode_on(const DecodingCard& card) override {
    const FrameFormat& format = info_.format;
    if (!is_file_ || info_.duration == 0 || format.layout != PixelLayout::kNv12 || info_.turn.needed()) return false;
    const Owned<AVBufferRef> lent = lend_to_ffmpeg(card);
    if (!lent) return false;
    DecoderInput input = file_input(name_);
    input.cancelled = &cancelled_;
    input.card = lent.get();
    std::unique_ptr<Decoder> decoder;
    try {
      decoder = std::make_unique<Decoder>(std::move(input));
    } catch (const FileError&) {
      return false;
    }
    if (!is_on_card(decoder->frame(), format.width, format.height)) return false;
    std::vector<std::uint8_t> first(format.bytes());
    staged_.resize(first.size());
    copy_from_card(*card.device, decoder->frame(), first.data());
    packer_.pack(*decoder_, format, staged_.data());
    if (first != staged_) return false;
    card_ = card.device;
    colours_ = colours_of(decoder->frame());
    decoder_ = std::move(decoder);
    return true;
  }

  std::optional<double> read(std::uint8_t* pixels) override {
    if (std::exchange(started_, true) && !decoder_->advance()) return std::nullopt;
    const AVFrame& frame = decoder_->frame();
    if (!card_) {
      pack(pixels);
    } else if (is_on_card(frame, info_.format.width, info_.format.height) && colours_of(frame) == colours_) {
      copy_from_card(*card_, frame, pixels);
    } else {
      decoder_->bring_frame_to_host();
      pack(staged_.data());
      card_->copy(pixels, staged_.data(), staged_.size());
      card_->wait();
    }
    return decoder_->seconds();
  }

  void seek(double seconds) override {
    decoder_->seek(seconds);
    started_ = false;
  }

 private:
  using Colours = std::pair<AVColorSpace, AVColorRange>;

  static Colours colours_of(const AVFrame& frame) { return {frame.colorspace, frame.color_range}; }

  void pack(std::uint8_t* pixels) {
    // A new size is scaled to the old one. A new shape would have another calibration.
    const FrameFormat now = natural_format(*decoder_);
    const FrameFormat& first = info_.format;
    const double stretch =
        decoder_->pixel_aspect() * now.width * first.height / (info_.pixel_aspect * first.width * now.height);
    if ((now.width != first.width || now.height != first.height) && std::abs(stretch - 1) > 0.01) {
      throw FileError(name_, fmt::format("its frames change shape, from {}x{} to {}x{}", first.width, first.height,
                                         now.width, now.height));
    }
    packer_.pack(*decoder_, info_.format, pixels);
  }

  std::string name_;
  std::shared_ptr<Device> card_;  ///< If it decodes. Before the decoder, which uses its stream.
  Colours colours_;               ///< Of its first frame.
  std::vector<std::uint8_t> staged_;
  std::unique_ptr<Decoder> decoder_;
  FramePacker packer_;
  bool is_file_ = false, started_ = false;
};

}  // namespace

void refuse_wish(const ModeWish& wish) {
  if (wish.size || wish.rate) throw UsageError("--size is for a camera, and --fps for a camera or a folder");
}

std::string webcam_named(const std::string& name) {
  if (!name.empty() && std::ranges::all_of(name, [](char c) { return c >= '0' && c <= '9'; }))
    return "/dev/video" + name;
  std::error_code ignored;
  return name.starts_with("/dev/video") || name.starts_with("/dev/v4l/") ||
                 std::filesystem::is_character_file(name, ignored)
             ? name
             : "";
}

std::string file_named(const std::string& name) {
  if (name == "-") return "/dev/stdin";
  if (std::error_code ignored; name.find("://") == std::string::npos || std::filesystem::exists(name, ignored))
    return name;
  return name.starts_with("file://") ? name.substr(7) : "";
}

std::unique_ptr<Source> open_source(const std::string& name, const SourceOptions& options) {
  std::error_code ignored;
  const bool folder = std::filesystem::is_directory(name, ignored);
  if (const std::string device = webcam_named(name); !folder && !device.empty()) return open_webcam(device, options);
  refuse_wish(folder ? ModeWish{options.mode.size} : options.mode);
  if (folder) return open_folder(name, options.mode.rate.value_or(SourceInfo().frame_rate));
  return std::make_unique<DecodedSource>(name);
}

}  // namespace orrery::app
