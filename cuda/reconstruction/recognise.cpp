#include "reconstruction/recognise.hpp"

#include <algorithm>
#include <numeric>

#include "bundle/resect.hpp"
#include "exec/parallel.hpp"
#include "features/descriptor_index.hpp"
#include "features/matching.hpp"
#include "math/random.hpp"
#include "math/samples.hpp"

namespace orrery {
namespace {

constexpr int kKnownNeighbours = 4;  // Views on either side of the known one, whose points count too.
/// Of the diagonal. From a new side, a point shows the error of its depth, and its corner is found in another place.
constexpr float kLinkTolerance = 0.009F;

/// For each point of these views, the one that it links to, or -1. A part of the same track has the same descriptor.
std::vector<int> link_points(const Reconstruction& map, const std::vector<int>& views, const MayLink& may_link) {
  constexpr int kMaxDistance = 64;
  std::vector<Descriptor> descriptors;
  descriptors.reserve(map.points.size());
  for (const ScenePoint& point : map.points) descriptors.push_back(point.look.descriptor);
  const DescriptorIndex index(std::move(descriptors), 12);
  const std::vector<int> asking = map.points_of(views, false);
  std::vector<int> known(map.points.size(), -1);
  in_parallel(asking.size(), kWorthwhilePoints, [&](int k) {
    const int i = asking[k];
    int least = kMaxDistance + 1;
    int rival = least;
    index.search(map.points[i].look.descriptor, kMaxDistance, [&](int other, int distance) {
      if (distance >= rival || other == known[i] || !may_link(map.points[other], map.points[i])) return;
      if (known[i] < 0 || map.points[other].look.track != map.points[known[i]].look.track)
        rival = std::max(least, distance);
      if (distance < least) known[i] = other;
      least = std::min(least, distance);
    });
    if (static_cast<float>(least) > kMaxMatchRatio * static_cast<float>(rival)) known[i] = -1;
  });
  return known;
}

float inverse_distance(const ScenePoint& point, Vec3 centre) {
  return point.place.inverse_depth / norm(point.place.seen_from(centre));
}

/// The pose of a view among the known points of its links.
class LinkFit {
 public:
  LinkFit(const Reconstruction& map, int view, const std::vector<Link>& links) : map_(map) {
    for (const Link& link : links)
      matches_.push_back({map.points[link.known].place, map.observe(linked_sighting(map, link, view))});
  }

  std::vector<int> inliers_of(const BundleView& pose) const {
    std::vector<int> inliers;
    for (int k = 0; k < std::ssize(matches_); ++k) {
      const Vec2 miss = Reprojection(map_.lens, pose, matches_[k].point, matches_[k].seen).miss();
      if (norm(miss) < kLinkTolerance * diagonal(map_.lens.camera)) inliers.push_back(k);
    }
    return inliers;
  }

  template <class Indices>
  BundleView fit(const BundleView& start, const Indices& chosen) const {
    std::vector<Correspondence> own;
    own.reserve(chosen.size());
    for (const int k : chosen) own.push_back(matches_[k]);
    return resect(map_.lens, resect(map_.lens, start, own, {.positions = false}, 2), own, {map_.model.travels}, 6);
  }

 private:
  const Reconstruction& map_;
  std::vector<Correspondence> matches_;
};

/// Each point of the view, with the known one that looks most like it, of those that this pose puts near it. Few
/// lookalikes are that near, so this finds several times as many as the search of the whole map.
std::vector<Link> link_by_projection(const Reconstruction& map, const Revisit& revisit, const BundleView& pose) {
  constexpr int kTooFar = 71;  // Bits.
  const float reach = 2.5F * kLinkTolerance * diagonal(map.lens.camera);
  const std::vector<int>& own = map.views[revisit.view].points;
  std::vector<Vec2> pixels;
  pixels.reserve(own.size());
  for (const int i : own) pixels.push_back(map.points[i].seen_in(revisit.view)->pixel);
  std::vector<std::pair<int, int>> nearest(own.size(), {kTooFar, -1});  // A distance, and a known point.
  const BundleObservation at_origin{};
  for (const int i : map.points_of(revisit.known_views(map), false)) {
    const ScenePoint& known = map.points[i];
    if (!known.placed || known.seen_in(revisit.view) != nullptr) continue;
    const Vec2 pixel = Vec2{} - Reprojection(map.lens, pose, known.place, at_origin).miss();
    std::pair<int, std::size_t> best{kTooFar, 0};
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (squared_norm(pixels[k] - pixel) < square(reach))
        best = std::min(best, {hamming_distance(known.look.descriptor, map.points[own[k]].look.descriptor), k});
    }
    nearest[best.second] = std::min(nearest[best.second], {best.first, i});
  }
  std::vector<Link> links;
  for (std::size_t k = 0; k < own.size(); ++k) {
    if (nearest[k].second >= 0) links.push_back({nearest[k].second, own[k]});
  }
  return links;
}

}  // namespace

std::vector<Revisit> find_revisits(const Reconstruction& map, const MayLink& may_link,
                                   const RecognitionOptions& needed) {
  constexpr std::size_t kMostViews = 500;  // Only a few of them will be tied.
  const std::vector<int> views = thinned(map.registered_views(), kMostViews);
  const std::vector<int> known = link_points(map, views, may_link);
  std::vector<Revisit> revisits;
  std::vector<int> votes(map.views.size());
  for (const int view : views) {
    std::ranges::fill(votes, 0);
    for (const int i : map.views[view].points) {
      if (known[i] < 0) continue;
      for (const Sighting& sighting : map.points[known[i]].sightings) ++votes[sighting.view];
    }
    Revisit revisit{view, static_cast<int>(std::ranges::max_element(votes) - votes.begin())};
    for (const int i : map.views[view].points) {
      const auto is_near = [&](const Sighting& sighting) {
        return std::abs(sighting.view - revisit.known_view) <= kKnownNeighbours;
      };
      if (known[i] >= 0 && std::ranges::any_of(map.points[known[i]].sightings, is_near))
        revisit.links.push_back({known[i], i});
    }
    if (std::ssize(revisit.links) >= needed.min_votes) revisits.push_back(std::move(revisit));
  }
  std::ranges::stable_sort(revisits, std::greater{}, [](const Revisit& revisit) { return revisit.links.size(); });
  return revisits;
}

Sighting linked_sighting(const Reconstruction& map, Link link, int view) {
  constexpr float kCornerNoise = 0.001F;  // Of the diagonal: how far apart two tracks of one corner begin.
  Sighting sighting = *map.points[link.returned].seen_in(view);
  if (map.points[link.known].look.track != map.points[link.returned].look.track)
    sighting.noise_px = std::hypot(sighting.noise_px, kCornerNoise * diagonal(map.lens.camera) / map.noise);
  return sighting;
}

std::vector<int> Revisit::known_views(const Reconstruction& map) const {
  std::vector<int> views;
  for (int id = std::max(known_view - kKnownNeighbours, 0);
       id <= known_view + kKnownNeighbours && id < std::ssize(map.views); ++id)
    views.push_back(id);
  return views;
}

std::optional<Recognition> recognise(const Reconstruction& map, const Revisit& revisit,
                                     const RecognitionOptions& needed) {
  constexpr int kSamples = 200;
  constexpr int kProjections = 2;
  const SceneView& view = map.views[revisit.view];
  const SceneView& known_view = map.views[revisit.known_view];
  const LinkFit voters(map, revisit.view, revisit.links);
  // The two views show the same things, so the known one is near enough to start each sample's fit from.
  const BundleView start{known_view.world_from_camera, view.zoom};
  BundleView best = start;
  std::vector<int> inliers;
  const auto share = [&] { return static_cast<float>(inliers.size()) / static_cast<float>(revisit.links.size()); };
  for (int sample = 0; sample < kSamples && static_cast<float>(sample) * std::pow(share(), 3.0F) < 5; ++sample) {
    const BundleView pose = voters.fit(start, Random(0, sample).three_below(static_cast<int>(revisit.links.size())));
    if (const std::vector<int> own = voters.inliers_of(pose); own.size() > inliers.size()) {
      best = voters.fit(pose, own);
      inliers = voters.inliers_of(best);
    }
  }
  if (std::ssize(inliers) < needed.min_agreeing) return std::nullopt;

  std::vector<Link> links;
  for (int round = 0; round < kProjections; ++round) {
    links = link_by_projection(map, revisit, best);
    const LinkFit projected(map, revisit.view, links);
    inliers.resize(links.size());
    std::iota(inliers.begin(), inliers.end(), 0);
    best = projected.fit(best, inliers);
    inliers = projected.inliers_of(best);
  }
  // By chance a sixth of those within the search's reach would agree.
  if (std::ssize(inliers) < needed.min_confirmed || 3 * inliers.size() < links.size()) return std::nullopt;

  Recognition found{{revisit.view, revisit.known_view}};
  std::vector<float> scales;
  for (const int k : inliers) {
    const Link link = found.links.emplace_back(links[k]);
    const ScenePoint& known = map.points[link.known];
    const ScenePoint& returned = map.points[link.returned];
    if (known.has_depth && returned.has_depth)
      scales.push_back(inverse_distance(returned, view.centre()) /
                       inverse_distance(known, best.world_from_camera.translation));
  }
  const float scale = scales.size() >= 3 ? median(scales) : view.inverse_depth / known_view.inverse_depth;
  found.correction = Sim3::of(best.world_from_camera, scale) * inverse(Sim3::of(view.world_from_camera));
  return found;
}

}  // namespace orrery
