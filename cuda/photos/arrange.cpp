#include "photos/arrange.hpp"

#include <algorithm>

#include "camera/focal_scale.hpp"

namespace orrery {
namespace {

// Of a pair's misfit.
constexpr float kNearlyFits = 0.04F;
constexpr float kFits = 0.02F;
constexpr float kNoise = 1e-4F;

/// Moves to the end of `to` the pairs that are `wanted`. Returns whether there were any.
bool move_pairs(PhotoPairs& from, PhotoPairs& to, const std::function<bool(const PhotoPair*)>& wanted) {
  const auto moved = std::stable_partition(from.begin(), from.end(), std::not_fn(wanted));
  to.insert(to.end(), moved, from.end());
  const bool any = moved != from.end();
  from.erase(moved, from.end());
  return any;
}

/// The angle between where the two photos put a match.
float gap_of(const PhotoPair& pair, const Cameras& cameras) {
  const PixelMatch& match = pair.matches[pair.matches.size() / 2];
  const auto ray = [&](int photo, Vec2 pixel) {
    return normalized(cameras[photo].pose.rotation * to_ray(cameras[photo].camera.from_pixel(pixel)));
  };
  return norm(ray(pair.first, match.first) - ray(pair.second, match.second));
}

/// As by `with_focal_scale`.
Cameras refocused(const PhotoTree& tree, Cameras cameras, float ratio) {
  for (const int photo : tree.photos) cameras[photo].camera = with_focal_scale(cameras[photo].camera, ratio);
  return cameras;
}

/// Around a full turn, an error of the focal length adds up to a gap. Returns the cameras at the focal length that
/// leaves this pair the least.
Cameras refocused_to_close(const PhotoTree& tree, const PhotoPair& pair, const Cameras& cameras) {
  Cameras best = cameras;
  float least = gap_of(pair, best);
  for (int i = -20; i <= 20; ++i) {
    Cameras own = refocused(tree, cameras, std::exp(0.025F * static_cast<float>(i)));
    chain_rotations(tree, own);
    if (const float gap = gap_of(pair, own); gap < least) std::tie(least, best) = std::tuple(gap, std::move(own));
  }
  return best;
}

}  // namespace

Arranger::Arranger(Device& device, const std::vector<StudiedPhoto>& photos, const PhotoSetOptions& options)
    : adjuster_(device), photos_(photos), options_(options), cameras_(photos.size()) {}

void Arranger::adjust(const Arrangement& group, const PhotoAdjustment& options, Cameras& cameras) {
  adjust_photos(adjuster_, group.tree.photos, group.pairs, photos_, options, cameras);
}

PhotoAdjustment Arranger::loosely(const Arrangement& group) const {
  constexpr float kLeastDeviation = 0.05F;
  const float deviation = photos_[group.tree.photos[0]].focal_deviation;
  const bool turns = options_.motion == CameraMotion::kTurning;
  // Tags that the photos plainly contradict, as a crop does, are not believed.
  const bool contradicted =
      std::abs(std::log(prior_over_focal(group.tree.photos, photos_, cameras_))) > 2 * kLeastDeviation;
  return {
      .motion = options_.motion,
      .focal_deviation = !turns ? deviation : (contradicted ? kGuessDeviation : greater(deviation, kLeastDeviation)),
      .zooms = turns,  // Over a plane, a zoom is a step towards it.
      .radial = deviation > 0 || options_.camera.value_or(CameraPrior{}).estimate_distortion};
}

std::vector<Arrangement> Arranger::arrange(std::vector<int> photos, PhotoPairs pairs) {
  // Each tree starts from a photo whose focal length is known best.
  std::ranges::stable_sort(photos, {}, [&](int photo) { return photos_[photo].focal_deviation; });
  std::vector<PhotoTree> trees = span_photos(photos, pairs);
  std::vector<Arrangement> groups;
  while (!trees.empty()) {
    Arrangement group{std::move(trees.back()), {}};
    trees.pop_back();
    const PhotoTree& tree = group.tree;
    for (const int photo : tree.photos) cameras_[photo] = {photos_[photo].camera, {Mat3::identity(), {}}};
    PhotoPairs waiting;
    move_pairs(pairs, waiting, [&](const PhotoPair* pair) { return std::ranges::count(tree.photos, pair->first) > 0; });
    move_pairs(waiting, group.pairs, [&](const PhotoPair* pair) { return std::ranges::count(tree.pairs, pair) > 0; });
    if (!tree.pairs.empty()) {
      if (options_.motion == CameraMotion::kTurning) {
        chain_focal_lengths(tree, photos_, cameras_);
        chain_rotations(tree, cameras_);
      } else {
        chain_over_plane(tree, cameras_);
      }
      move_pairs(waiting, group.pairs, [&](const PhotoPair* pair) { return misfit_of(*pair, cameras_) < kNearlyFits; });
      PhotoAdjustment first = loosely(group);
      first.radial = false;
      adjust(group, first, cameras_);
      adjust(group, loosely(group), cameras_);
      admit(group, waiting);
    }
    const auto misfit = [&](const PhotoPair* pair) { return misfit_of(*pair, cameras_); };
    const float worst = tree.pairs.empty() ? 0 : misfit(std::ranges::max(tree.pairs, {}, misfit));
    std::erase_if(group.pairs, [&](const PhotoPair* pair) { return misfit(pair) > greater(kFits, 0.5F * worst); });
    if (worst <= kFits) {
      groups.push_back(std::move(group));
      continue;
    }
    waiting.insert(waiting.end(), group.pairs.begin(), group.pairs.end());
    pairs.insert(pairs.end(), waiting.begin(), waiting.end());
    std::vector<int> own = photos;
    std::erase_if(own, [&](int photo) { return std::ranges::count(tree.photos, photo) == 0; });
    for (PhotoTree& part : span_photos(own, waiting)) trees.push_back(std::move(part));
  }
  return groups;
}

void Arranger::admit(Arrangement& group, PhotoPairs& waiting) {
  constexpr int kMostRefusals = 5;
  std::ranges::stable_sort(waiting, {}, &PhotoPair::strength);
  for (int refusals = 0; !waiting.empty() && refusals < kMostRefusals;) {
    if (move_pairs(waiting, group.pairs, [&](const PhotoPair* pair) { return misfit_of(*pair, cameras_) < kFits; })) {
      adjust(group, loosely(group), cameras_);
    } else {
      refusals += close_loop(group, *waiting.back()) ? 0 : 1;
      waiting.pop_back();
    }
  }
}

/// A pair of lookalikes would strain all the others.
bool Arranger::close_loop(Arrangement& group, const PhotoPair& pair) {
  constexpr float kMostGap = 0.35F;
  constexpr float kMostStrain = 1.6F;
  Cameras cameras = cameras_;
  PhotoAdjustment options = loosely(group);
  if (options_.motion == CameraMotion::kTurning) {
    if (gap_of(pair, cameras) > 0.5F * kMostGap) cameras = refocused_to_close(group.tree, pair, cameras);
    if (gap_of(pair, cameras) > kMostGap) return false;
    options.focal_deviation = kGuessDeviation;
  }
  Arrangement closed = group;
  closed.pairs.push_back(&pair);
  options.pull = &pair;
  adjust(closed, options, cameras);
  options.pull = nullptr;
  adjust(closed, options, cameras);
  if (misfit_of(pair, cameras) > kFits ||
      misfit_of(group.pairs, cameras) > kMostStrain * misfit_of(group.pairs, cameras_) + kNoise)
    return false;
  group = std::move(closed);
  cameras_ = std::move(cameras);
  return true;
}

void Arranger::tie_zooms(const Arrangement& group, PhotoAdjustment& options) {
  constexpr float kLeastZoom = 0.012F;
  constexpr float kMostStrain = 1.3F;
  std::vector<int> order = group.tree.photos;
  const auto log_focal = [&](int photo) { return std::log(cameras_[photo].camera.fx); };
  std::ranges::stable_sort(order, {}, log_focal);
  Cameras tied = cameras_;
  for (std::size_t begin = 0, end = 1; begin < order.size(); begin = end++) {
    while (end < order.size() && log_focal(order[end]) - log_focal(order[end - 1]) < kLeastZoom) ++end;
    const Camera& middle = cameras_[order[(begin + end) / 2]].camera;
    for (std::size_t i = begin; i < end; ++i) {
      Camera& own = tied[order[i]].camera;
      std::tie(own.fx, own.fy, own.skew) = std::tie(middle.fx, middle.fy, middle.skew);
    }
  }
  options.zooms = false;
  adjust(group, options, tied);
  options.zooms = misfit_of(group.pairs, tied) > kMostStrain * misfit_of(group.pairs, cameras_);
  if (!options.zooms) cameras_ = std::move(tied);
}

bool Arranger::tells_focal(const Arrangement& group, PhotoAdjustment options) {
  constexpr float kLonger = 1.1F;
  constexpr float kPlainlyWorse = 1.1F;
  options.focal_deviation = 0;
  options.most_matches = PhotoAdjustment{}.most_matches;
  Cameras same = cameras_;
  Cameras longer = refocused(group.tree, cameras_, 1 / kLonger);
  if (options_.motion == CameraMotion::kTurning) chain_rotations(group.tree, longer);
  adjust(group, options, same);
  adjust(group, options, longer);
  return misfit_of(group.pairs, longer) > kPlainlyWorse * misfit_of(group.pairs, same) + kNoise / 2;
}

void Arranger::finish(Arrangement& group, PhotoPairs further) {
  constexpr std::size_t kMatches = 24'000;
  constexpr float kLensGain = 0.95F;
  group.focal_known = !photos_[group.tree.photos[0]].focal_is_guess();
  if (group.pairs.empty()) return;
  admit(group, further);
  PhotoAdjustment options = loosely(group);
  options.most_matches = clamp<std::size_t>(kMatches / group.pairs.size(), 40, 200);
  adjust(group, options, cameras_);
  if (options.zooms) tie_zooms(group, options);
  if (photos_[group.tree.photos[0]].focal_deviation == 0) {
    group.given_over_found = prior_over_focal(group.tree.photos, photos_, cameras_);
    cameras_ = refocused(group.tree, cameras_, 1 / group.given_over_found);
    options.focal_deviation = 0;
    options.zooms = false;
  }
  adjust(group, options, cameras_);
  group.focal_known = group.focal_known || tells_focal(group, options);
  if (!options.radial) return;
  Cameras plain = cameras_;
  for (const int photo : group.tree.photos) plain[photo].camera.lens = {};
  options.radial = false;
  adjust(group, options, plain);
  if (misfit_of(group.pairs, cameras_) > kLensGain * misfit_of(group.pairs, plain)) cameras_ = std::move(plain);
}

}  // namespace orrery
