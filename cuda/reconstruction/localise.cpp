#include "reconstruction/localise.hpp"

#include <algorithm>

#include "exec/parallel.hpp"
#include "reconstruction/fitting.hpp"

namespace orrery {
namespace {

constexpr int kLeastForPosition = 12;  // Points of known depth.

/// The same twice, if the frame is a view.
std::pair<int, int> views_about(const Reconstruction& map, int frame) {
  const auto next =
      static_cast<int>(std::ranges::lower_bound(map.views, frame, {}, &SceneView::frame) - map.views.begin());
  return {map.views[next].frame == frame ? next : next - 1, next};
}

class FrameFit {
 public:
  FrameFit(const Reconstruction& map, Frames frames, int frame) : map_(map) {
    const auto [first, second] = views_about(map, frame);
    const SceneView& before = map.views[first];
    const SceneView& after = map.views[second];
    matches_ = match_frame(map, frames, frame, points_);
    const float share =
        static_cast<float>(frame - before.frame) / static_cast<float>(std::max(after.frame - before.frame, 1));
    view_ = {between(before.world_from_camera, after.world_from_camera, share),
             before.zoom * std::pow(after.zoom / before.zoom, share), after.zoom_stiffness};
    inverse_depth_ = before.inverse_depth;
  }

  void turn_at(Vec3 centre) {
    view_.world_from_camera.translation = centre;
    view_ = resect(map_.lens, view_, matches_, {false, map_.model.zooms}, kSteps);
  }
  void fit() { view_ = resect(map_.lens, view_, matches_, view_freedom(map_), kSteps); }

  std::optional<SolvedFrame> result(int index, const GrowthOptions& options) const {
    SolvedFrame solved{index, view_.world_from_camera, view_.zoom, false, 0, 0, inverse_depth_};
    int with_depth = 0;
    int trusted = 0;
    for (std::size_t k = 0; k < matches_.size(); ++k) {
      const ScenePoint& point = map_.points[points_[k]];
      if (point.trust < kLeastTrust) continue;
      ++trusted;
      const Reprojection reprojection(map_.lens, view_, point.place, matches_[k].seen);
      if (!(reprojection.error() < point.trust * Reconstruction::kOutlier)) continue;
      ++solved.inliers;
      solved.error_px += squared_norm(matches_[k].seen.counted(reprojection.miss()));
      with_depth += point.has_depth ? 1 : 0;
    }
    if (solved.inliers < options.min_inliers ||
        static_cast<float>(solved.inliers) < options.min_inlier_share * static_cast<float>(trusted))
      return std::nullopt;
    solved.error_px = std::sqrt(solved.error_px / static_cast<float>(solved.inliers));
    solved.has_position = with_depth >= kLeastForPosition;
    return solved;
  }

 private:
  static constexpr int kSteps = 12;
  static constexpr float kLeastTrust = 0.1F;

  const Reconstruction& map_;
  std::vector<Correspondence> matches_;
  std::vector<int> points_;
  BundleView view_;
  float inverse_depth_;
};

}  // namespace

std::vector<Correspondence> match_frame(const Reconstruction& map, Frames frames, int frame, std::vector<int>& points) {
  const auto [before, after] = views_about(map, frame);
  std::vector<std::pair<TrackId, int>> known;
  for (const int i : map.points_of({before, after}, false)) {
    if (map.points[i].placed)
      known.emplace_back(map.points[i].look.track, -i);  // The latest part of a track comes first.
  }
  std::ranges::sort(known);
  std::vector<Correspondence> matches;
  auto next = known.begin();
  for (const MovingPoint& seen : moving_points(frames, frame)) {
    while (next != known.end() && next->first < seen.track) ++next;
    if (next == known.end() || next->first != seen.track) continue;
    const ScenePoint& point = map.points[-next->second];
    Sighting sighting = sighting_of(seen, 0, map.lens.camera);
    sighting.slack_px = point.sightings.front().slack_px;
    matches.push_back({point.place, map.observe(sighting)});
    matches.back().seen.weight *= point.trust;
    points.push_back(-next->second);
  }
  return matches;
}

void localise_frames(const Reconstruction& map, int index, Workshop& workshop,
                     std::vector<std::optional<SolvedFrame>>& solved) {
  constexpr float kPlainTravel = 1.5F;  // A frame whose error a held position raises by this factor has moved.
  const GrowthOptions& options = workshop.options.growth;
  const int first = map.views.front().frame;
  const int last = map.views.back().frame;
  in_parallel(last + 1 - first, 2, [&](int i) {
    const int frame = first + i;
    if (solved[frame]) return;
    FrameFit fit(map, workshop.frames, frame);
    fit.fit();
    solved[frame] = fit.result(index, options);
  });
  if (!map.model.travels) return;

  Vec3 known = map.views.front().centre();
  for (int frame = first; frame <= last; ++frame) {
    std::optional<SolvedFrame>& own = solved[frame];
    if (!own || own->map != index) continue;
    if (!own->has_position) {
      FrameFit fit(map, workshop.frames, frame);
      fit.turn_at(known);
      const std::optional<SolvedFrame> turned = fit.result(index, options);
      own->has_position = !turned || turned->error_px > kPlainTravel * own->error_px ||
                          kPlainTravel * static_cast<float>(turned->inliers) < static_cast<float>(own->inliers);
      if (!own->has_position) own = turned;
      own->has_position = own->has_position && norm(own->map_from_camera.translation - known) > 0;
    }
    known = own->map_from_camera.translation;
  }
}

}  // namespace orrery
