// All of orrery::tracker: a camera's pose in every frame, from targets, from its rotation, or by monocular SLAM.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <span>

#include "orrery/panorama.hpp"
#include "orrery/solution.hpp"
#include "orrery/target.hpp"
#include "orrery/tracker_options.hpp"
#include "orrery/tracking_result.hpp"

namespace orrery {

class Pipeline;

/// It serves one thread at a time, and trackers share nothing. With CUDA it works on streams of its own, and the device
/// that was current when it was made must be current in every call.
///
/// A wrong argument throws std::invalid_argument, and changes nothing. A failure of CUDA throws std::runtime_error.
/// Having no pose is a result, not an exception.
class Tracker {
 public:
  explicit Tracker(const TrackerOptions& options);
  Tracker(Tracker&& other) noexcept;
  Tracker& operator=(Tracker&& other) noexcept;
  ~Tracker();

  /// Never `kAuto`.
  BackendKind backend() const;

  /// Before or between frames, up to `kMaxTargets` and `kMaxMarkerSets`; the map stays. Returns its index. It studies
  /// the picture, which takes a moment, and throws std::runtime_error if that has too little detail.
  int add_target(const Target& target);
  /// In place of the option's, from the next frame on.
  void set_max_error_px(float max_error_px);

  TrackingResult track(const Frame& frame);
  /// `track` in two halves, so that the caller can work while the card does. The pixels must stay until `wait`. Any
  /// other call that needs the frame's result waits for it first.
  void submit(const Frame& frame);
  /// With no frame under way, it gives the last result again, with the camera and the counts as they are now.
  TrackingResult wait();
  /// Puts the anchor of this index, which is below `kMaxAnchors`, on the surface that the last frame shows at this
  /// pixel. It holds that pixel at once, and finds its depth and its slope as the camera moves. False if the scene was
  /// not tracked in that frame; the final solution may still place it. `depths` about the pixel count if few landmarks
  /// are near.
  bool place_anchor(int index, Vec2 pixel, std::span<const PixelDepth> depths = {});
  /// What such an anchor would be at first.
  AnchorResult surface_at(Vec2 pixel);

  /// The last frame, as the tracker converted it to RGBA.
  std::vector<std::uint32_t> read_frame();
  /// Host memory for one frame, which uploads faster than any other. It may outlive the tracker.
  std::shared_ptr<std::uint8_t> allocate_frame();

  /// The submap that was last extended, as it is now. Empty if that is not aligned with the world. It waits for any
  /// mapping that is under way, and changes no result.
  Map map();

  /// Takes the results of all mapping that is under way, and refines the panorama's keyframes.
  void settle();
  /// Solves all frames anew from their tracks, which may take seconds. The result is kept until the next frame.
  Solution solve(SolveFor wanted = SolveFor::kMap);
  /// For `TrackerOptions::saved_map`: the world of a solution since the last reset, with its anchors. It extends the
  /// map that the tracker started from. Throws std::runtime_error if the frames gave no map, or never showed that one.
  SavedMap save_map(const Solution& solution);
  /// The poses and the camera as they were tracked, with no map. It works even after CUDA has failed.
  Solution unrefined();
  /// Refines the camera, and stitches the keyframes. False if no rotation was tracked.
  bool stitch(const PanoramaOptions& options, const WritePanorama& write);
  /// The same, into memory. `turn_width` is the options' `width`.
  std::optional<Panorama> stitch(Projection projection, int turn_width);

  /// As `solve`, but on a copy and on another thread, so it may outlive the tracker. It first waits for any mapping.
  std::future<Solution> solve_async();
  /// The same for `stitch`, except that the tracker's destructor waits for it. The future is not valid if there is
  /// nothing to stitch. One at a time. The panorama has its pixels only if `write` is empty.
  std::future<Panorama> stitch_async(const PanoramaOptions& options, WritePanorama write = nullptr);
  /// Whether those two would return at once. No mapping starts from now until one of them is called, so a live source
  /// can ask between frames until it is so.
  bool pause_mapping();

  /// Frees the frames' tracks, and goes on as without `keep_history` until the next reset. No live result changes.
  void forget_history();
  /// Forgets all frames, and what they told of the camera. The targets and a saved map stay, and all other anchors go.
  void reset();

 private:
  friend class Pipeline;
  explicit Tracker(std::unique_ptr<Pipeline> pipeline);

  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace orrery
