// Pictures in memory as a PhotoSet.
#pragma once

#include "panorama/shrink.hpp"
#include "photos/photo_stitcher.hpp"
#include "support/pans.hpp"

namespace orrery::test {

/// It comes in two parts, the lower first.
inline Photo as_photo(app::Picture picture) {
  const int width = picture.width;
  const int height = picture.height;
  return {width, height, 0, std::nullopt,
          [whole = std::move(picture)](int own_width, int own_height, const TakePixels& take) {
            const Image<const Rgba> image{whole.rgba.data(), whole.width, whole.height};
            const Shrinking size = Shrinking::to(own_width, own_height, whole.width, whole.height);
            std::vector<Rgba> pixels(size.area());
            for (int i = 0; i < size.area(); ++i)
              pixels[i] = sample(
                  image, Bilinear::at(size.to_frame(to_vec2(i % own_width, i / own_width)), image.width, image.height));
            const int half = own_height / 2;
            take({0, half, own_width, own_height - half}, pixels.data() + std::ptrdiff_t{half} * own_width);
            take({0, 0, own_width, half}, pixels.data());
          }};
}

/// On the back end under test.
inline PhotoStitcher stitcher_of(const std::vector<app::Picture>& pictures, const PhotoSetOptions& options = {}) {
  std::vector<Photo> photos;
  photos.reserve(pictures.size());
  for (const app::Picture& picture : pictures) photos.push_back(as_photo(picture));
  return {make_device, options, std::move(photos)};
}

inline Panorama panorama_of(PhotoStitcher& set, const PhotoGroup& group, const PanoramaOptions& options = {}) {
  Panorama panorama;
  set.stitch(group, options, keep_in(panorama));
  return panorama;
}

inline std::vector<int> numbers_in(const PhotoGroup& group) {
  std::vector<int> numbers;
  numbers.reserve(group.photos.size());
  for (const PlacedPhoto& placed : group.photos) numbers.push_back(placed.photo);
  return numbers;
}

}  // namespace orrery::test
