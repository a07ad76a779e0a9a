// What is kept of a photo after one look at a small copy: its features and its thumbnail.
#pragma once

#include "features/extractor.hpp"
#include "orrery/photo_set.hpp"
#include "panorama/stitcher.hpp"

namespace orrery {

struct StudiedPhoto {
  Photo photo;
  Camera camera;          ///< As it is first taken to be.
  float focal_deviation;  ///< Relative. Zero if it was given.
  Thumbnail thumbnail;
  /// In the photo's own pixels. The first `queries` are of one pyramid, and the rest of another, half an octave
  /// smaller, so that photos of any two focal lengths have levels that are alike.
  std::vector<Feature> features;
  std::vector<Descriptor> descriptors;
  int queries = 0;

  bool focal_is_guess() const { return focal_deviation > 0.1F; }
};

/// Of a focal length that nothing tells.
constexpr float kGuessDeviation = 0.4F;

/// How many of these photos, from the first on, may be decoded at once. Some formats are decoded whole.
std::size_t decodable_at_once(std::span<const Photo* const> photos);

class PhotoStudy {
 public:
  PhotoStudy(Stitcher& stitcher, const PhotoSetOptions& options) : stitcher_(stitcher), options_(options) {}

  /// The size at which a photo is looked at. It is smaller by a power of two, which a JPEG's decoder does at no cost.
  static Shrinking small_size(const Photo& photo);
  /// `pixels` have that size.
  StudiedPhoto study(Photo photo, const std::vector<Rgba>& pixels);

 private:
  /// For pictures of one size.
  struct Detector {
    Detector(Device& device, const Shrinking& size, int limit, const std::vector<std::uint8_t>& mask);

    Arena arena;
    Pyramid pyramid;
    FeatureExtractor extractor;
  };

  std::vector<std::uint8_t> mask_for(const Shrinking& size) const;
  void add_features(const GreyImage& picture, int pyramid, StudiedPhoto& studied);

  Stitcher& stitcher_;
  const PhotoSetOptions& options_;
  GrowingArray<Rgba> picture_{stitcher_.device()};
  GrowingArray<std::uint8_t> grey_{stitcher_.device()};
  std::array<std::unique_ptr<Detector>, 2> detectors_;  ///< As the last photo needed them.
};

}  // namespace orrery
