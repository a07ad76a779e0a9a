// One run: frames from the source, through the engine, to the outputs. The window can change what it runs on.
#pragma once

#include "camera/calibrations.hpp"
#include "cli/interruption.hpp"
#include "outputs/outputs.hpp"
#include "outputs/solve_summary.hpp"
#include "session/contents.hpp"
#include "session/engine.hpp"
#include "session/feed.hpp"
#include "session/timings.hpp"

namespace orrery::app {

/// Of the frames so far.
struct Tally {
  long frames = 0, with_pose = 0;
  long with_parallax = 0;  ///< Of those whose pose is only a rotation, since the map last gave a position.
  LostReason last_loss = LostReason::kNone;

  void add(const TrackingResult& result);
};

class FrameLoop {
 public:
  /// `reach_device` is called once the inputs and the outputs have been checked.
  FrameLoop(RunOptions options, Setup setup, std::unique_ptr<Source> source,
            const std::function<render::DeviceOptions()>& reach_device = {});

  /// Starts afresh with other targets or another calibration, on the frame that was last tracked; or with a `source`,
  /// on that, after finishing the outputs. The models stay. If it throws, the loop is as it was.
  void change(Setup setup, std::unique_ptr<Source> source);

  const RunOptions& options() const { return options_; }
  const Setup& setup() const { return setup_; }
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
  /// For each target.
  std::span<PlacedModel> models() { return rig_->models; }
  /// If it throws, the old one stays.
  void set_model(std::size_t target, ModelChoice choice);

  /// Whether a frame of this source was tracked. If so, these are of the last.
  bool has_frame() const { return rig_->has_frame; }
  const TrackingResult& result() const { return result_; }
  const DisplayResult& shown() const { return shown_; }
  Camera camera() const { return to_camera(result_.camera); }
  const FrameTime& time() const { return time_; }
  /// The vision's stages, then the renderer's passes. Only while a window is drawn.
  std::vector<StageTime> stage_times();
  const Tally& tally() const { return tally_; }

  /// `--max-frames` was reached, or a signal came.
  bool must_stop() const;

  /// Optional, before `process`: the card then tracks the frame while the panels are built, under the settings as they
  /// are now.
  void start(const SourceFrame& frame);
  /// Tracks the frame, writes it to the outputs, and starts drawing the window if one is given.
  void process(const SourceFrame& frame, const std::optional<render::WindowDrawing>& window);
  /// As the engine's.
  void pass_on(const SourceFrame& frame) { rig_->engine.pass_on({frame.pixels}); }
  /// Draws the window around the last frame. With `refresh`, the frame first takes up changed settings.
  void redraw(const render::WindowDrawing& window, bool refresh);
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
  float max_error_px;
  bool shadows, hides_models = false, reads_view = false;

 private:
  /// All that is made for one source, calibration and set of targets.
  struct Rig {
    Rig(const RunOptions& options, const Setup& setup, const Plan& plan, render::DeviceOptions device,
        const Engine* before);

    std::vector<PlacedModel> models;
    Engine engine;
    Journal journal;
    bool has_frame = false;
  };

  Plan make_plan(const Setup& setup, const SourceInfo& source) const;
  void take_result(TrackingResult result);
  void solve();
  void finish_outputs(Outputs::Ending ending);
  void advance_clock(const SourceFrame& frame);
  render::Drawing drawing(const std::optional<render::WindowDrawing>& window) const;

  RunOptions options_;
  Setup setup_;
  std::unique_ptr<Rig> rig_;
  std::unique_ptr<Outputs> outputs_;
  std::unique_ptr<Feed> feed_;
  TrackingResult result_;
  DisplayResult shown_;
  FrameTime time_;
  double clock_lead_ = 0;
  bool started_ = false;
  Tally tally_;
  std::optional<NextInterruption> hurry_;  ///< During a solve.
  std::optional<SolveSummary> summary_;
  std::exception_ptr failure_;
};

}  // namespace orrery::app
