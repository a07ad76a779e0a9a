#include "photos/study.hpp"

#include "camera/calibrations.hpp"
#include "exec/thread_pool.hpp"
#include "features/colour.hpp"
#include "math/samples.hpp"
#include "photos/resample_grey.hpp"

namespace orrery {
namespace {

constexpr float kMostSmallPixels = 2.4e6F;
/// Features are found at about this size at most. A small photo is enlarged, which gives it more of them.
constexpr float kMostGreyPixels = 1.1e6F;
constexpr float kLeastGreyPixels = 0.2e6F;
constexpr float kMostEnlargement = 2;

CameraPrior prior_for(const Photo& photo, const PhotoSetOptions& options) {
  constexpr float kTagDeviation = 0.05F;  // Tags are rounded, and know nothing of the focus or of a slight crop.
  const std::optional<CameraPrior>& given = options.camera;
  if (given && given->calibration.width == photo.width && given->calibration.height == photo.height) return *given;
  Calibration camera = CameraPrior::unknown(photo.width, photo.height).calibration;
  const bool tagged = photo.focal_px > 0.05F * camera.fx && photo.focal_px < 100 * camera.fx;
  if (tagged) camera.fx = camera.fy = photo.focal_px;
  return {camera, tagged ? kTagDeviation : kGuessDeviation};
}

/// So that a dark photo has corners too.
float lift_for(const Thumbnail& thumbnail) {
  std::vector<float> logs;
  logs.reserve(thumbnail.texels.size());
  for (const Texel& texel : thumbnail.texels) logs.push_back(texel.log_light.y);
  return clamp(0.4F / std::exp(median(logs) / kGamma), 1.0F, 4.0F);
}

}  // namespace

std::size_t decodable_at_once(std::span<const Photo* const> photos) {
  constexpr std::int64_t kMostPixels = 250'000'000;
  const std::size_t most = lesser(photos.size(), static_cast<std::size_t>(usable_cores()));
  std::size_t count = 0;
  for (std::int64_t pixels = 0; count < most; ++count) {
    pixels += std::int64_t{photos[count]->width} * photos[count]->height;
    if (pixels > kMostPixels) break;
  }
  return count;
}

PhotoStudy::Detector::Detector(Device& device, const Shrinking& size, int limit, const std::vector<std::uint8_t>& mask)
    : arena(device),
      pyramid(Pyramid::allocate(arena, size.width, size.height, 2 * kTileSide)),
      extractor(arena, pyramid, limit, {{mask.empty() ? nullptr : arena.upload(mask), size.width, size.height}}) {}

Shrinking PhotoStudy::small_size(const Photo& photo) {
  const Vec2 size = to_vec2(photo.width, photo.height);
  float factor = 1;
  while (size.x * size.y > kMostSmallPixels * square(factor)) factor *= 2;
  return Shrinking::by(factor, photo.width, photo.height);
}

StudiedPhoto PhotoStudy::study(Photo photo, const std::vector<Rgba>& pixels) {
  const Shrinking size = small_size(photo);
  const ColourImage picture{picture_.upload(pixels), size.width, size.height};
  const GreyImage grey{grey_.reserve(picture.size()), size.width, size.height};
  enqueue_colour(stitcher_.device(), {size.width, size.height}, reinterpret_cast<const std::uint8_t*>(picture.pixels),
                 picture, grey);
  const CameraPrior prior = prior_for(photo, options_);
  Thumbnail thumbnail = stitcher_.thumbnail_of(picture, photo.width, photo.height);
  StudiedPhoto studied{
      std::move(photo), to_camera(prior.calibration), prior.focal_deviation, std::move(thumbnail), {}, {}};
  add_features(grey, 0, studied);
  studied.queries = static_cast<int>(studied.features.size());
  add_features(grey, 1, studied);
  return studied;
}

std::vector<std::uint8_t> PhotoStudy::mask_for(const Shrinking& size) const {
  constexpr float kShapeSlack = 0.02F;
  if (options_.mask.empty()) return {};
  const Image<const std::uint8_t> whole{options_.mask.data(), options_.mask_width,
                                        static_cast<int>(options_.mask.size()) / options_.mask_width};
  const Shrinking from_mask = Shrinking::to(size.width, size.height, whole.width, whole.height);
  if (std::abs(from_mask.factor.x / from_mask.factor.y - 1) > kShapeSlack) return {};
  std::vector<std::uint8_t> mask(size.area());
  for (int i = 0; i < size.area(); ++i) {
    const Vec2 place = from_mask.to_frame(to_vec2(i % size.width, i / size.width));
    mask[i] = whole.clamped(round_to_int(place.x), round_to_int(place.y));
  }
  return mask;
}

void PhotoStudy::add_features(const GreyImage& picture, int pyramid, StudiedPhoto& studied) {
  const auto area = static_cast<float>(picture.size());
  const float enlargement = lesser(std::sqrt(clamp(area, kLeastGreyPixels, kMostGreyPixels) / area), kMostEnlargement);
  const auto side = [&](int own) {
    return greater(round_to_int(enlargement * (pyramid == 0 ? 1 : 0.7071F) * static_cast<float>(own)), 2);
  };
  const Shrinking size = Shrinking::to(side(picture.width), side(picture.height), picture.width, picture.height);
  Device& device = stitcher_.device();
  std::unique_ptr<Detector>& detector = detectors_.at(pyramid);
  if (!detector || detector->pyramid.levels[0].width != size.width || detector->pyramid.levels[0].height != size.height)
    detector = std::make_unique<Detector>(device, size, kMaxFeatures >> pyramid, mask_for(size));
  device.launch(teams_for_rows(size.height),
                ResampleGrey{picture, size, lift_for(studied.thumbnail), detector->pyramid.levels[0]});
  enqueue_pyramid(device, detector->pyramid);
  detector->extractor.enqueue(device);
  const std::vector<FeatureSet> found = device.read(detector->extractor.features(), 1);
  const Shrinking to_grey = Shrinking::to(size.width, size.height, studied.photo.width, studied.photo.height);
  for (int i = 0; i < found[0].count; ++i) {
    const Feature& feature = found[0].features[i];
    studied.features.push_back({to_grey.to_frame(feature.pixel), to_grey.factor.x * feature.scale});
    studied.descriptors.push_back(found[0].descriptors[i]);
  }
}

}  // namespace orrery
