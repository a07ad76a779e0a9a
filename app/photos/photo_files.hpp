// Image files as a PhotoSet.
#pragma once

#include <set>

#include "formats/panorama_file.hpp"
#include "media/photo.hpp"
#include "session/tracking_plan.hpp"

namespace orrery::app {

/// Whether a folder of so many images is stitched as a set. Otherwise they are the frames of a video.
inline bool is_photo_set(const TrackingChoice& choice, std::size_t images) {
  return images > 0 && images <= kMaxPhotos && choice.is_loose();
}

/// Hears what is being done, and what share of that is done. What it throws ends the work.
using StepProgress = std::function<void(const char* step, float share)>;

/// Of a photo of the usual size, with the median focal length of those.
Calibration usual_camera(const PhotoGroup& group);

class PhotoFiles {
 public:
  /// Reads only their headers. Throws a FileError for one that is no image or is too large. Those that are
  /// `unread` are not opened at all.
  PhotoFiles(std::vector<std::string> paths, const TrackingChoice& choice, BackendKind backend, StepProgress progress,
             const std::set<int>& unread = {});

  const std::vector<std::string>& paths() const { return paths_; }
  /// Why the set has not that file, or else null.
  const char* refusal(int file) const { return refusals_[file]; }
  /// What no output may overwrite.
  const std::vector<std::string>& inputs() const { return inputs_; }
  CameraMotion motion() const { return options_.motion; }
  bool is_flat() const { return motion() == CameraMotion::kFlat; }
  bool has_given_camera() const { return options_.camera.has_value(); }

  /// As the set's, but each `photo` is the number of its file. There is at least one group.
  std::vector<PhotoGroup> solve(const std::vector<int>& left_out = {});
  void stitch(PhotoGroup group, const PanoramaOptions& options, const WritePanorama& write);
  Provenance provenance_of(const PhotoGroup& group) const;
  const StepProgress& progress() const { return progress_; }

 private:
  Photo photo_of(int file, const PhotoHeader& usual) const;
  int number_in_set(int file) const;

  std::vector<std::string> paths_, inputs_;
  std::vector<PhotoHeader> headers_;
  std::vector<const char*> refusals_;
  std::vector<int> files_;  ///< Of the set's photos.
  bool in_srgb_ = false;    ///< Their profiles differ.
  StepProgress progress_;
  std::shared_ptr<const char*> step_ = std::make_shared<const char*>("");
  PhotoSetOptions options_;
  std::vector<Photo> waiting_;  ///< For the first `solve`.
  std::optional<PhotoSet> set_;
};

}  // namespace orrery::app
