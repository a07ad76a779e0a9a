// The steps from photos to their panoramas. It stands behind PhotoSet, which has checked the arguments.
#pragma once

#include "photos/photo_matcher.hpp"

namespace orrery {

class PhotoStitcher {
 public:
  PhotoStitcher(MakeDevice make_device, PhotoSetOptions options, std::vector<Photo> photos = {});

  void add(std::vector<Photo> photos);
  std::vector<PhotoGroup> solve(std::span<const int> left_out = {});
  void stitch(const PhotoGroup& group, const PanoramaOptions& options, const WritePanorama& write);

  const std::vector<StudiedPhoto>& photos() const { return photos_; }
  bool is_flat() const { return options_.motion == CameraMotion::kFlat; }

 private:
  void report(std::size_t done, std::size_t total) const;

  PhotoSetOptions options_;
  Stitcher stitcher_;
  PhotoStudy study_{stitcher_, options_};
  std::vector<StudiedPhoto> photos_;
  PhotoMatcher matcher_{stitcher_.device(), photos_, options_.seed};
};

}  // namespace orrery
