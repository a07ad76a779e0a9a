// Preloaded, this makes /dev/video77 a 640x360 V4L2 camera that shows the file $FAKE_WEBCAM 30 times a second: as MJPEG
// if its name ends in .jpg, and otherwise as YUYV. A YUYV file may hold several frames, which repeat.
// It is unplugged after $FAKE_WEBCAM_FRAMES frames, if that is set. The device is a file in memory, so that mmap needs
// no help. It has automatic exposure and focus, and writes their modes to $FAKE_WEBCAM_MODES as they change.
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
#include <sstream>

#include "support/environment.hpp"

namespace {

using orrery::test::variable;

constexpr unsigned kBuffers = 4;
constexpr unsigned kBufferBytes = 1 << 20;
constexpr int kCurrentFolder = -100;  // AT_FDCWD. <fcntl.h> would declare open in its own way.

struct Webcam {
  int descriptor = -1;
  unsigned format = 0, bytes = 0;
  std::deque<unsigned> queued;
  std::chrono::microseconds next{};
  long sent = 0;
  std::string frames;
  std::map<unsigned, int> controls{{V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_APERTURE_PRIORITY}, {V4L2_CID_FOCUS_AUTO, 1}};
};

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

int open_webcam() {
  if (webcam().descriptor >= 0) return dup(webcam().descriptor);
  const std::string name = variable("FAKE_WEBCAM");
  std::ostringstream file;
  file << std::ifstream(name, std::ios::binary).rdbuf();
  const bool jpeg = name.ends_with(".jpg");
  webcam() = {.descriptor = memfd_create("webcam", 0),
              .format = jpeg ? V4L2_PIX_FMT_MJPEG : V4L2_PIX_FMT_YUYV,
              .bytes = jpeg ? static_cast<unsigned>(file.str().size()) : 640 * 360 * 2,
              .frames = file.str()};
  return ftruncate(webcam().descriptor, kBuffers * kBufferBytes) == 0 ? dup(webcam().descriptor) : -1;
}

/// Returns an errno, or zero.
int dequeue(v4l2_buffer& buffer) {
  using std::chrono::microseconds;
  Webcam& camera = webcam();
  if (camera.sent == std::stol(variable("FAKE_WEBCAM_FRAMES", "-1"))) return ENODEV;
  const auto now = std::chrono::duration_cast<microseconds>(std::chrono::steady_clock::now().time_since_epoch());
  if (camera.queued.empty() || now < camera.next) return EAGAIN;
  camera.next = now + microseconds(33333);
  const char* frame = &camera.frames[camera.sent++ * camera.bytes % camera.frames.size()];
  buffer.index = camera.queued.front();
  camera.queued.pop_front();
  if (pwrite(camera.descriptor, frame, camera.bytes, buffer.index * kBufferBytes) < 0) return errno;
  buffer.bytesused = camera.bytes;
  buffer.timestamp = {now.count() / 1000000, now.count() % 1000000};
  return 0;
}

int access_control(v4l2_control& control, bool set) {
  std::map<unsigned, int>& controls = webcam().controls;
  if (!controls.contains(control.id)) return EINVAL;
  if (!set) control.value = controls[control.id];
  controls[control.id] = control.value;
  std::ofstream(variable("FAKE_WEBCAM_MODES"))
      << controls[V4L2_CID_EXPOSURE_AUTO] << ' ' << controls[V4L2_CID_FOCUS_AUTO];
  return 0;
}

int control(unsigned request, void* argument) {
  auto* buffer = static_cast<v4l2_buffer*>(argument);
  switch (request) {
    case VIDIOC_QUERYCAP:
      static_cast<v4l2_capability*>(argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
      std::memcpy(static_cast<v4l2_capability*>(argument)->card, "Fake", 5);
      return 0;
    case VIDIOC_ENUM_FMT:
      static_cast<v4l2_fmtdesc*>(argument)->pixelformat = webcam().format;
      return static_cast<v4l2_fmtdesc*>(argument)->index == 0 ? 0 : EINVAL;
    case VIDIOC_S_FMT:
      static_cast<v4l2_format*>(argument)->fmt.pix = {640, 360, webcam().format, V4L2_FIELD_NONE};
      return 0;
    case VIDIOC_G_PARM:
      static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe = {1, 30};
      return 0;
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
    case VIDIOC_ENUMINPUT:
    case VIDIOC_STREAMON:
      return 0;
    default:
      return ENOTTY;
  }
}

}  // namespace

// On Linux's ABIs, the optional arguments of these two arrive as fixed ones would.
extern "C" int open(const char* path, int flags, unsigned mode) {
  if (std::string_view(path) == "/dev/video77") return open_webcam();
  return static_cast<int>(syscall(SYS_openat, kCurrentFolder, path, flags, mode));
}

extern "C" int open64(const char* path, int flags, unsigned mode) { return open(path, flags, mode); }

extern "C" int ioctl(int descriptor, unsigned long request, void* argument) {
  if (_IOC_TYPE(request) != 'V' || !is_webcam(descriptor))
    return static_cast<int>(syscall(SYS_ioctl, descriptor, request, argument));
  const int error = control(static_cast<unsigned>(request), argument);
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}
