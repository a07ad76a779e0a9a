// Place recognition among the points of a reconstruction: which views show what much earlier ones showed.
#pragma once

#include <functional>

#include "reconstruction/options.hpp"
#include "reconstruction/reconstruction.hpp"

namespace orrery {

/// Two points that may be the same: parts of one track, or tracks that began at corners which look alike.
struct Link {
  int known, returned;
};

/// A view, and the links from its points to those of one other view.
struct Revisit {
  int view, known_view;
  std::vector<Link> links;

  /// The known view and its neighbours.
  std::vector<int> known_views(const Reconstruction& map) const;
};

/// Where a view is by the points that it saw again.
struct Recognition : Revisit {
  Sim3 correction;  ///< That takes it there. Only the links that agree are left.
};

/// Whether the first point may be the `known` of a link to the second.
using MayLink = std::function<bool(const ScenePoint&, const ScenePoint&)>;

/// For the views that have enough links to one other, those with most first. The time is linear in the points.
std::vector<Revisit> find_revisits(const Reconstruction& map, const MayLink& may_link,
                                   const RecognitionOptions& needed);

/// By RANSAC. The known points must be placed.
std::optional<Recognition> recognise(const Reconstruction& map, const Revisit& revisit,
                                     const RecognitionOptions& needed);

/// The returned point's, as a sighting of the known one.
Sighting linked_sighting(const Reconstruction& map, Link link, int view);

}  // namespace orrery
