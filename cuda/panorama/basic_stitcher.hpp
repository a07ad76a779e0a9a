#pragma once

#include "features/colour.hpp"
#include "panorama/blend.hpp"
#include "panorama/exposure.hpp"
#include "panorama/stitcher.hpp"

namespace orrery {

template <class Executor>
class BasicStitcher final : public Stitcher {
 public:
  BasicStitcher(const FrameFormat& format, int slots)
      : format_(format),
        shrinking_(thumbnail_of(format.width, format.height)),
        known_(slots),
        host_texels_(known_.size() * shrinking_.area()) {}

  Coverage prepare(const Camera& camera, const std::vector<StitchSource>& sources,
                   const Mat3& panorama_from_scene) override {
    camera_ = camera;
    sources_ = sources;
    std::vector<View> views;
    for (const StitchSource& source : sources) {
      if (!known_.at(source.slot)) make_thumbnail(source);
      views.push_back({source.scene_from_camera, source.slot});
    }
    executor_.wait();
    ViewSet set{camera, shrinking_, host_texels_.data(), views.data(), static_cast<int>(views.size())};
    even_out(set);
    const Seams seams = find_seams(set, panorama_from_scene);

    executor_.copy(views_, views.data(), views.size() * sizeof(View));
    executor_.copy(owners_, seams.owners.data(), seams.owners.size() * sizeof(Owner));
    set.texels = texels_;
    set.views = views_;
    executor_.launch(BlendBands::kTeams, BlendBands{set, seams.grid, owners_, band_memory_, finishes_});
    executor_.wait();
    return seams.coverage;
  }

  void draw(const PanoramaPlan& plan, Noise noise, Rgba* pixels) override {
    const PixelRange& whole = plan.range;
    const int rows = kStripPixels / plan.turn_width;
    const float magnification = greater(PixelRange::scale(plan.turn_width) / camera_.fx, 1.0F);
    for (int done = 0; done < whole.height; done += rows) {
      const Image<LightSums> sums{sums_, whole.width, lesser(rows, whole.height - done)};
      for (int i = 0; i < std::ssize(sources_); ++i) {
        if (const auto view = warp(plan, i, whole.top + done, sums)) executor_.launch(kWarpTeams, AddOwnPart{*view});
      }
      for (int i = 0; i < std::ssize(sources_) && noise == Noise::kAverage; ++i) {
        if (const auto view = warp(plan, i, whole.top + done, sums))
          executor_.launch(kWarpTeams, MergeMatchingTiles{*view, magnification});
      }
      executor_.launch(teams_for_rows(sums.height), ResolveSums{sums, tables_, {strip_, sums.width, sums.height}});
      executor_.copy(&ColourImage{pixels, whole.width, whole.height}(0, done), strip_, sums.size() * sizeof(Rgba));
    }
    executor_.wait();
  }

  void forget(int slot) override { known_.at(slot) = false; }

 private:
  static constexpr int kStripPixels = 2 << 20;

  void make_thumbnail(const StitchSource& source) {
    const std::ptrdiff_t first = std::ptrdiff_t{source.slot} * shrinking_.area();
    enqueue_colour(executor_, format_, source.picture, frame_);
    executor_.launch(teams_for_rows(shrinking_.height), MakeThumbnail{frame_, shrinking_, tables_, texels_ + first});
    executor_.copy(&host_texels_[first], texels_ + first, shrinking_.area() * sizeof(Texel));
    known_[source.slot] = true;
  }

  /// Readies a view for the strip whose first row is `top`, if it shows any of that. It lasts until the next call.
  std::optional<WarpedView> warp(const PanoramaPlan& plan, int view, int top, const Image<LightSums>& sums) {
    PixelRange part = plan.views[view].range;
    const int bottom = lesser(part.top + part.height, top + sums.height);
    part.top = greater(part.top, top);
    part.height = bottom - part.top;
    if (part.height <= 0) return std::nullopt;
    enqueue_colour(executor_, format_, sources_[view].picture, frame_);

    // A frame that is much finer than the panorama would alias.
    const float fineness = camera_.fx / PixelRange::scale(plan.turn_width);
    const Shrinking to_picture = Shrinking::by(fineness > 1.3F ? fineness : 1, frame_.width, frame_.height);
    ColourImage picture = frame_;
    if (to_picture.width < frame_.width) {
      picture = {small_, to_picture.width, to_picture.height};
      executor_.launch(teams_for_rows(picture.height), ShrinkPicture{frame_, to_picture, tables_, picture});
    }
    const WarpGrid grid = part.grid(plan.projection, plan.turn_width);
    const Image<const Finish> finish{finishes_ + std::ptrdiff_t{view} * shrinking_.area(), shrinking_.width,
                                     shrinking_.height};
    enqueue_warp_maps(executor_, {grid, plan.views[view].camera_from_panorama}, camera_, maps_);
    return WarpedView{grid,           maps_,          picture,
                      to_picture,     shrinking_,     finish,
                      tables_,        sums,           part.left - plan.range.left,
                      part.top - top, plan.turn_width};
  }

  FrameFormat format_;
  Shrinking shrinking_;
  std::vector<bool> known_;  ///< For each slot, whether its thumbnail is made.
  std::vector<Texel> host_texels_;
  Camera camera_;
  std::vector<StitchSource> sources_;

  Executor executor_;
  Arena arena_{executor_};
  const LightTables* tables_ = arena_.upload(std::vector{LightTables::make()});
  ColourImage frame_{arena_.make<Rgba>(ColourImage{nullptr, format_.width, format_.height}.size()), format_.width,
                     format_.height};
  Rgba* small_ = arena_.make<Rgba>(frame_.size());
  Texel* texels_ = arena_.make<Texel>(host_texels_.size());
  Finish* finishes_ = arena_.make<Finish>(host_texels_.size());
  View* views_ = arena_.make<View>(known_.size());
  Owner* owners_ = arena_.make<Owner>(SeamGrid::kMaxCells);
  BlendBands::Memory band_memory_ = BlendBands::Memory::allocate(arena_, shrinking_);
  WarpMaps maps_ = WarpMaps::allocate(arena_, kStripPixels);
  LightSums* sums_ = arena_.make<LightSums>(kStripPixels);
  Rgba* strip_ = arena_.make<Rgba>(kStripPixels);
};

template <class Executor>
std::unique_ptr<Stitcher> make_stitcher(const FrameFormat& format, int slots) {
  return std::make_unique<BasicStitcher<Executor>>(format, slots);
}

}  // namespace orrery
