// A small copy of a panorama, for the panels to show.
#pragma once

#include <future>

#include "orrery/mosaic.hpp"
#include "renderer.hpp"

namespace orrery::app {

struct Preview {
  std::shared_ptr<const render::PanelPicture> picture;  ///< Null if there is none.
  render::Size full_size;                               ///< About, of the panorama that is as detailed as its source.
};

Preview make_preview(Projection projection, bool crop,
                     const std::function<void(const PanoramaOptions&, const WritePanorama&)>& stitch);

/// Of a mosaic that is growing. It is stitched anew beside the loop, with a rest as long as the last stitch took.
class MosaicPreview {
 public:
  /// Between frames. The mosaic may be null, or another than before. Returns whether there is a new preview, and throws
  /// a stitch's failure.
  bool poll(const std::shared_ptr<Mosaic>& mosaic);
  const Preview& preview() const { return preview_; }
  /// The keyframes that are not in it.
  int left_out() const { return left_out_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::weak_ptr<Mosaic> mosaic_;
  int revision_ = 0;  ///< Of the last job, or zero if that is of another mosaic.
  Clock::time_point started_, rest_until_;
  Preview preview_;
  int left_out_ = 0;
  std::future<std::pair<Preview, int>> job_;
};

}  // namespace orrery::app
