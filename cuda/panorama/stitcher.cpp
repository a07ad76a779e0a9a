#include "panorama/stitcher.hpp"

#include <algorithm>
#include <stdexcept>

#include "exec/parallel.hpp"
#include "panorama/exposure.hpp"

namespace orrery {

WritePanorama keep_in(Panorama& whole) {
  return [&whole](const Panorama& described, const PanoramaStrips& strips) {
    Panorama own = described;
    own.rgba.resize(ColourImage{nullptr, own.width, own.height}.size());
    const ColourImage image{own.rgba.data(), own.width, own.height};
    for (int top = 0; top < own.height; top += strips.rows) strips.draw_next(&image(0, top));
    whole = std::move(own);
  };
}

std::vector<PlacedCamera> cameras_of(const std::vector<StitchView>& views) {
  std::vector<PlacedCamera> cameras(views.size());
  std::ranges::transform(views, cameras.begin(), &StitchView::placed);
  return cameras;
}

Thumbnail Stitcher::thumbnail_of(const ColourImage& picture, int frame_width, int frame_height) {
  const Shrinking whole = thumbnail_size(frame_width, frame_height);
  Texel* texels = texels_.reserve(whole.area());
  device_->launch(
      teams_for_rows(whole.height),
      MakeThumbnail{picture, Shrinking::to(whole.width, whole.height, picture.width, picture.height), tables_, texels});
  return {whole, device_->read(texels, whole.area())};
}

Coverage Stitcher::prepare(const std::vector<StitchView>& views, const Mat3& panorama_from_scene,
                           const std::optional<Extent>& bounds) {
  views_.clear();
  std::vector<std::optional<float>> log_exposures;
  std::ptrdiff_t texels = 0;
  int largest = 0;
  for (const auto& [placed, thumbnail, log_exposure] : views) {
    views_.push_back({placed.camera, placed.scene_from_camera(), placed.camera_from_scene(), placed.scale(),
                      thumbnail->shrinking, thumbnail->texels.data(), texels});
    log_exposures.push_back(log_exposure);
    texels += thumbnail->shrinking.area();
    largest = greater(largest, thumbnail->shrinking.area());
  }
  ViewSet set{views_.data(), static_cast<int>(views_.size())};
  even_out(set, log_exposures);
  curve_ = ToneCurve::up_to(set.white);
  const auto on_sphere = [](Vec2 place) { return Vec2{std::atan(place.x), kPi / 2 + std::atan(place.y)}; };
  const Seams seams = find_seams(set, panorama_from_scene,
                                 bounds ? Extent{on_sphere(bounds->low), on_sphere(bounds->high)}
                                        : extent_of(Projection::kSphere, panorama_from_scene, cameras_of(views)));
  uses_.resize(texels);
  std::vector<Vec3> ceilings(texels);
  in_parallel(views_.size(), 2, [&](int i) {
    find_uses(set, seams, i, views_[i].part_of(uses_.data()), views_[i].part_of(ceilings.data()));
  });

  Texel* device_texels = texels_.reserve(texels);
  for (View& view : views_) {
    const std::span uses = std::span(uses_).subspan(view.first_texel, view.shrinking.area());
    view.shown = std::ranges::any_of(uses, [](std::uint8_t use) { return use != 0; });
    device_->copy(device_texels + view.first_texel, view.texels, uses.size() * sizeof(Texel));
    view.texels = device_texels + view.first_texel;
  }
  set.views = device_views_.upload(views_);
  device_->write(fitted_tables_, LightTables::make(set.response));
  const std::size_t spare = std::size_t{BlendBands::kTeams} * largest;
  const BlendBands::Memory memory{largest, band_rays_.reserve(spare), band_owners_.reserve(spare),
                                  band_overlaps_.reserve(spare * (BlendBands::kBands + 1))};
  device_->launch(BlendBands::kTeams,
                  BlendBands{set, seams.grid, owners_.upload(seams.owners), memory, plain_ceilings_.upload(ceilings),
                             ceilings_.reserve(texels), finishes_.reserve(texels)});
  device_->wait();
  return seams.coverage;
}

PanoramaStrips Stitcher::strips(const PanoramaPlan& plan, Pictures& pictures, Noise noise) {
  constexpr int kStripPixels = 16 << 20;
  constexpr int kAlignment = MergeMatchingTiles::kSide;
  const PixelRange& whole = plan.range;
  const auto side = static_cast<int>(std::sqrt(pictures.tile_pixels() / 2));
  const int rows = lesser(lesser(kStripPixels / whole.width, side) / kAlignment * kAlignment, whole.height);
  const int columns = lesser(pictures.tile_pixels() / rows / kAlignment * kAlignment, whole.width);
  const TileGrid tiles{columns, rows, divide_up(whole.width, columns), divide_up(whole.height, rows)};

  sizes_.clear();
  for (const View& view : views_) {
    // A frame that is much finer than the panorama would alias.
    const float fineness = view.scale / PixelRange::scale(plan.turn_width);
    sizes_.push_back(Shrinking::by(fineness > 1.3F ? fineness : 1, view.camera.width, view.camera.height));
  }
  std::vector<std::vector<TilePatch>> by_view(views_.size());
  in_parallel(views_.size(), 2, [&](int i) {
    by_view[i] = find_patches(plan, tiles, i, views_[i], sizes_[i], views_[i].part_of<const std::uint8_t>(uses_.data()),
                              kOwns | kStandsIn | (noise == Noise::kAverage ? kAverages : 0));
  });
  std::vector<TilePatch> patches;
  for (const std::vector<TilePatch>& own : by_view) patches.insert(patches.end(), own.begin(), own.end());
  // The brighter views stand in first, so that the darker ones replace only what is still clipped.
  std::ranges::sort(patches, {}, [&](const TilePatch& patch) {
    return std::tuple(patch.tile, views_[patch.view].log_gain.y, patch.view);
  });
  pictures.expect(sizes_, patches);

  const std::size_t area = static_cast<std::size_t>(columns) * rows;
  map_x_.reserve(area);
  map_y_.reserve(area);
  tile_.reserve(area);
  device_->clear(sums_.reserve(area), area * sizeof(LightSums));
  device_->clear(clips_.reserve(area), area * sizeof(ClipSums));
  return {rows, [this, &plan, &pictures, tiles, patches = std::move(patches), tile = 0](Rgba* rgba) mutable {
            if (tile == tiles.across * tiles.down) throw std::invalid_argument("the panorama has no further strip");
            for (const int end = tile + tiles.across; tile < end; ++tile) {
              const std::span own(std::ranges::lower_bound(patches, tile, {}, &TilePatch::tile),
                                  std::ranges::upper_bound(patches, tile, {}, &TilePatch::tile));
              draw_tile(plan, tiles.range_of(tile, plan.range), own, pictures, {rgba, plan.range.width, tiles.height});
            }
            device_->wait();
          }};
}

void Stitcher::draw_tile(const PanoramaPlan& plan, const PixelRange& tile, std::span<const TilePatch> patches,
                         Pictures& pictures, const ColourImage& strip) {
  const Image<LightSums> sums{sums_.data(), tile.width, tile.height};
  const Image<ClipSums> clips{clips_.data(), tile.width, tile.height};
  for (const Use use : {kOwns, kStandsIn, kAverages}) {
    for (const TilePatch& patch : patches) {
      if ((patch.uses & use) == 0) continue;
      const View& view = views_[patch.view];
      const PlannedView& planned = plan.views[patch.view];
      WarpGrid grid = patch.part.grid(plan.projection, plan.turn_width);
      grid.surface.translation = planned.translation;
      const WarpMaps maps{map_x_.data(), map_y_.data()};
      const PictureWindow window = pictures.window(patch);
      enqueue_warp_maps(*device_, {grid, planned.camera_from_panorama}, view.camera, maps);
      const WarpedView warped{grid,
                              maps,
                              window.pixels,
                              window.top_left,
                              sizes_[patch.view],
                              view.shrinking,
                              view.part_of<const Finish>(finishes_.data()),
                              view.part_of<const Vec3>(ceilings_.data()),
                              fitted_tables_,
                              sums,
                              clips,
                              patch.part.left - tile.left,
                              patch.part.top - tile.top};
      const int teams = SamplingTiles::count(grid);
      if (use == kOwns) device_->launch(teams, AddOwnPart{warped});
      if (use == kStandsIn) device_->launch(teams, ReplaceClipped{warped});
      if (use == kAverages) {
        const float magnification = greater(PixelRange::scale(plan.turn_width) / view.scale, 1.0F);
        device_->launch(teams, MergeMatchingTiles{warped, magnification});
      }
    }
  }
  const ColourImage colours{tile_.data(), tile.width, tile.height};
  device_->launch(teams_for_rows(tile.height), ResolveSums{sums, clips, curve_, fitted_tables_, colours});
  device_->copy_rows(&strip(tile.left - plan.range.left, 0), strip.width * sizeof(Rgba), colours.pixels,
                     tile.width * sizeof(Rgba), tile.width * sizeof(Rgba), tile.height);
}

}  // namespace orrery
