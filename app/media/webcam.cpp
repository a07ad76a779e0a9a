#include "media/webcam.hpp"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "media/decoder.hpp"
#include "report.hpp"

namespace orrery::app {
namespace {

class Device {
 public:
  explicit Device(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)), error_(descriptor_ < 0 ? errno : 0) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  /// Why it could not be opened, or zero.
  int error() const { return error_; }

  std::set<std::uint32_t> formats() const {
    std::set<std::uint32_t> formats;
    v4l2_fmtdesc format{};
    format.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
    for (; ioctl(descriptor_, VIDIOC_ENUM_FMT, &format) == 0; ++format.index) formats.insert(format.pixelformat);
    return formats;
  }

  std::string name() const {
    v4l2_capability facts{};
    ioctl(descriptor_, VIDIOC_QUERYCAP, &facts);
    const auto* card = reinterpret_cast<const char*>(facts.card);
    return {card, strnlen(card, sizeof(facts.card))};
  }

  std::optional<int> get(std::uint32_t id) const {
    v4l2_control control{id, 0};
    return ioctl(descriptor_, VIDIOC_G_CTRL, &control) == 0 ? std::optional(control.value) : std::nullopt;
  }

  bool set(std::uint32_t id, int value) const {
    v4l2_control control{id, value};
    return ioctl(descriptor_, VIDIOC_S_CTRL, &control) == 0;
  }

 private:
  int descriptor_, error_;
};

/// A control that turns an automatism off, and the one that then holds its last value.
struct Automatism {
  Lock lock;
  std::uint32_t control;
  int off;
  std::uint32_t value;
};

// The first of each lock is the one that it cannot do without.
constexpr std::array kAutomatisms{
    Automatism{Lock::kExposure, V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_MANUAL, V4L2_CID_EXPOSURE_ABSOLUTE},
    Automatism{Lock::kExposure, V4L2_CID_AUTOGAIN, 0, V4L2_CID_GAIN},
    Automatism{Lock::kExposure, V4L2_CID_AUTO_WHITE_BALANCE, 0, V4L2_CID_WHITE_BALANCE_TEMPERATURE},
    Automatism{Lock::kFocus, V4L2_CID_FOCUS_AUTO, 0, V4L2_CID_FOCUS_ABSOLUTE}};

}  // namespace

std::vector<Webcam> list_webcams() {
  constexpr int kMostDevices = 256;
  std::vector<Webcam> webcams;
  for (int number = 0; number < kMostDevices; ++number) {
    const std::string path = "/dev/video" + std::to_string(number);
    const Device device(path);
    if (device.error() == EACCES || (device.error() == 0 && !device.formats().empty()))
      webcams.push_back({path, device.name()});
  }
  return webcams;
}

std::string webcam_name(const std::string& device) { return Device(device).name(); }

WebcamLocks::WebcamLocks(std::string device) : device_(std::move(device)) {
  const Device camera(device_);
  has_exposure_ = camera.get(V4L2_CID_EXPOSURE_AUTO).has_value();
  has_focus_ = camera.get(V4L2_CID_FOCUS_AUTO).has_value();
}

WebcamLocks::~WebcamLocks() {
  const Device camera(device_);
  for (const auto& [lock, values] : held_) {
    for (const auto& [control, value] : values) camera.set(control, value);
  }
}

void WebcamLocks::set(Lock lock, bool held) {
  if (held == holds(lock)) return;
  const Device camera(device_);
  if (!held) {
    for (const auto& [control, value] : held_.at(lock)) camera.set(control, value);
    held_.erase(lock);
    return;
  }
  Values before;
  for (const Automatism& automatism : kAutomatisms) {
    if (automatism.lock != lock) continue;
    const std::optional<int> mode = camera.get(automatism.control);
    const std::optional<int> value = camera.get(automatism.value);
    if (mode && camera.set(automatism.control, automatism.off)) {
      before.emplace_back(automatism.control, *mode);
      if (value) camera.set(automatism.value, *value);  // Or many cameras would go back to an old one.
    } else if (before.empty()) {
      throw FileError(device_,
                      std::string("the camera refused to lock its ") + (lock == Lock::kFocus ? "focus" : "exposure"));
    }
  }
  held_.emplace(lock, std::move(before));
}

DecoderInput webcam_input(const std::string& device) {
  const Device camera(device);
  if (camera.error() == ENOENT) throw FileError(device, "there is no such camera");
  if (camera.error() == EACCES) throw FileError(device, "no permission to use the camera; join the group 'video'");
  if (camera.error() != 0) throw FileError(device, std::strerror(camera.error()));
  const std::set<std::uint32_t> formats = camera.formats();
  if (formats.empty()) throw FileError(device, "not a camera that captures video");
  DecoderInput input{.name = device,
                     .url = device,
                     .demuxer = "v4l2",
                     .options = {{"framerate", "30"}, {"video_size", "640x480"}},
                     .live = true};
  if (formats.contains(V4L2_PIX_FMT_MJPEG)) {
    input.options["input_format"] = "mjpeg";
    input.options["video_size"] = "1280x720";
  } else if (formats.contains(V4L2_PIX_FMT_YUYV)) {
    input.options["input_format"] = "yuyv422";
  }
  return input;
}

}  // namespace orrery::app
