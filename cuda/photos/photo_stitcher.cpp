#include "photos/photo_stitcher.hpp"

#include <algorithm>
#include <numeric>

#include "exec/parallel.hpp"
#include "library/arguments.hpp"
#include "photos/groups.hpp"
#include "photos/likely_pairs.hpp"
#include "photos/photo_pictures.hpp"

namespace orrery {
namespace {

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

PhotoStitcher::PhotoStitcher(MakeDevice make_device, PhotoSetOptions options, std::vector<Photo> photos)
    : options_(std::move(options)), stitcher_(make_device) {
  add(std::move(photos));
}

void PhotoStitcher::report(std::size_t done, std::size_t total) const {
  if (options_.on_progress) options_.on_progress(static_cast<float>(done) / static_cast<float>(total));
}

void PhotoStitcher::add(std::vector<Photo> photos) {
  std::vector<const Photo*> waiting;
  waiting.reserve(photos.size());
  for (const Photo& photo : photos) waiting.push_back(&photo);
  std::vector<StudiedPhoto> studied;
  while (studied.size() < photos.size()) {
    report(studied.size(), photos.size());
    const std::span next = std::span(waiting).subspan(studied.size());
    std::vector<std::vector<Rgba>> pictures(decodable_at_once(next));
    in_parallel(pictures.size(), 2, [&](int i) { pictures[i] = read_small(*next[i]); });
    for (const std::vector<Rgba>& pixels : pictures)
      studied.push_back(study_.study(std::move(photos[studied.size()]), pixels));
  }
  std::ranges::move(studied, std::back_inserter(photos_));
}

std::vector<PhotoGroup> PhotoStitcher::solve(std::span<const int> left_out) {
  constexpr int kLinkRounds = 3;
  constexpr int kSteps = kLinkRounds + 4;
  std::vector<int> chosen(photos_.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::erase_if(chosen, [&](int photo) { return std::ranges::count(left_out, photo) > 0; });
  int step = 0;
  report(step++, kSteps);
  LikelyPairs likely(photos_, chosen);
  report(step++, kSteps);
  PhotoPairs pairs = matcher_.match(likely.first());
  for (int round = 0; round < kLinkRounds; ++round) {
    report(step++, kSteps);
    std::ranges::copy(matcher_.match(likely.missing_links(pairs, round == 0)), std::back_inserter(pairs));
  }
  report(step++, kSteps);
  Arranger arranger(stitcher_.device(), photos_, options_);
  std::vector<PhotoGroup> groups;
  for (Arrangement& group : arranger.arrange(chosen, pairs)) {
    report(step, kSteps);
    arranger.finish(group, matcher_.match(likely.overlapping(group.tree.photos, arranger.cameras(), group.pairs)));
    groups.push_back(describe_group(group, arranger.cameras(), options_.motion));
  }
  std::ranges::sort(groups, {}, [](const PhotoGroup& group) {
    return std::pair(-std::ssize(group.photos), group.photos.front().photo);
  });
  return groups;
}

void PhotoStitcher::stitch(const PhotoGroup& group, const PanoramaOptions& options, const WritePanorama& write) {
  const GroupLayout layout = lay_out_group(group, options_.motion);
  std::vector<StitchView> views;
  std::vector<const Photo*> photos;
  for (std::size_t i = 0; i < group.photos.size(); ++i) {
    const StudiedPhoto& own = photos_[group.photos[i].photo];
    views.push_back({layout.cameras[i], &own.thumbnail, own.photo.log_exposure});
    photos.push_back(&own.photo);
  }
  PanoramaOptions wanted = options;
  if (is_flat()) wanted.projection = Projection::kPlane;
  const PanoramaPlan plan = plan_panorama(wanted, layout.panorama_from_scene, layout.cameras, layout.bounds);
  stitcher_.prepare(views, layout.panorama_from_scene, layout.bounds);
  PhotoPictures pictures(stitcher_.device(), std::move(photos), options_.memory_for_pixels);
  write(plan.describe(), stitcher_.strips(plan, pictures, Noise::kKeep));
}

}  // namespace orrery
