// Writes panoramas, and tells the user what they lack.
#pragma once

#include "cli/command_line.hpp"
#include "photos/photo_files.hpp"

namespace orrery::app {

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

std::string export_panorama(const std::string& path, const PanoramaWish& wish, PhotoFiles& files, const PhotoGroup& group);

/// How many of the groups get a panorama and poses.
std::size_t groups_wanted(const std::vector<PhotoGroup>& groups, const PanoramaWish& wish);
/// The first to `path`, and the others to names that are numbered after it.
void export_panoramas(const std::string& path, const PanoramaWish& wish, PhotoFiles& files,
                      const std::vector<PhotoGroup>& groups);

/// For each file: why it is in none of the first `wanted` groups, or else null.
std::vector<const char*> reasons_left_out(const PhotoFiles& files, const std::vector<PhotoGroup>& groups, std::size_t wanted);
/// Names those, and any further panoramas.
void tell_of_groups(const PhotoFiles& files, const std::vector<PhotoGroup>& groups, std::size_t wanted);
void tell_of_turn(bool closed, float turn_gap);

}  // namespace orrery::app
