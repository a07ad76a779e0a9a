// V4L2 cameras: finding them, and holding their exposure and focus.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace orrery::app {

struct Webcam {
  std::string device, name, socket;
};

/// Those that capture video, and those that this user may not open, so that choosing one tells why.
std::vector<Webcam> list_webcams();

/// As its driver gives it.
std::string webcam_name(const std::string& device);

/// What an errno means of a camera, and what to do about it.
std::string explain_webcam_error(int error);

/// While it lasts, a camera's automatic exposure may not lower its frame rate in dim light.
class SteadyRate {
 public:
  explicit SteadyRate(std::string device);
  SteadyRate(const SteadyRate&) = delete;
  SteadyRate& operator=(const SteadyRate&) = delete;
  ~SteadyRate();

 private:
  std::string device_;
  bool changed_ = false;
};

enum class Lock { kExposure, kFocus };

/// Turns a camera's automatic controls off, and on again when it goes: a camera keeps them for the next program.
class WebcamLocks {
 public:
  explicit WebcamLocks(std::string device);
  WebcamLocks(const WebcamLocks&) = delete;
  WebcamLocks& operator=(const WebcamLocks&) = delete;
  ~WebcamLocks();

  /// Whether the camera has such a control.
  bool offers(Lock lock) const { return lock == Lock::kExposure ? has_exposure_ : has_focus_; }
  bool holds(Lock lock) const { return held_.contains(lock); }
  /// The white balance is held with the exposure. Throws if the camera refuses.
  void set(Lock lock, bool held);

 private:
  using Values = std::vector<std::pair<std::uint32_t, int>>;

  std::string device_;
  bool has_exposure_ = false, has_focus_ = false;
  std::map<Lock, Values> held_;  ///< The controls as they were.
};

}  // namespace orrery::app
