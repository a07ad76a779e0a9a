// What the device does to show a frame once it is tracked: it writes a slot of the renderer's memory.
#pragma once

#include "display/display_input.hpp"
#include "display/frame_look.hpp"
#include "display/room_light.hpp"
#include "display/trail.hpp"
#include "interop/display_link.hpp"
#include "orrery/solution.hpp"
#include "slam/map/cloud.hpp"
#include "tracker/tracking_stages.hpp"

namespace orrery {

class Occlusion;

class DisplayStages {
 public:
  /// The pointers are to device memory.
  struct Memory {
    const FrameInput* frame;
    const FrameState* state;
    const Cloud* cloud;  ///< Null without SLAM.
    const DisplayInput* input;
    DisplayResult* result;
    PartSpans* spans;
  };

  /// `tracking` must outlive it.
  DisplayStages(Device& device, const TrackingStages& tracking, const Memory& memory, const DisplayRing& ring,
                const DisplayOptions& options, std::span<const Target> targets);
  DisplayStages(const DisplayStages&) = delete;
  DisplayStages& operator=(const DisplayStages&) = delete;
  ~DisplayStages();

  /// Null if none is shown.
  LivePanorama* panorama() const { return panorama_.get(); }
  /// Null if the ring has no depth.
  Occlusion* occlusion() const { return occlusion_.get(); }
  void reset() const;

  /// It needs no pose.
  void enqueue_colour(int slot) const;
  /// All the rest.
  void enqueue(int slot, FrameWork work) const;

  /// Between frames.
  ContentFrame take_solved(const Solution& solution, std::size_t frame, const DisplaySettings& settings);

  /// Hands the slot to the renderer, with so much of its panorama written.
  void release(const Handover& handover, int view_width, int view_height) const {
    link_->release(handover, view_width, view_height);
  }

 private:
  DisplayViews views() const;
  /// The light, the blur and the grain.
  void enqueue_look(layout::SharedFrame* shared, bool fresh) const;
  void enqueue_depth(const SlotViews& to) const;
  void enqueue_outside_view(layout::SharedFrame* shared, bool fresh) const;
  void enqueue_markers(layout::SharedFrame* shared) const;
  void enqueue_panorama(const PixelSink& view, bool fresh) const;

  Device& device_;
  Arena arena_{device_};
  const TrackingStages& tracking_;
  Memory memory_;
  DisplayOptions options_;
  ContentFrame* placed_ = arena_.make<ContentFrame>();
  FrameLook* look_ = arena_.make<FrameLook>();
  Cloud* solved_cloud_ = arena_.make<Cloud>();
  std::weak_ptr<const SolvedScene> cloud_scene_;  ///< Whose that is.
  RoomLight light_{arena_};
  Trail trail_ = Trail::allocate(arena_);
  std::unique_ptr<LivePanorama> panorama_;
  std::unique_ptr<Occlusion> occlusion_;
  std::unique_ptr<DisplayLink> link_;
};

}  // namespace orrery
