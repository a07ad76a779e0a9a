// Frames of one format that lie in device memory, as they were decoded.
#pragma once

#include "features/colour.hpp"
#include "panorama/stitcher.hpp"

namespace orrery {

class KeyframePictures final : public Pictures {
 public:
  KeyframePictures(Stitcher& stitcher, const FrameFormat& format) : stitcher_(stitcher), format_(format) {}

  Thumbnail thumbnail_of(const std::uint8_t* frame) {
    enqueue_colour(stitcher_.device(), format_, frame, colour_);
    return stitcher_.thumbnail_of(colour_, format_.width, format_.height);
  }

  /// Large, since each patch converts its whole frame.
  int tile_pixels() const override { return Stitcher::kMaxTilePixels; }

  void expect(std::span<const Shrinking> sizes, std::span<const TilePatch> /*patches*/) override {
    sizes_.assign(sizes.begin(), sizes.end());
  }

  PictureWindow window(const TilePatch& patch) override {
    enqueue_colour(stitcher_.device(), format_, frames.at(patch.view), colour_);
    const Shrinking& size = sizes_.at(patch.view);
    if (size.width == colour_.width) return {colour_, {}};
    const ColourImage small{small_, size.width, size.height};
    stitcher_.device().launch(teams_for_rows(small.height), ShrinkPicture{colour_, size, stitcher_.tables(), small});
    return {small, {}};
  }

  std::vector<const std::uint8_t*> frames;  ///< One for each view.

 private:
  Stitcher& stitcher_;
  FrameFormat format_;
  std::vector<Shrinking> sizes_;
  Arena arena_{stitcher_.device()};
  ColourImage colour_{arena_.make<Rgba>(ColourImage{nullptr, format_.width, format_.height}.size()), format_.width,
                      format_.height};
  Rgba* small_ = arena_.make<Rgba>(colour_.size());
};

}  // namespace orrery
