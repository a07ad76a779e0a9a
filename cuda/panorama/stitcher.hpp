// Makes one picture of several views: evens out their light, finds the seams, and blends across them.
#pragma once

#include <memory>

#include "exec/growing_array.hpp"
#include "panorama/blend.hpp"
#include "panorama/pictures.hpp"

namespace orrery {

struct Thumbnail {
  Shrinking shrinking;  ///< From the frame at its full size.
  std::vector<Texel> texels;
};

struct StitchView {
  PlacedCamera placed;
  const Thumbnail* thumbnail;
  std::optional<float> log_exposure;  ///< As a Photo's.
};

std::vector<PlacedCamera> cameras_of(const std::vector<StitchView>& views);

/// Averaging the views that match takes several times as long as the rest of a drawing.
enum class Noise { kKeep, kAverage };

/// It has a device of its own, so that it can work beside the frame. Its memory does not grow with the panorama.
class Stitcher {
 public:
  static constexpr int kMaxTilePixels = 2 << 20;

  explicit Stitcher(MakeDevice make_device) : device_(make_device()) {}

  Device& device() { return *device_; }
  const LightTables* tables() const { return tables_; }

  /// `picture` is on the device, and shows the whole of a frame of that size.
  Thumbnail thumbnail_of(const ColourImage& picture, int frame_width, int frame_height);

  /// `views` is not empty. A mosaic has `bounds` on its plane.
  Coverage prepare(const std::vector<StitchView>& views, const Mat3& panorama_from_scene,
                   const std::optional<Extent>& bounds = {});
  /// The plan and the pictures are of the same views, and must stay while strips are drawn. Those may be in the memory
  /// of the host or of the device.
  PanoramaStrips strips(const PanoramaPlan& plan, Pictures& pictures, Noise noise);

 private:
  /// `strip` has the plan's width.
  void draw_tile(const PanoramaPlan& plan, const PixelRange& tile, std::span<const TilePatch> patches,
                 Pictures& pictures, const ColourImage& strip);

  std::vector<View> views_;
  std::vector<Shrinking> sizes_;  ///< Of the pictures in this drawing.
  std::vector<std::uint8_t> uses_;
  ToneCurve curve_{};

  std::unique_ptr<Device> device_;
  Arena arena_{*device_};
  const LightTables* tables_ = arena_.upload(std::vector{LightTables::make()});
  LightTables* fitted_tables_ = arena_.make<LightTables>();  ///< With the views' response.
  GrowingArray<View> device_views_{*device_};
  GrowingArray<Texel> texels_{*device_};
  GrowingArray<Finish> finishes_{*device_};
  GrowingArray<Vec3> plain_ceilings_{*device_}, ceilings_{*device_}, band_rays_{*device_};
  GrowingArray<Owner> owners_{*device_}, band_owners_{*device_};
  GrowingArray<Overlap> band_overlaps_{*device_};
  GrowingArray<float> map_x_{*device_}, map_y_{*device_};
  GrowingArray<LightSums> sums_{*device_};
  GrowingArray<ClipSums> clips_{*device_};
  GrowingArray<Rgba> tile_{*device_};
};

}  // namespace orrery
