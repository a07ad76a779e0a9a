// Has a tracker write each frame, with all that is drawn over it, into a renderer's memory.
//
// That memory has the layout of Orrery's own shaders. So unlike the other headers, this one may change in any release.
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <span>
#include <vector>

#include "orrery/anchor.hpp"
#include "orrery/frame.hpp"
#include "orrery/panorama.hpp"
#include "orrery/target.hpp"

namespace orrery {

class Pipeline;
class Tracker;
struct Solution;

/// The targets' contents come first, and then the anchors'.
constexpr int kMaxContents = kMaxAllTargets + kMaxAnchors;

/// One of the renderer's images or buffers. Exactly one of `descriptor` and `mapped` is set.
struct DisplayMemory {
  int descriptor = -1;  ///< Of a dedicated allocation. Borrowed: whoever imports it makes a duplicate.
  std::size_t allocation_bytes = 0;
  void* mapped = nullptr;
  int width = 0, height = 0;  ///< Of an RGBA8 image; zero if there is none.
};

/// What one frame is written to.
struct DisplaySlot {
  DisplayMemory camera;
  DisplayMemory panorama;  ///< Optional.
  DisplayMemory frame;     ///< A `layout::SharedFrame`.
  DisplayMemory depth;     ///< Of the camera's size. Without it, no depth is found.
};

struct DisplayRing {
  std::vector<DisplaySlot> slots;
  int written_semaphore = -1;  ///< The borrowed descriptor of a timeline, or -1 if the slots are mapped.
};

/// One use of a slot that nothing reads: write it, and set `written_semaphore` to `written`.
struct Handover {
  int slot = 0;
  std::uint64_t written = 0;
};

struct DisplayOptions {
  int panorama_width = 4096;  ///< Of a full turn of the live panorama, at most. Even.
  /// The content of anchor 0. If it is content 0, target 0 has that in the place of an automatic anchor.
  int first_anchor_content = kMaxAllTargets;
  float anchor_content_width_m = 0.2F;  ///< It is shown at its anchor's width,
  bool true_to_scale = false;           ///< unless this is set and the world is in metres.
};

/// How the window looks at the live panorama.
struct Viewpoint {
  bool whole = false;        ///< Fits the whole projection, and hatches what was not seen. Otherwise only what was.
  bool look_around = false;  ///< From inside, through a pinhole, and not in the projection.
  float zoom = 1;
  Vec2 pan{};   ///< Of the view's centre, in its heights at a zoom of one.
  Vec2 gaze{};  ///< When looking around: radians to the right, and down.

  /// Of the pinhole, in heights of the view.
  ORRERY_HD float look_focal() const { return 1.2F * zoom; }
};

/// How the user has moved the view from outside.
struct Orbit {
  Vec2 turn{};  ///< Radians about the vertical, and further down.
  float zoom = 1;
};

/// What the renderer draws content on, before it lays that over the frame.
enum class LayerShape {
  kFlat,     ///< The frame's own pixels, which serves only an ideal pinhole.
  kBent,     ///< The plane z = 1.
  kPyramid,  ///< See `layout::kLean`.
};

/// Around a content, in its own metres and its target's axes.
struct ContentBox {
  Vec3 low{1, 1, 1}, high{};

  ORRERY_HD bool empty() const { return !(low.x <= high.x); }
};

/// What the user may change from frame to frame.
struct DisplaySettings {
  Projection projection = Projection::kSphere;
  Viewpoint viewpoint;
  bool show_matches = false;
  int view_width = INT_MAX, view_height = INT_MAX;  ///< No more of the display's panorama is drawn. They may be zero.
  Orbit orbit;
  bool occlusion = true;     ///< Real things hide content.
  bool whole_depth = false;  ///< Depth is found all over the frame, and not only about the content.
  // These are the program's.
  LayerShape layer = LayerShape::kBent;
  int contents = 1;
  std::array<ContentBox, kMaxContents> boxes{};

  bool may_need_depth() const {
    return whole_depth ||
           (occlusion && !std::all_of(boxes.begin(), boxes.end(), [](const ContentBox& box) { return box.empty(); }));
  }

  /// The view of the panorama starts afresh.
  void project(Projection to) {
    projection = to;
    viewpoint = {.whole = viewpoint.whole};
  }
};

/// Where a content is drawn, as the frame's centre is exposed.
struct ContentPose {
  bool shown = false;
  Rigid camera_from_target{};  ///< In its own metres.
  float unit = 1;              ///< The world's units in one of those.
  Vec2 velocity{};             ///< Of its origin's pixel, per second.
  bool anchored = false;
  bool target_seen = false;  ///< Otherwise content on a target is placed by the scene.
};

/// Where a content stands in a solution's world.
struct ContentPlace {
  Rigid world_from_target;
  float unit;  ///< The world's units in one of its own metres.
  int anchor;  ///< That it stands on, or -1 for its target.
};

/// Nothing if that frame is not in the world, or does not place it.
std::optional<ContentPlace> place_content(const Solution& solution, std::size_t frame, int content,
                                          const DisplayOptions& options);

struct DisplayResult {
  std::array<ContentPose, kMaxContents> contents{};
  float error_px = 0;          ///< The RMS reprojection error of the pose's inliers.
  float trail_deviations = 0;  ///< The standard deviations that the trail's ellipsoids show.
  float grain = 0;             ///< The deviation of the frame's noise, in levels of 255.
  float exposure = 0;          ///< Seconds, as the frames' motion blur tells it.
  Coverage coverage;           ///< Of the live panorama, if that is shown.
};

/// For each pixel, row by row: its distance along the camera's z, in the world's units. Zero where that is not known.
struct DepthMap {
  int width = 0, height = 0;
  std::vector<float> depths;
};

/// A handle to a tracker, which must outlive it. Showing frames changes no pose.
class Display {
 public:
  /// Once for each tracker. The ring's memory must outlive the tracker. What covers one of the `targets` hides its
  /// content.
  Display(Tracker& tracker, const DisplayRing& ring, const DisplayOptions& options = {},
          std::span<const Target> targets = {});

  /// How and where the next frames are shown.
  void prepare(const DisplaySettings& settings, const Handover& handover);
  /// Like `Tracker::submit`, but only shows the last frame again.
  void refresh();
  /// Like `Tracker::submit`, but only uploads the frame and hands the slot over: the least that a frame can take.
  void pass_on(const Frame& frame);
  DisplayResult result();

  /// Whether a `refresh` would soon show a better live panorama.
  bool is_behind();
  /// Waits until it is not.
  void catch_up();

  /// After `prepare`: content is placed as in this frame of a solution, or with null as it is tracked.
  void use_solution(const Solution* solution, std::size_t frame);
  /// Like `Tracker::submit`, but the frame is not tracked, so it needs a solution.
  void show(const Frame& frame);

  /// The frames of a solution, in order, that the depth of this one is found from, and that were not added yet.
  std::vector<std::size_t> missing_views(const Solution& solution, std::size_t frame);
  void add_view(const Solution& solution, std::size_t frame, const Frame& picture);
  /// Of the last frame that was shown. Without `whole_depth`, it is known only about the content.
  DepthMap read_depth();

 private:
  Pipeline* pipeline_;
};

}  // namespace orrery
