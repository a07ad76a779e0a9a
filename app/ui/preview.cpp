#include "ui/preview.hpp"

#include "exec/job.hpp"
#include "math/vector.hpp"

namespace orrery::app {

Preview make_preview(Projection projection, bool crop,
                     const std::function<void(const PanoramaOptions&, const WritePanorama&)>& stitch) {
  constexpr int kLongestSide = 1400;
  Panorama panorama;
  stitch({projection, 0, crop, kLongestSide}, keep_in(panorama));
  if (panorama.rgba.empty()) return {};
  const auto full = [&](int side) { return round_to_int(static_cast<float>(side) / panorama.reduced); };
  return {std::make_shared<const render::PanelPicture>(
              render::PanelPicture{{panorama.width, panorama.height}, std::move(panorama.rgba)}),
          {full(panorama.width), full(panorama.height)}};
}

bool MosaicPreview::poll(const std::shared_ptr<Mosaic>& mosaic) {
  if (mosaic != mosaic_.lock()) {
    mosaic_ = mosaic;
    revision_ = left_out_ = 0;
    preview_ = {};
  }
  if (job_.valid()) {
    if (!is_done(job_)) return false;
    rest_until_ = Clock::now() + (Clock::now() - started_);
    const std::pair<Preview, int> done = job_.get();
    if (revision_ > 0) std::tie(preview_, left_out_) = done;
    return true;
  }
  if (!mosaic || mosaic->revision() == revision_ || Clock::now() < rest_until_) return false;
  started_ = Clock::now();
  job_ = std::async(std::launch::async, [stitch = mosaic->stitch()] {
    int left_out = 0;
    const Preview preview =
        make_preview(Projection::kPlane, false, [&](const PanoramaOptions& options, const WritePanorama& write) {
          if (const std::optional<Mosaic::Stitched> done = stitch(options, write)) left_out = done->left_out;
        });
    return std::pair(preview, left_out);
  });
  revision_ = mosaic->revision();
  return false;
}

}  // namespace orrery::app
