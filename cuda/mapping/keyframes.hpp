// The views that the scene is tracked against, and that a saved panorama is made of.
#pragma once

#include "exec/device.hpp"
#include "exec/team.hpp"
#include "features/feature.hpp"
#include "features/frame_format.hpp"
#include "tracking/state.hpp"

namespace orrery {

/// Keyframes stay for good. One more place, the bridge, has no picture and is overwritten: it carries the tracking
/// through changes of light, parallax, and a full store.
struct Keyframes {
  static constexpr int kMost = 192;
  static constexpr int kLeast = 48;
  static constexpr std::size_t kPictureBudget = std::size_t{512} << 20;
  /// A view is new when it is this share of the frame's width or height from every keyframe.
  static constexpr float kSpacing = 0.22F;

  int capacity;
  std::size_t picture_stride;  ///< In bytes, a multiple of 16.
  Orientation* orientations;
  FeatureSet* features;
  std::uint8_t* pictures;  ///< As decoded.

  static std::size_t stride_for(const FrameFormat& format) { return (format.bytes() + 15) / 16 * 16; }

  static Keyframes allocate(Arena& arena, const FrameFormat& format, std::size_t most_frames) {
    const std::size_t stride = stride_for(format);
    const auto capacity = lesser(clamp<std::size_t>(kPictureBudget / stride, kLeast, kMost), most_frames);
    return {static_cast<int>(capacity), stride, arena.make<Orientation>(capacity + 1),
            arena.make<FeatureSet>(capacity + 1), arena.make<std::uint8_t>(capacity * stride)};
  }

  ORRERY_HD int bridge() const { return capacity; }
  ORRERY_HD std::uint8_t* picture(int index) const {
    return pictures + picture_stride * static_cast<std::size_t>(index);
  }
};

struct NearestKeyframe {
  int index;       ///< -1 if there is none.
  float distance;  ///< As a share of the frame's width or height.
};

template <class Team>
ORRERY_TEAM NearestKeyframe nearest_keyframe(Team& team, const Keyframes& keyframes, const TrackerState& state,
                                             const Mat3& scene_from_camera) {
  constexpr float kFar = 1e3F;
  const Camera& camera = state.camera;
  const auto distance = [&](int i) {
    const Vec3 axis = keyframes.orientations[i].at(state.focal.widening).column(2) * scene_from_camera;
    const float across = greater(std::abs(axis.x) * camera.fx / static_cast<float>(camera.width),
                                 std::abs(axis.y) * camera.fy / static_cast<float>(camera.height));
    return axis.z > 0.01F ? across / axis.z : kFar;
  };
  const int index = cheapest(team, state.scene.keyframes, [&](int i) { return float_bits(distance(i)); });
  return {index, index < 0 ? kFar : distance(index)};
}

/// Copies the frame to the place `*index`, unless that is -1.
struct StoreKeyframe {
  static constexpr int kThreads = 256;
  static constexpr int kTeams = 256;

  struct alignas(16) Block {
    std::array<std::uint32_t, 4> words;
  };

  Keyframes keyframes;
  const int* index;
  const FeatureSet* features;
  const std::uint8_t* frame;  ///< With `picture_stride` bytes.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    if (*index < 0) return;
    copy_share(team, &keyframes.features[*index], features, sizeof(FeatureSet));
    if (*index != keyframes.bridge()) copy_share(team, keyframes.picture(*index), frame, keyframes.picture_stride);
  }

  template <class Team>
  ORRERY_TEAM static void copy_share(Team& team, void* to, const void* from, std::size_t bytes) {
    const auto blocks = static_cast<int>(bytes / sizeof(Block));
    const int share = divide_up(blocks, team.count());
    const int first = team.index() * share;
    team.for_each(lesser(share, blocks - first),
                  [&](int i) { static_cast<Block*>(to)[first + i] = static_cast<const Block*>(from)[first + i]; });
  }
};

}  // namespace orrery
