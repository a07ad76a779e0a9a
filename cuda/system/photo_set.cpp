#include "orrery/photo_set.hpp"

#include <algorithm>
#include <numeric>

#include "exec/parallel.hpp"
#include "library/arguments.hpp"
#include "photos/groups.hpp"
#include "photos/likely_pairs.hpp"
#include "photos/photo_matcher.hpp"
#include "photos/photo_pictures.hpp"
#include "system/choose_device.hpp"

namespace orrery {
namespace {

PhotoSetOptions checked(PhotoSetOptions options) {
  const Arguments arguments("PhotoSet");
  arguments.require(options.motion == CameraMotion::kTurning || options.motion == CameraMotion::kFlat,
                    "the motion is unknown");
  arguments.require(options.backend >= BackendKind::kAuto && options.backend <= BackendKind::kCpu,
                    "the back end is unknown");
  arguments.require(options.mask.empty() || (options.mask_width > 0 && options.mask.size() % options.mask_width == 0),
                    "the mask is no whole number of rows of mask_width");
  if (options.camera) {
    arguments.camera(options.camera->calibration);
    arguments.require(options.camera->focal_deviation >= 0 && options.camera->focal_deviation < 10,
                      "the focal_deviation must be from 0 to 10");
  }
  return options;
}

std::vector<Rgba> read_small(const Photo& photo) {
  const Shrinking size = PhotoStudy::small_size(photo);
  std::vector<Rgba> pixels(size.area());
  const ColourImage image{pixels.data(), size.width, size.height};
  photo.read(size.width, size.height, [&](const PixelRect& part, const Rgba* rgba) {
    Arguments("Photo::read")
        .require(part.left >= 0 && part.top >= 0 && part.width <= size.width - part.left &&
                     part.height <= size.height - part.top,
                 "a part lies outside the picture");
    for (std::ptrdiff_t y = 0; y < part.height; ++y)
      std::copy_n(rgba + y * part.width, part.width, &image(part.left, part.top + static_cast<int>(y)));
  });
  return pixels;
}

}  // namespace

struct PhotoSet::State {
  explicit State(PhotoSetOptions chosen) : options(checked(std::move(chosen))) {}

  void report(std::size_t done, std::size_t total) const {
    if (options.on_progress) options.on_progress(static_cast<float>(done) / static_cast<float>(total));
  }

  PhotoSetOptions options;
  Stitcher stitcher{choose_device(options.backend)};
  PhotoStudy study{stitcher, options};
  std::vector<StudiedPhoto> photos;
  PhotoMatcher matcher{stitcher.device(), photos, options.seed};
};

PhotoSet::PhotoSet(PhotoSetOptions options) : state_(std::make_unique<State>(std::move(options))) {}
PhotoSet::PhotoSet(PhotoSet&& other) noexcept = default;
PhotoSet& PhotoSet::operator=(PhotoSet&& other) noexcept = default;
PhotoSet::~PhotoSet() = default;

int PhotoSet::size() const { return static_cast<int>(state_->photos.size()); }

void PhotoSet::add(std::vector<Photo> photos) {
  const Arguments arguments("PhotoSet::add");
  arguments.require(size() + photos.size() <= kMaxPhotos, "a set holds at most 1000 photos");
  std::vector<const Photo*> waiting;
  for (const Photo& photo : photos) {
    arguments.require(lesser(photo.width, photo.height) >= kMinImageSide &&
                          std::int64_t{photo.width} * photo.height <= kMaxPhotoPixels,
                      "a photo must have 64 pixels on each side, and at most 210 million");
    arguments.require(photo.read != nullptr, "a photo's read is empty");
    arguments.require(std::isfinite(photo.log_exposure.value_or(0)), "a photo's log_exposure is not finite");
    waiting.push_back(&photo);
  }
  std::vector<StudiedPhoto> studied;
  while (studied.size() < photos.size()) {
    state_->report(studied.size(), photos.size());
    const std::span next = std::span(waiting).subspan(studied.size());
    std::vector<std::vector<Rgba>> pictures(decodable_at_once(next));
    in_parallel(pictures.size(), 2, [&](int i) { pictures[i] = read_small(*next[i]); });
    for (const std::vector<Rgba>& pixels : pictures)
      studied.push_back(state_->study.study(std::move(photos[studied.size()]), pixels));
  }
  std::ranges::move(studied, std::back_inserter(state_->photos));
}

std::vector<PhotoGroup> PhotoSet::solve(std::span<const int> left_out) {
  constexpr int kLinkRounds = 3;
  constexpr int kSteps = kLinkRounds + 4;
  State& s = *state_;
  Arguments("PhotoSet::solve")
      .require(std::ranges::all_of(left_out, [&](int photo) { return photo >= 0 && photo < size(); }),
               "a photo that is left out is not in the set");
  std::vector<int> chosen(size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::erase_if(chosen, [&](int photo) { return std::ranges::count(left_out, photo) > 0; });
  int step = 0;
  s.report(step++, kSteps);
  LikelyPairs likely(s.photos, chosen);
  s.report(step++, kSteps);
  PhotoPairs pairs = s.matcher.match(likely.first());
  for (int round = 0; round < kLinkRounds; ++round) {
    s.report(step++, kSteps);
    std::ranges::copy(s.matcher.match(likely.missing_links(pairs, round == 0)), std::back_inserter(pairs));
  }
  s.report(step++, kSteps);
  Arranger arranger(s.stitcher.device(), s.photos, s.options);
  std::vector<PhotoGroup> groups;
  for (Arrangement& group : arranger.arrange(chosen, pairs)) {
    s.report(step, kSteps);
    arranger.finish(group, s.matcher.match(likely.overlapping(group.tree.photos, arranger.cameras(), group.pairs)));
    groups.push_back(describe_group(group, arranger.cameras(), s.options.motion));
  }
  std::ranges::sort(groups, {}, [](const PhotoGroup& group) {
    return std::pair(-std::ssize(group.photos), group.photos.front().photo);
  });
  return groups;
}

void PhotoSet::stitch(const PhotoGroup& group, const PanoramaOptions& options, const WritePanorama& write) {
  State& s = *state_;
  const Arguments arguments("PhotoSet::stitch");
  const bool flat = s.options.motion == CameraMotion::kFlat;
  check_panorama("PhotoSet::stitch", options, flat);
  arguments.require(write != nullptr, "write is empty");
  arguments.require(!group.photos.empty() && group.photos.size() <= kMaxPhotos, "the group has no photos, or too many");
  for (const PlacedPhoto& placed : group.photos) {
    arguments.require(placed.photo >= 0 && placed.photo < size() &&
                          arguments.camera(placed.camera).width == s.photos[placed.photo].photo.width &&
                          placed.camera.height == s.photos[placed.photo].photo.height,
                      "the group is not of this set");
  }
  const GroupLayout layout = lay_out_group(group, s.options.motion);
  std::vector<StitchView> views;
  std::vector<const Photo*> photos;
  for (std::size_t i = 0; i < group.photos.size(); ++i) {
    const StudiedPhoto& own = s.photos[group.photos[i].photo];
    views.push_back({layout.cameras[i], &own.thumbnail, own.photo.log_exposure});
    photos.push_back(&own.photo);
  }
  PanoramaOptions wanted = options;
  if (flat) wanted.projection = Projection::kPlane;
  const PanoramaPlan plan = plan_panorama(wanted, layout.panorama_from_scene, layout.cameras, layout.bounds);
  s.stitcher.prepare(views, layout.panorama_from_scene);
  PhotoPictures pictures(s.stitcher.device(), std::move(photos), s.options.memory_for_pixels);
  write(plan.describe(), s.stitcher.strips(plan, pictures, Noise::kKeep));
}

}  // namespace orrery
