// Preloaded, this makes /dev/video77 a V4L2 camera that shows the 640x360 file $FAKE_WEBCAM 30 times a second: as MJPEG
// if its name ends in .jpg, and otherwise as YUYV. A YUYV file may hold several frames, which repeat. In any other mode
// it shows grey. The device is a file in memory, so that mmap needs no help. Further variables, after FAKE_WEBCAM_:
//
//   OFFERS   Its modes, as in "YUYV 640 480 30 MJPG 1280 720 30". If empty, it will not list them.
//   ASKED    A file for the mode that it was set to, in the same form.
//   MODES    A file for the states of its automatic exposure and focus.
//   PRIORITY A file for each value that its "exposure before frame rate" is set to. That starts as 1.
//   FAULT    busy, forbidden or controlled (by a media controller); or, after FRAMES, buffers that are flagged, padded
//            or garbled.
//   FRAMES   Without a FAULT it is unplugged after so many,
//   AWAY_MS  and after so long comes back as /dev/video78.
//   LOOPBACK A file for what is written to /dev/video79, which is as v4l2loopback's. NAME.mode gets its format.
#include <linux/videodev2.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <sstream>
#include <vector>

#include "support/environment.hpp"

namespace {

using orrery::test::variable;
using Clock = std::chrono::steady_clock;

constexpr unsigned kBuffers = 4;
constexpr unsigned kBufferBytes = 1 << 22;
constexpr int kCurrentFolder = -100;  // AT_FDCWD. <fcntl.h> would declare open in its own way.

struct Mode {
  std::string format;
  unsigned width = 0, height = 0, rate = 0;

  unsigned code() const { return v4l2_fourcc(format.at(0), format.at(1), format.at(2), format.at(3)); }
};

struct Webcam {
  int descriptor = -1;
  std::vector<Mode> modes;
  Mode mode;
  std::deque<unsigned> queued;
  Clock::time_point next;
  std::optional<Clock::time_point> unplugged;
  long sent = 0;
  std::string frames;
  std::map<unsigned, int> controls{{V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_APERTURE_PRIORITY},
                                   {V4L2_CID_FOCUS_AUTO, 1},
                                   {V4L2_CID_EXPOSURE_AUTO_PRIORITY, 1}};
};

std::mutex webcam_mutex;

Webcam& webcam() {
  static Webcam one;
  return one;
}

bool is_webcam(int descriptor) {
  struct stat own {};
  struct stat other {};
  return fstat(webcam().descriptor, &own) == 0 && fstat(descriptor, &other) == 0 && own.st_ino == other.st_ino &&
         own.st_dev == other.st_dev;
}

/// Empty while it is away.
std::string_view device_name() {
  const std::optional<Clock::time_point> unplugged = webcam().unplugged;
  if (!unplugged) return "/dev/video77";
  const std::chrono::milliseconds away(std::stol(variable("FAKE_WEBCAM_AWAY_MS", "1000000")));
  return Clock::now() - *unplugged > away ? "/dev/video78" : "";
}

int open_webcam() {
  if (webcam().descriptor >= 0) return dup(webcam().descriptor);
  const std::string name = variable("FAKE_WEBCAM");
  std::ostringstream file;
  file << std::ifstream(name, std::ios::binary).rdbuf();
  webcam() = {.descriptor = memfd_create("webcam", 0),
              .mode = {name.ends_with(".jpg") ? "MJPG" : "YUYV", 640, 360, 30},
              .frames = file.str()};
  std::istringstream offers(variable("FAKE_WEBCAM_OFFERS"));
  for (Mode mode; offers >> mode.format >> mode.width >> mode.height >> mode.rate;) webcam().modes.push_back(mode);
  if (webcam().modes.empty()) webcam().modes.push_back(webcam().mode);
  return ftruncate(webcam().descriptor, kBuffers * kBufferBytes) == 0 ? dup(webcam().descriptor) : -1;
}

/// Returns an errno, or zero.
int dequeue(v4l2_buffer& buffer) {
  Webcam& camera = webcam();
  const long sound = std::stol(variable("FAKE_WEBCAM_FRAMES", "1000000"));
  const std::string fault = camera.sent >= sound ? variable("FAKE_WEBCAM_FAULT", "unplugged") : "";
  if (!camera.unplugged && fault == "unplugged") {
    camera.unplugged = Clock::now();
    camera.queued.clear();
    return ENODEV;
  }
  if (camera.queued.empty() || Clock::now() < camera.next) return EAGAIN;
  camera.next = Clock::now() + std::chrono::microseconds(33333);
  const std::size_t bytes =
      camera.mode.format == "MJPG" ? camera.frames.size() : 2 * camera.mode.width * camera.mode.height;
  std::string frame = camera.frames.substr(camera.sent++ * bytes % camera.frames.size(), bytes);
  if (frame.size() < bytes || fault == "garbled") frame.assign(bytes, '\x80');
  buffer.flags = fault == "flagged" ? V4L2_BUF_FLAG_ERROR : 0;
  buffer.index = camera.queued.front();
  camera.queued.pop_front();
  if (pwrite(camera.descriptor, frame.data(), bytes, buffer.index * kBufferBytes) < 0) return errno;
  buffer.bytesused = static_cast<unsigned>(bytes) + (fault == "padded" ? 4096 : 0);
  const long now = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now().time_since_epoch()).count();
  buffer.timestamp = {now / 1000000, now % 1000000};
  return 0;
}

/// The mode at `index` in the list of different keys. A key of zero leaves a mode out.
template <class Key>
const Mode* listed(unsigned index, Key key) {
  std::set<unsigned> seen{0};
  for (const Mode& mode : webcam().modes) {
    if (seen.insert(key(mode)).second && index-- == 0) return &mode;
  }
  return nullptr;
}

int list_format(v4l2_fmtdesc& format) {
  const Mode* mode = listed(format.index, [](const Mode& own) { return own.code(); });
  if (mode != nullptr) format.pixelformat = mode->code();
  return mode == nullptr ? EINVAL : 0;
}

int list_size(v4l2_frmsizeenum& size) {
  if (variable("FAKE_WEBCAM_OFFERS", "some").empty()) return ENOTTY;
  const Mode* mode =
      listed(size.index, [&](const Mode& own) { return own.code() == size.pixel_format ? own.width : 0; });
  if (mode == nullptr) return EINVAL;
  size.type = V4L2_FRMSIZE_TYPE_DISCRETE;
  size.discrete = {mode->width, mode->height};
  return 0;
}

int list_rate(v4l2_frmivalenum& pace) {
  const Mode* mode = listed(pace.index, [&](const Mode& own) {
    return own.code() == pace.pixel_format && own.width == pace.width ? own.rate : 0;
  });
  if (mode == nullptr) return EINVAL;
  pace.type = V4L2_FRMIVAL_TYPE_DISCRETE;
  pace.discrete = {1, mode->rate};
  return 0;
}

/// As a driver does, it keeps a mode that it has if it lacks the one that is asked for.
int set_format(v4l2_pix_format& format) {
  if (variable("FAKE_WEBCAM_FAULT") == "busy") return EBUSY;
  Mode& now = webcam().mode;
  for (const Mode& mode : webcam().modes) {
    if (mode.code() == format.pixelformat && mode.width == format.width && mode.height == format.height) now = mode;
  }
  format = {now.width, now.height, now.code(), V4L2_FIELD_NONE};
  return 0;
}

int access_rate(v4l2_captureparm& pace, bool set) {
  Mode& mode = webcam().mode;
  if (set) mode.rate = pace.timeperframe.denominator / pace.timeperframe.numerator;
  pace = {.capability = V4L2_CAP_TIMEPERFRAME, .timeperframe = {1, mode.rate}};
  std::ofstream(variable("FAKE_WEBCAM_ASKED"))
      << mode.format << ' ' << mode.width << ' ' << mode.height << ' ' << mode.rate;
  return 0;
}

int access_control(v4l2_control& control, bool set) {
  std::map<unsigned, int>& controls = webcam().controls;
  if (!controls.contains(control.id)) return EINVAL;
  if (!set) control.value = controls[control.id];
  controls[control.id] = control.value;
  if (set && control.id == V4L2_CID_EXPOSURE_AUTO_PRIORITY)
    std::ofstream(variable("FAKE_WEBCAM_PRIORITY"), std::ios::app) << control.value;
  std::ofstream(variable("FAKE_WEBCAM_MODES"))
      << controls[V4L2_CID_EXPOSURE_AUTO] << ' ' << controls[V4L2_CID_FOCUS_AUTO];
  return 0;
}

int loopback = -1;

int control_loopback(unsigned request, v4l2_format& format) {
  if (request != VIDIOC_G_FMT && request != VIDIOC_S_FMT) return ENOTTY;
  if (format.type != V4L2_BUF_TYPE_VIDEO_OUTPUT) return EINVAL;
  const v4l2_pix_format& mode = format.fmt.pix;
  if (request == VIDIOC_S_FMT) {
    std::ofstream(variable("FAKE_WEBCAM_LOOPBACK") + ".mode")
        << std::string_view(reinterpret_cast<const char*>(&mode.pixelformat), 4) << ' ' << mode.width << ' '
        << mode.height;
  }
  return 0;
}

int control(unsigned request, void* argument) {
  auto* buffer = static_cast<v4l2_buffer*>(argument);
  switch (request) {
    case VIDIOC_QUERYCAP:
      static_cast<v4l2_capability*>(argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
      static_cast<v4l2_capability*>(argument)->device_caps =
          variable("FAKE_WEBCAM_FAULT") == "controlled" ? V4L2_CAP_IO_MC : 0;
      std::memcpy(static_cast<v4l2_capability*>(argument)->card, "Fake", 5);
      return 0;
    case VIDIOC_ENUM_FMT:
      return list_format(*static_cast<v4l2_fmtdesc*>(argument));
    case VIDIOC_ENUM_FRAMESIZES:
      return list_size(*static_cast<v4l2_frmsizeenum*>(argument));
    case VIDIOC_ENUM_FRAMEINTERVALS:
      return list_rate(*static_cast<v4l2_frmivalenum*>(argument));
    case VIDIOC_S_FMT:
      return set_format(static_cast<v4l2_format*>(argument)->fmt.pix);
    case VIDIOC_G_PARM:
    case VIDIOC_S_PARM:
      return access_rate(static_cast<v4l2_streamparm*>(argument)->parm.capture, request == VIDIOC_S_PARM);
    case VIDIOC_REQBUFS:
      static_cast<v4l2_requestbuffers*>(argument)->count = kBuffers;
      return 0;
    case VIDIOC_QUERYBUF:
      buffer->length = kBufferBytes;
      buffer->m.offset = buffer->index * kBufferBytes;
      return 0;
    case VIDIOC_QBUF:
      webcam().queued.push_back(buffer->index);
      return 0;
    case VIDIOC_DQBUF:
      return dequeue(*buffer);
    case VIDIOC_G_INPUT:
      *static_cast<int*>(argument) = 0;
      return 0;
    case VIDIOC_G_CTRL:
    case VIDIOC_S_CTRL:
      return access_control(*static_cast<v4l2_control*>(argument), request == VIDIOC_S_CTRL);
    case VIDIOC_STREAMOFF:
      webcam().queued.clear();
      return 0;
    case VIDIOC_STREAMON:
      return variable("FAKE_WEBCAM_FAULT") == "controlled" ? ENOLINK : 0;
    case VIDIOC_ENUMINPUT:
      return 0;
    default:
      return ENOTTY;
  }
}

}  // namespace

// On Linux's ABIs, the optional arguments of these two arrive as fixed ones would.
extern "C" int open(const char* path, int flags, unsigned mode) {
  if (!std::string_view(path).starts_with("/dev/video"))
    return static_cast<int>(syscall(SYS_openat, kCurrentFolder, path, flags, mode));
  const std::lock_guard lock(webcam_mutex);
  if (path == std::string_view("/dev/video79"))
    return loopback = static_cast<int>(
               syscall(SYS_openat, kCurrentFolder, variable("FAKE_WEBCAM_LOOPBACK").c_str(), flags, mode));
  const bool there = path == device_name();
  if (there && variable("FAKE_WEBCAM_FAULT") != "forbidden") return open_webcam();
  errno = there ? EACCES : ENOENT;
  return -1;
}

extern "C" int open64(const char* path, int flags, unsigned mode) { return open(path, flags, mode); }

// What _FORTIFY_SOURCE makes of a call with no mode.
extern "C" int open_fortified(const char* path, int flags) __asm__("__open64_2");
extern "C" int open_fortified(const char* path, int flags) { return open(path, flags, 0); }

extern "C" int ioctl(int descriptor, unsigned long request, void* argument) {
  if (_IOC_TYPE(request) != 'V') return static_cast<int>(syscall(SYS_ioctl, descriptor, request, argument));
  const std::lock_guard lock(webcam_mutex);
  int error = is_webcam(descriptor) ? control(static_cast<unsigned>(request), argument) : ENOTTY;
  if (descriptor == loopback)
    error = control_loopback(static_cast<unsigned>(request), *static_cast<v4l2_format*>(argument));
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}
