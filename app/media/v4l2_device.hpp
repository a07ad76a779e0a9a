// An open V4L2 device, for all but its frames.
#pragma once

#include <cstdint>

#include "files/descriptor.hpp"
#include "media/webcam_modes.hpp"

namespace orrery::app {

class V4l2Device {
 public:
  explicit V4l2Device(const std::string& path);

  /// Why it could not be opened, or zero.
  int error() const { return error_; }

  /// Most cameras have a second device, for metadata.
  bool captures() const;
  /// Whether it gives nothing until a program has linked it to a sensor, as the dozens of an Intel IPU6 do.
  bool needs_media_controller() const;
  std::string name() const;
  /// Where it is plugged in.
  std::string socket() const;
  /// Those that FFmpeg reads. A driver with a range of sizes is given the usual ones, and the wish's.
  std::vector<WebcamMode> modes(const ModeWish& wish = {}) const;

  std::optional<int> get(std::uint32_t control) const;
  bool set(std::uint32_t control, int value) const;

 private:
  std::vector<std::pair<int, int>> sizes(std::uint32_t format, const ModeWish& wish) const;
  std::vector<double> rates(std::uint32_t format, int width, int height, const ModeWish& wish) const;

  FileDescriptor descriptor_;
  int error_;
};

}  // namespace orrery::app
