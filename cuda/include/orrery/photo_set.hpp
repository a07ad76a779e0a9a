// Photos in any order, size and orientation: which belong together, where each lies, and their panoramas.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "orrery/panorama.hpp"
#include "orrery/tracker_options.hpp"

namespace orrery {

class PhotoStitcher;

constexpr int kMaxPhotos = 1000;
constexpr std::int64_t kMaxPhotoPixels = 210'000'000;  ///< Sensors of "200 megapixels" have a few more or fewer.

/// Takes one part of a picture, as RGBA with no gaps between its rows.
using TakePixels = std::function<void(const PixelRect& part, const std::uint32_t* rgba)>;

struct Photo {
  int width = 0, height = 0;  ///< Each at least `kMinImageSide`.
  float focal_px = 0;         ///< By its tags, or zero.
  /// The logarithm of its time by its sensitivity over its squared f-number, in any units.
  std::optional<float> log_exposure;
  /// Gives the whole picture at that size, which is no larger, in parts. It may start again, with the same parts.
  /// Several photos are read at once, on other threads. What it throws is passed on.
  std::function<void(int width, int height, const TakePixels& take)> read;
};

enum class CameraMotion {
  kTurning,  ///< On the spot.
  kFlat,     ///< Any way over a plane.
};

struct PhotoSetOptions {
  CameraMotion motion = CameraMotion::kTurning;
  /// Of the photos that have its size. Without it, their tags tell what they can.
  std::optional<CameraPrior> camera;
  /// Empty, or a byte for each pixel of `mask_width` columns. It is stretched over the photos that have its shape, and
  /// no corner is found where it is zero.
  std::vector<std::uint8_t> mask;
  int mask_width = 0;
  BackendKind backend = BackendKind::kAuto;
  std::uint64_t seed = 0;  ///< The same photos, options and back end give the same results.
  /// Hears what share of a call is done, on the caller's thread. What it throws ends the call.
  std::function<void(float)> on_progress;
  /// For the decoded pixels that a panorama is still to be drawn from. The rest wait in a nameless file in `/var/tmp`,
  /// or in `$TMPDIR`.
  std::size_t memory_for_pixels = std::size_t{768} << 20;
};

struct PlacedPhoto {
  int photo;
  Calibration camera;
  /// The world is the camera of the group's first photo. Over a plane, the unit is that camera's distance from it.
  Rigid world_from_camera;
  int inliers;
  float error_px;  ///< RMS, of those.
};

/// Photos that make one panorama.
struct PhotoGroup {
  std::vector<PlacedPhoto> photos;               ///< In the set's order.
  Rigid plane_from_world{Mat3::identity(), {}};  ///< Over a plane: that is z = 0, and z points into it.
  bool closed = false;                           ///< They go all round.
  float turn_gap = 0;        ///< The radians by which a focal length that was given would miss the start of that turn.
  bool focal_known = false;  ///< It was given or tagged, or the photos tell it to better than a tenth.
  /// What the median pair's median match misses by, as a share of the diagonal.
  float misfit = 0;
};

/// It serves one thread at a time. A wrong argument throws std::invalid_argument, and changes nothing.
class PhotoSet {
 public:
  explicit PhotoSet(const PhotoSetOptions& options);
  PhotoSet(PhotoSet&& other) noexcept;
  PhotoSet& operator=(PhotoSet&& other) noexcept;
  ~PhotoSet();

  /// Reads them at a small size, and numbers them on from the last. If it throws, none is added.
  void add(std::vector<Photo> photos);
  int size() const;

  /// The largest group first. A photo that matches no other is a group of its own. What was matched is kept for the
  /// next call.
  std::vector<PhotoGroup> solve(std::span<const int> left_out = {});

  /// It reads the photos again. Over a plane, the projection is always that plane.
  void stitch(const PhotoGroup& group, const PanoramaOptions& options, const WritePanorama& write);

 private:
  std::unique_ptr<PhotoStitcher> stitcher_;
};

}  // namespace orrery
