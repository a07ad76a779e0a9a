#include "media/v4l2_device.hpp"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace orrery::app {
namespace {

struct CaptureFormat {
  std::uint32_t code;
  const char* name;
};

/// The cheapest first. Grey loses the colours.
constexpr std::array<CaptureFormat, 10> kCaptureFormats{{{V4L2_PIX_FMT_NV12, "nv12"},
                                                         {V4L2_PIX_FMT_YUYV, "yuyv422"},
                                                         {V4L2_PIX_FMT_UYVY, "uyvy422"},
                                                         {V4L2_PIX_FMT_YUV420, "yuv420p"},
                                                         {V4L2_PIX_FMT_RGB24, "rgb24"},
                                                         {V4L2_PIX_FMT_BGR24, "bgr24"},
                                                         {V4L2_PIX_FMT_MJPEG, "mjpeg"},
                                                         {V4L2_PIX_FMT_JPEG, "mjpeg"},
                                                         {V4L2_PIX_FMT_H264, "h264"},
                                                         {V4L2_PIX_FMT_GREY, "gray"}}};

constexpr std::uint32_t kMostListed = 256;  // Some drivers never end a list.

/// All zero if it does not answer.
v4l2_capability ask_capability(int descriptor) {
  v4l2_capability facts{};
  ioctl(descriptor, VIDIOC_QUERYCAP, &facts);
  return facts;
}

template <class Field>
std::string ask_text(int descriptor, Field v4l2_capability::*field) {
  const v4l2_capability facts = ask_capability(descriptor);
  const auto* text = reinterpret_cast<const char*>(facts.*field);
  return {text, strnlen(text, sizeof(Field))};
}

std::vector<std::uint32_t> list_formats(int descriptor) {
  std::vector<std::uint32_t> formats;
  v4l2_fmtdesc format{};
  format.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  for (; format.index < kMostListed && ioctl(descriptor, VIDIOC_ENUM_FMT, &format) == 0; ++format.index)
    formats.push_back(format.pixelformat);
  return formats;
}

double to_rate(v4l2_fract interval) {
  return interval.numerator == 0 ? 0 : static_cast<double>(interval.denominator) / interval.numerator;
}

}  // namespace

V4l2Device::V4l2Device(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)), error_(descriptor_.get() < 0 ? errno : 0) {}

bool V4l2Device::captures() const { return !list_formats(descriptor_.get()).empty(); }

bool V4l2Device::needs_media_controller() const {
  return (ask_capability(descriptor_.get()).device_caps & V4L2_CAP_IO_MC) != 0;
}

std::string V4l2Device::name() const { return ask_text(descriptor_.get(), &v4l2_capability::card); }
std::string V4l2Device::socket() const { return ask_text(descriptor_.get(), &v4l2_capability::bus_info); }

std::vector<WebcamMode> V4l2Device::modes(const ModeWish& wish) const {
  std::vector<WebcamMode> modes;
  for (const std::uint32_t code : list_formats(descriptor_.get())) {
    const auto* format = std::ranges::find(kCaptureFormats, code, &CaptureFormat::code);
    if (format == kCaptureFormats.end()) continue;
    for (const auto& [width, height] : sizes(code, wish)) {
      for (const double rate : rates(code, width, height, wish))
        modes.push_back({format->name, static_cast<int>(format - kCaptureFormats.begin()), width, height, rate});
    }
  }
  return modes;
}

std::vector<std::pair<int, int>> V4l2Device::sizes(std::uint32_t format, const ModeWish& wish) const {
  std::vector<std::pair<int, int>> sizes;
  v4l2_frmsizeenum size{};
  size.pixel_format = format;
  for (; size.index < kMostListed && ioctl(descriptor_.get(), VIDIOC_ENUM_FRAMESIZES, &size) == 0; ++size.index) {
    if (size.type == V4L2_FRMSIZE_TYPE_DISCRETE) {
      sizes.emplace_back(size.discrete.width, size.discrete.height);
      continue;
    }
    const v4l2_frmsize_stepwise& range = size.stepwise;
    for (const auto& [width, height] : {std::pair{640, 480}, wish.size.value_or(std::pair{1280, 720})}) {
      sizes.emplace_back(std::min(std::max<std::uint32_t>(width, range.min_width), range.max_width),
                         std::min(std::max<std::uint32_t>(height, range.min_height), range.max_height));
    }
    break;
  }
  return sizes;
}

std::vector<double> V4l2Device::rates(std::uint32_t format, int width, int height, const ModeWish& wish) const {
  std::vector<double> rates;
  v4l2_frmivalenum pace{0, format, static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)};
  for (; pace.index < kMostListed && ioctl(descriptor_.get(), VIDIOC_ENUM_FRAMEINTERVALS, &pace) == 0; ++pace.index) {
    if (pace.type != V4L2_FRMIVAL_TYPE_DISCRETE)
      return {std::min(std::max(wish.rate.value_or(30), to_rate(pace.stepwise.max)), to_rate(pace.stepwise.min))};
    rates.push_back(to_rate(pace.discrete));
  }
  if (rates.empty()) rates.push_back(0);
  return rates;
}

std::optional<int> V4l2Device::get(std::uint32_t control) const {
  v4l2_control reading{control, 0};
  return ioctl(descriptor_.get(), VIDIOC_G_CTRL, &reading) == 0 ? std::optional(reading.value) : std::nullopt;
}

bool V4l2Device::set(std::uint32_t control, int value) const {
  v4l2_control setting{control, value};
  return ioctl(descriptor_.get(), VIDIOC_S_CTRL, &setting) == 0;
}

}  // namespace orrery::app
