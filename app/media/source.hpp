// Where frames come from.
#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "exec/decoding_card.hpp"
#include "media/uprighting.hpp"
#include "media/webcam_modes.hpp"
#include "orrery/frame.hpp"

namespace orrery::app {

struct Sound {
  std::string file;     ///< Empty if it cannot be read a second time.
  double origin_s = 0;  ///< The file's own time at its first frame.
  double frame_s = 0;   ///< How long a frame lasts.
};

struct SourceInfo {
  FrameFormat format;
  double frame_rate = 30;
  long frames = 0;                  ///< An estimate, or zero.
  bool live = false;                ///< It does not wait for its reader.
  double pixel_aspect = 1;          ///< A pixel's width over its height.
  float focal_px = 0;               ///< By the file's tags, or zero.
  std::vector<std::string> images;  ///< Of a folder.
  double duration = 0;              ///< In seconds, if it can seek. Otherwise zero.
  bool endless = false;             ///< It repeats after its duration, and its time runs on.
  Uprighting turn;                  ///< What was done to its frames.
  std::optional<Sound> sound;
  std::string name;    ///< Its `short_name`.
  bool plain = false;  ///< A video whose frames other programs find and number as we do.

  const std::string& image_at(double seconds) const { return images.at(std::lround(seconds * frame_rate)); }
};

class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  const SourceInfo& info() const { return info_; }

  /// Writes the next frame to `pixels`, and returns its time in seconds. Nothing at the end.
  virtual std::optional<double> read(std::uint8_t* pixels) = 0;

  /// Before the first `read`. If it returns true, the card decodes from now on, and `pixels` must be in its memory.
  virtual bool decode_on(const DecodingCard& /*card*/) { return false; }

  /// The next `read` gives the frame at that time, or the last one. Only if the source has a duration.
  virtual void seek(double /*seconds*/) {}

  /// From any thread. A calibration belongs to the sensor, so photos that were taken upside down or mirrored are then
  /// turned as the others are, and not as they are tagged.
  void keep_sensor_orientation(bool keep) { keeps_sensor_orientation_ = keep; }

  /// From any thread: its device, if it is a camera and is plugged in.
  virtual std::string webcam() const { return ""; }

  /// From any thread: makes a `read` that is waiting return.
  void cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_; }

 protected:
  SourceInfo info_;
  std::atomic<bool> cancelled_ = false, keeps_sensor_orientation_ = false;
};

struct SourceOptions {
  ModeWish mode;                          ///< Of a camera. A folder takes the rate.
  std::optional<double> reconnect_s = 0;  ///< How long to wait for a live source to return. Nothing for ever.
};

/// For a source that has no modes: throws a UsageError if anything is wished.
void refuse_wish(const ModeWish& wish);

/// The device, if this names a camera. Otherwise empty.
std::string webcam_named(const std::string& name);

/// The file that is read, if this names one.
std::string file_named(const std::string& name);

/// For the window: a file without its folder, and a URL without its secrets.
std::string short_name(const std::string& name);

/// A camera (its number or its device), a video, an image, a folder of images, a URL, or `-` for standard input.
std::unique_ptr<Source> open_source(const std::string& name, const SourceOptions& options = {});

/// By its extension.
bool names_image(const std::string& path);
bool is_avif_sequence(const std::string& file);

std::unique_ptr<Source> open_folder(const std::string& path, double frame_rate);
std::unique_ptr<Source> open_photo(const std::string& path);
std::unique_ptr<Source> open_stream(const std::string& url, const SourceOptions& options);
std::unique_ptr<Source> open_webcam(const std::string& device, const SourceOptions& options);

}  // namespace orrery::app
