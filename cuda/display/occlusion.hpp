// Dense depth for the frames that are shown. It keeps the store of views: of live frames as they pass, or of those that
// a solution wants.
#pragma once

#include <memory>

#include "depth/dense_depth.hpp"
#include "display/display_input.hpp"
#include "orrery/solution.hpp"
#include "slam/map/keyframe_pose.hpp"
#include "slam/map/map_snapshot.hpp"
#include "tracker/frame_state.hpp"

namespace orrery {

/// Call it only between frames.
class Occlusion {
 public:
  /// `frame` is in device memory, and holds each frame in turn.
  Occlusion(Device& device, const FrameFormat& format, const ColourImage& frame, std::span<const Target> targets);

  const DenseDepth& depth() const { return depth_; }
  void reset();

  /// Stores the frame that was just tracked, if the camera has moved far enough. `keyframes` are all the map's.
  void offer_tracked(const FrameState& state, const MapSnapshot& map, std::span<const KeyframePose> keyframes);
  /// As they are now in the world of the frame after that.
  ViewPoses tracked_views(const FrameState& state, const MapSnapshot& map, std::span<const KeyframePose> keyframes);

  /// These are the display's.
  std::vector<std::size_t> missing_views(const Solution& solution, std::size_t frame);
  /// `upload` puts the frame, as decoded, into device memory.
  void add_view(const Solution& solution, std::size_t frame, const std::function<void(void*)>& upload);
  /// It also gives the depth that frame's seeds.
  ViewPoses solved_views(const Solution& solution, std::size_t frame);

  /// Of the last frame that was shown.
  DepthMap read();

 private:
  /// Where a live view was taken, in each way that is known. The map's follows its keyframe.
  struct TrackedPlace {
    ViewPose view;  ///< In the world of that time,
    int reference;
    bool by_target;
    std::optional<RelativePose> in_map;
    float zoom;  ///< Over its keyframe's.
  };

  struct Slot {
    long order = -1;  ///< Of a solution's view, its frame. Live views are counted. -1 if it is empty.
    std::optional<TrackedPlace> place;
  };

  /// The views are forgotten if they were another's. Null for live ones.
  void serve(const Solution* solution);
  /// Whether the second camera is far enough from the first for a view of its own.
  bool differ(const PosedCamera& first, const PosedCamera& second, float inverse_depth) const;

  Device& device_;
  Arena arena_{device_};
  FrameFormat format_;
  ColourImage frame_;
  DenseDepth depth_;
  std::uint8_t* decoded_;
  ColourImage spare_;  ///< For a view that is added, and for the depth that is read.
  DepthSeeds* solved_seeds_ = arena_.make_pinned<DepthSeeds>();
  std::array<Slot, kStoredViews> slots_{};
  long tracked_ = 0;
  bool solved_ = false;
  std::weak_ptr<const SolvedScene> scene_;  ///< Whose views they are,
  std::vector<std::size_t> keys_;           ///< and those of its frames that serve as views.
  std::ptrdiff_t wanted_about_ = 0;         ///< Into those.
};

}  // namespace orrery
