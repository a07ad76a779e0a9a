// Writes panoramas, and tells the user what they lack.
#pragma once

#include "cli/command_line.hpp"
#include "orrery/mosaic.hpp"
#include "orrery/tracker.hpp"
#include "photos/photo_report.hpp"

namespace orrery::app {

constexpr const char* kClosesTurn = "the panorama closes a full turn";

struct PanoramaWish {
  PanoramaOptions options;
  bool all = false;  ///< Of a set of photos.
  bool overwrite = false;
};

inline PanoramaWish panorama_wish(const RunOptions& options, Projection projection) {
  return {{projection, options.panorama_width, options.crop}, options.all_panoramas, options.overwrite};
}

/// One file. Its copies are all the same export.
class PanoramaExport {
 public:
  PanoramaExport(std::string path, const PanoramaWish& wish);

  /// Both are for a call of `stitch`.
  const PanoramaOptions& options() const { return options_; }
  WritePanorama writer(Provenance provenance = {}, StepProgress progress = nullptr) const;
  /// `stitch` makes that call, or waits for it, and returns whether there was a panorama. Returns a line that describes
  /// the file.
  std::string finish(const std::function<bool()>& stitch) const;

 private:
  std::string path_;
  PanoramaOptions options_;
  std::shared_ptr<Panorama> written_ = std::make_shared<Panorama>();
};

std::string export_panorama(const std::string& path, const PanoramaWish& wish, PhotoFiles& files,
                            const PhotoGroup& group);

/// Up to the tracker's last frame.
Mosaic::Stitch whole_mosaic(Mosaic& mosaic, Tracker& tracker);
std::string export_mosaic(const std::string& path, const PanoramaWish& wish, const Mosaic::Stitch& stitch);

/// How many of the groups get a panorama and poses.
std::size_t groups_wanted(const std::vector<PhotoGroup>& groups, const PanoramaWish& wish);
/// The first to `path`, and the others to names that are numbered after it.
void export_panoramas(const std::string& path, const PanoramaWish& wish, PhotoFiles& files,
                      const std::vector<PhotoGroup>& groups);

}  // namespace orrery::app
