#include "media/webcam.hpp"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "report.hpp"

namespace orrery::app {
namespace {

std::set<std::uint32_t> list_formats(const std::string& device) {
  const int descriptor = open(device.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) {
    if (errno == ENOENT) throw FileError(device, "there is no such camera");
    throw FileError(device,
                    errno == EACCES ? "no permission to use the camera; join the group 'video'" : std::strerror(errno));
  }
  std::set<std::uint32_t> formats;
  v4l2_fmtdesc format{};
  format.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  for (; ioctl(descriptor, VIDIOC_ENUM_FMT, &format) == 0; ++format.index) formats.insert(format.pixelformat);
  close(descriptor);
  return formats;
}

}  // namespace

DecoderInput webcam_input(const std::string& device) {
  const std::set<std::uint32_t> formats = list_formats(device);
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
