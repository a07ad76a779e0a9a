#include "slam/loop/feature_locator.hpp"

#include <bitset>

#include "exec/cpu_executor.hpp"
#include "exec/parallel.hpp"
#include "features/matching.hpp"
#include "pose/pnp_ransac.hpp"

namespace orrery {

struct FeatureLocator::Parts {
  Camera camera;
  RansacOptions options;
  CpuExecutor executor{host_pool()};
  Arena arena{executor};
  FeatureSet* voters = arena.make<FeatureSet>();
  PnpRansac ransac{arena, 1, kMaxFeatures, &camera, &options, Refinement::kSharp};
};

FeatureLocator::FeatureLocator() : parts_(std::make_unique<Parts>()) {}
FeatureLocator::~FeatureLocator() = default;

std::vector<PointMatch> FeatureLocator::match(const FeatureSet& features, std::span<const Feature> spots,
                                              std::span<const Descriptor> descriptors) {
  const Reference reference{spots.data(), descriptors.data(), static_cast<int>(descriptors.size())};
  Matches found{};
  found.fill(-1);
  enqueue_matching(parts_->executor, &features, &reference, 1, &found);
  std::vector<PointMatch> matches;
  for (int i = 0; i < features.count; ++i) {
    if (found.at(i) >= 0) matches.push_back({found.at(i), features.features.at(i)});
  }
  return matches;
}

std::vector<PointMatch> FeatureLocator::vote(const FeatureSet& features, std::span<const Feature> spots,
                                             std::span<const Descriptor> descriptors) {
  constexpr int kVoters = 256;
  FeatureSet& voters = *parts_->voters;
  voters.count = std::min(kVoters, features.count);
  for (int i = 0; i < voters.count; ++i)
    voters.descriptors.at(i) = features.descriptors.at(i * features.count / voters.count);
  return match(voters, spots, descriptors);
}

std::optional<Rigid> FeatureLocator::locate(const Camera& camera, std::vector<PointMatch>& matches, Vec3 centre,
                                            float max_error_px, std::uint64_t seed) {
  constexpr int kSamples = 2048;
  parts_->camera = camera;
  parts_->options.max_error_px = max_error_px;
  parts_->options.seed = seed;
  const PnpRansac& ransac = parts_->ransac;
  const MatchTable& table = *ransac.tables();
  *table.count = 0;
  for (const PointMatch& found : matches)
    table.set((*table.count)++, found.point - centre, found.feature.pixel, found.feature.scale, camera);
  ransac.enqueue(parts_->executor, kSamples);
  if (!ransac.fits()->found) return std::nullopt;
  const Rigid pose = about(ransac.fits()->camera_from_world, -centre);
  std::erase_if(matches, [&](const PointMatch& found) {
    return !(norm(reprojection_error(camera, pose * found.point, found.feature.pixel)) < max_error_px);
  });
  return inverse(pose);
}

std::size_t count_cells(const Camera& camera, std::span<const PointMatch> matches) {
  constexpr int kSide = 6;
  std::bitset<std::size_t{kSide} * kSide> cells;
  for (const PointMatch& match : matches) {
    const Vec2 p = match.feature.pixel;
    cells.set(clamp(static_cast<int>(p.y) * kSide / camera.height, 0, kSide - 1) * kSide +
              clamp(static_cast<int>(p.x) * kSide / camera.width, 0, kSide - 1));
  }
  return cells.count();
}

}  // namespace orrery
