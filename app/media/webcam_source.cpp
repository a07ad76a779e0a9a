#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>

#include "cli/report.hpp"
#include "media/frame_packer.hpp"
#include "media/reconnection.hpp"
#include "media/v4l2_device.hpp"
#include "media/webcam.hpp"

namespace orrery::app {
namespace {

WebcamMode mode_for(const std::string& device, const ModeWish& wish) {
  const V4l2Device camera(device);
  if (camera.error() != 0) throw FileError(device, explain_webcam_error(camera.error()));
  if (!camera.captures())
    throw FileError(device, "not a camera that captures video; orrery doctor lists those that are");
  const std::vector<WebcamMode> modes = camera.modes(wish);
  if (modes.empty()) {  // It does not say, so it is left to take the nearest that it has.
    const auto [width, height] = wish.size.value_or(std::pair{640, 480});
    return {"", 0, width, height, wish.rate.value_or(30)};
  }
  const std::optional<WebcamMode> mode = choose_mode(modes, wish);
  if (mode) return *mode;
  throw FileError(device, fmt::format("it has no mode with that --size and --fps. It has: {}",
                                      fmt::join(describe_modes(modes), "; ")));
}

class WebcamSource final : public Source {
 public:
  WebcamSource(const std::string& device, const SourceOptions& options)
      : mode_(mode_for(device, options.mode)),
        reconnection_(*this, options.reconnect_s),
        name_(webcam_name(device)),
        socket_(V4l2Device(device).socket()),
        others_(list_webcams()),
        decoder_(start(device)),
        device_(device) {
    std::erase_if(others_, [&](const Webcam& other) { return other.socket == socket_ || other.name != name_; });
    info_ = {natural_format(*decoder_), decoder_->frame_rate(), 0, true, decoder_->pixel_aspect()};
    info_.name = device;
    const std::pair size(info_.format.width, info_.format.height);
    if (options.mode.size.value_or(size) != size)
      throw FileError(device,
                      fmt::format("it does not have that --size; its nearest is {}x{}", size.first, size.second));
    say(fmt::format("{}: {}, {} frames a second", device, name_,
                    describe_mode({mode_.format.empty() ? "frames of" : mode_.format, 0, size.first, size.second,
                                   info_.frame_rate})));
  }

  std::optional<double> read(std::uint8_t* pixels) override {
    try {
      if (std::exchange(started_, true) && !decoder_->advance() && !cancelled())
        throw FileError(webcam(), "it stopped sending frames");
    } catch (const FileError& error) {
      wait_for_return(error);
    }
    if (cancelled()) return std::nullopt;
    packer_.pack(*decoder_, info_.format, pixels);
    return reconnection_.stamp(decoder_->seconds());
  }

  std::string webcam() const override {
    const std::lock_guard lock(mutex_);
    return device_;
  }

 private:
  std::unique_ptr<Decoder> start(const std::string& device) {
    start_ffmpeg_devices();
    steady_rate_.emplace(device);
    DecoderInput input{.name = device,
                       .url = device,
                       .demuxer = "v4l2",
                       .options = {{"framerate", fmt::format("{:.6g}", mode_.rate)},
                                   {"video_size", fmt::format("{}x{}", mode_.width, mode_.height)}},
                       .live = true,
                       .cancelled = &cancelled_};
    if (!mode_.format.empty()) input.options["input_format"] = mode_.format;
    try {
      return std::make_unique<Decoder>(std::move(input));
    } catch (const FfmpegError& error) {
      if (V4l2Device(device).needs_media_controller())
        throw FileError(
            device, "it is one node of a camera that libcamera must set up; orrery doctor lists the cameras that work");
      if (error.status() != AVERROR(EBUSY) && error.status() != AVERROR(ENOSPC)) throw;
      throw FileError(device, explain_webcam_error(AVUNERROR(error.status())));
    }
  }

  void set_device(const std::string& device) {
    const std::lock_guard lock(mutex_);
    device_ = device;
  }

  /// It may come back under another number, and in another socket. Its twin must not be taken for it.
  bool try_again() {
    for (const Webcam& found : list_webcams()) {
      if (found.name != name_ || std::ranges::count(others_, found.socket, &Webcam::socket) > 0) continue;
      try {
        decoder_ = start(found.device);
        if (decoder_->frame().width == info_.format.width && decoder_->frame().height == info_.format.height) {
          set_device(found.device);
          return true;
        }
        decoder_.reset();
      } catch (const FileError&) {  // It takes a moment to get ready.
      }
    }
    return false;
  }

  void wait_for_return(const FileError& failure) {
    const std::string device = webcam();
    decoder_.reset();  // While it is open, the system cannot give it its old number.
    set_device("");
    const auto* known = dynamic_cast<const FfmpegError*>(&failure);
    const bool gone = (known != nullptr && known->status() == AVERROR(ENODEV)) || V4l2Device(device).error() != 0;
    const std::string cause = gone ? explain_webcam_error(ENODEV) : failure.cause();
    if (!reconnection_.wait(device, cause, [this] { return try_again(); }))
      throw FileError(device, reconnection_.given_up(cause));
    if (!cancelled()) say(webcam() + ": the camera is back");
  }

  WebcamMode mode_;
  Reconnection reconnection_;
  std::string name_, socket_;
  std::vector<Webcam> others_;  ///< Of the same name.
  std::optional<SteadyRate> steady_rate_;
  std::unique_ptr<Decoder> decoder_;
  FramePacker packer_;
  bool started_ = false;
  mutable std::mutex mutex_;
  std::string device_;
};

}  // namespace

std::unique_ptr<Source> open_webcam(const std::string& device, const SourceOptions& options) {
  return std::make_unique<WebcamSource>(device, options);
}

}  // namespace orrery::app
