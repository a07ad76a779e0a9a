// The frame's matching and PnP kernels, run on the host beside the frames.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "camera/camera.hpp"
#include "features/feature.hpp"
#include "math/rigid.hpp"

namespace orrery {

/// A feature of a frame, and the point of a map that it may show.
struct PointMatch {
  int known;  ///< Into the descriptors that it was matched with.
  Feature feature;
  Vec3 point{};
};

class FeatureLocator {
 public:
  FeatureLocator();
  ~FeatureLocator();

  /// With at most `kMaxReferenceFeatures`. Descriptors whose `spots` are near each other are no rivals. It sets no
  /// `point`.
  std::vector<PointMatch> match(const FeatureSet& features, std::span<const Feature> spots,
                                std::span<const Descriptor> descriptors);
  /// The same for a sample of the features, which is enough to tell what the frame is like.
  std::vector<PointMatch> vote(const FeatureSet& features, std::span<const Feature> spots,
                               std::span<const Descriptor> descriptors);

  /// The `map_from_camera`, by RANSAC. It leaves only the inliers. `centre` is any place near the camera.
  std::optional<Rigid> locate(const Camera& camera, std::vector<PointMatch>& matches, Vec3 centre, float max_error_px,
                              std::uint64_t seed);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Of 6 x 6 over the frame, that hold a match.
std::size_t count_cells(const Camera& camera, std::span<const PointMatch> matches);

}  // namespace orrery
