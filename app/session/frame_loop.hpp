// One run: frames from the source, through the engine, to the outputs. The window can change what it runs on.
#pragma once

#include "camera/calibrations.hpp"
#include "cli/interruption.hpp"
#include "outputs/outputs.hpp"
#include "outputs/pose_sender.hpp"
#include "outputs/solve_summary.hpp"
#include "session/advice.hpp"
#include "session/clip_reader.hpp"
#include "session/clip_rendering.hpp"
#include "session/feed.hpp"
#include "session/timings.hpp"

namespace orrery::app {

/// Of the frames so far.
struct Tally {
  long frames = 0, with_pose = 0, in_world = 0;
  bool mirrored = false;   ///< A target was seen so.
  long with_parallax = 0;  ///< Of those whose pose is only a rotation, since the map last gave a position.
  LostReason last_loss = LostReason::kNone;

  void add(const TrackingResult& result);
};

constexpr const char* kHistoryIsGone =
    "the scene has run unchanged for ten minutes, so its frames are no longer kept. Start again, and move the camera";

class FrameLoop {
 public:
  /// `reach_device` is called once the inputs and the outputs have been checked.
  FrameLoop(RunOptions options, Setup setup, std::unique_ptr<Source> source,
            const std::function<render::DeviceOptions()>& reach_device = {});

  /// Starts afresh with another setup, on the frame that was last tracked; or with a `source`, on that, after finishing
  /// the outputs. If it throws, the loop is as it was.
  void change(Setup setup, std::unique_ptr<Source> source);

  const RunOptions& options() const { return options_; }
  const Setup& setup() const { return setup_; }
  /// With the models and the switches as they are now, and with no solve.
  Setup current_setup() const;
  const SourceInfo& source() const { return feed_->source->info(); }
  std::string webcam() const { return feed_->source->webcam(); }
  std::string description() const {
    return rig_->engine.description() +
           (feed_->card ? "; the card decodes, and cannot tell if a frame is damaged" : "");
  }
  /// As the source's, until the next `change`.
  void keep_sensor_orientation() { feed_->source->keep_sensor_orientation(true); }
  FrameQueue& queue() { return feed_->queue; }
  Tracker& tracker() { return rig_->engine.tracker(); }
  /// Null unless frames are drawn.
  Display* display() const { return rig_->engine.display(); }
  render::Renderer& renderer() { return rig_->engine.renderer(); }
  const Journal& journal() const { return rig_->journal; }
  /// Null unless the frames make one.
  const std::shared_ptr<Mosaic>& mosaic() const { return rig_->mosaic; }
  bool is_clip() const { return app::is_clip(setup_.source, source()); }
  Footage footage() const;
  /// Whether `finish` will solve, and whether frames are written as they are tracked.
  bool solves() const;
  bool records_live() const { return outputs_->want_view() || outputs_->want_depth(); }

  /// The scene's solve, without the chosen world. Null if it has none.
  const std::shared_ptr<const SolvedClip>& kept_solve() const { return rig_->kept; }
  /// In its place, once anchors were placed in it.
  void keep_solve(std::shared_ptr<const SolvedClip> clip) { rig_->kept = std::move(clip); }
  /// Whether that gives all the outputs, so that no frame need be tracked.
  bool needs_no_tracking() const;
  /// Without a window, once it has been played to its end. Otherwise null. Throws if an anchor has no frame.
  std::shared_ptr<const SolvedClip> solve_whole_clip();
  /// Whether the frames since the last start can be solved.
  bool has_history() const { return rig_->has_history; }
  /// Until the next start, unless an output needs it.
  void forget_history();

  /// Content is then placed by this solution of the source, and with null as it is tracked.
  void use_solved(std::shared_ptr<const SolvedClip> clip);
  const std::shared_ptr<const SolvedClip>& solved() const { return solved_; }
  /// Of the last frame, if that solution has it.
  std::optional<std::size_t> solved_frame() const;
  /// Of all frames, with the models as they are.
  ClipRendering rendering() const { return {options_, setup_, rig_->models, shadows, settings.occlusion}; }
  /// For the exports, as things are now.
  ShotSetup shot_setup() const;
  /// The outputs that wait for a second pass, if there are any. Whoever takes them must draw it.
  std::unique_ptr<Outputs> take_second_pass() { return std::move(second_pass_); }

  /// The model of anchor 0, among `models`.
  std::size_t first_anchor() const { return rig_->plan.display.first_anchor_content; }
  /// Of the setup or of its map.
  bool has_anchors() const { return rig_->plan.anchor_count > 0; }
  /// Those of the setup that were not placed anew, each with its index.
  const std::vector<AnchorChoice>& chosen_anchors() const { return rig_->plan.anchors; }
  /// Whether the scene is tracked in every frame for their sake, also while a target is followed.
  bool expects_anchors() const { return rig_->plan.tracker.expects_anchors; }
  /// A live source's map and its other anchors, as they were saved. They are the setup's from now on, and the next
  /// `change` starts from them.
  void adopt_saved(std::shared_ptr<const SavedMap> map, std::vector<AnchorChoice> anchors);
  bool has_newer_map() const { return setup_.map != rig_->plan.tracker.saved_map; }
  /// As the tracker's.
  void place_anchor(int index, Vec2 pixel, std::span<const PixelDepth> depths);
  bool has_saved_map() const { return rig_->plan.tracker.saved_map != nullptr; }
  /// So many have a model from now on.
  void expect_anchors(std::size_t count) { extend_models(setup_, rig_->plan, count, rig_->models); }

  /// For each target, and then each anchor.
  std::span<PlacedModel> models() const { return rig_->models; }
  /// If it throws, the old one stays.
  void set_model(std::size_t target, ModelChoice choice);

  /// Whether a frame of this source was tracked. If so, these are of the last.
  bool has_frame() const { return rig_->has_frame; }
  const TrackingResult& result() const { return result_; }
  const DisplayResult& shown() const { return shown_; }
  Camera camera() const { return to_camera(result_.camera); }
  /// That content is drawn through.
  Camera shown_camera() const {
    const std::optional<std::size_t> frame = solved_frame();
    return frame ? to_camera(solved_->solution.camera_of(*frame)) : camera();
  }
  const FrameTime& time() const { return time_; }
  /// The vision's stages, then the renderer's passes. Only while a window is drawn.
  std::vector<StageTime> stage_times();
  /// From the last frame's `start` until its pose was sent, if poses are.
  std::optional<float> sent_after_ms() const { return sent_after_ms_; }
  const Tally& tally() const { return tally_; }

  /// `--max-frames` was reached, or a signal came.
  bool must_stop() const;

  /// Optional, before `process`: the card then tracks the frame while the panels are built, under the settings as they
  /// are now.
  void start(const SourceFrame& frame);
  /// Tracks the frame, sends its pose, writes it to the outputs, and starts drawing the window if one is given.
  void process(const SourceFrame& frame, const std::optional<render::WindowDrawing>& window);
  /// As the engine's.
  void pass_on(const SourceFrame& frame) { rig_->engine.pass_on({frame.pixels}); }
  /// Draws the window around the last frame. With `refresh`, the frame first takes up changed settings.
  void redraw(const render::WindowDrawing& window, bool refresh);
  /// Of the last frame, at some pixels about this one. It needs a window, which must then be refreshed.
  std::vector<PixelDepth> depths_about(Vec2 pixel);
  /// Of the last drawing. The first needs `reads_view`, and the second a window that was read back.
  PictureView view_picture();
  PictureView window_picture();

  /// Finishes the mapping that is under way, and with `view` waits for the live panorama to show it.
  void settle(bool view);
  void reset();
  /// Throws the first failure of an output, even if that was finished earlier.
  void finish();
  /// Of the solution that the outputs were last written from, if they needed one.
  const std::optional<SolveSummary>& summary() const { return summary_; }

  DisplaySettings settings;
  float max_error_px = 0;
  bool shadows = true, hides_models = false, reads_view = false;
  WorldMarks world;
  ColmapOptions colmap;

 private:
  /// All that is made for one source, calibration and set of targets.
  struct Rig {
    Rig(const RunOptions& options, const Setup& setup, Plan own, render::DeviceOptions device, bool draws, bool is_clip,
        const Engine* before);

    Plan plan;
    std::vector<PlacedModel> models;
    Engine engine;
    Journal journal;
    std::optional<ClipReader> views;  ///< For the depth of a solved clip, until it fails.
    std::shared_ptr<const SolvedClip> kept;
    std::shared_ptr<Mosaic> mosaic;
    bool has_frame = false, has_history;
  };

  Plan make_plan(const Setup& setup, const SourceInfo& source) const;
  void take_switches();
  void send_pose();
  void take_result(TrackingResult result);
  /// In the chosen world, if the footage tells that.
  Solution solution_to_show();
  void solve();
  void draw_second_pass();
  void check_anchors() const;
  /// After a jump, the frame is shown before the views that its depth needs are read.
  void start_engine(const Frame* frame, bool jumped = false);
  /// Whether a refresh would show more.
  bool is_behind();
  bool lacks_views();
  void finish_outputs(Outputs::Ending ending);
  void advance_clock(const SourceFrame& frame);
  render::Drawing drawing(const std::optional<render::WindowDrawing>& window) const;

  RunOptions options_;
  Setup setup_;
  PoseSender sender_;
  bool two_passes_ = false;
  std::unique_ptr<Rig> rig_;
  std::unique_ptr<Outputs> outputs_, second_pass_;
  std::vector<double> seconds_;  ///< Of each frame, if a clip is solved without a window.
  long first_number_ = 0;        ///< The `FrameTime::number` of this source's first frame.
  std::shared_ptr<const SolvedClip> solved_;
  std::unique_ptr<Feed> feed_;
  TrackingResult result_;
  DisplayResult shown_;
  FrameTime time_;
  double clock_lead_ = 0;
  std::optional<std::chrono::steady_clock::time_point> started_;  ///< Of the frame that waits for `process`.
  std::optional<float> sent_after_ms_;
  Tally tally_;
  std::optional<NextInterruption> hurry_;  ///< During a solve.
  std::optional<SolveSummary> summary_;
  std::string world_failure_;
  std::exception_ptr failure_;
};

}  // namespace orrery::app
