// One run: frames from the source, through the engine, to the outputs.
#pragma once

#include "board_finder.hpp"
#include "engine.hpp"
#include "inputs.hpp"
#include "media/frame_queue.hpp"
#include "outputs.hpp"
#include "timings.hpp"

namespace orrery::app {

class FrameLoop {
 public:
  FrameLoop(const RunOptions& options, Inputs inputs, render::DeviceOptions device);

  const SourceInfo& source() const { return source_->info(); }
  const std::string& description() const { return engine_.description(); }
  /// Of the last frame.
  const FrameResult& result() const { return result_; }
  /// The vision's stages, then the renderer's passes. Only while a window is drawn.
  std::vector<StageTime> stage_times();
  long frames() const { return frames_; }
  long frames_with_pose() const { return frames_with_pose_; }
  /// Of those whose pose is only a rotation, since the map last placed the camera.
  long frames_with_parallax() const { return frames_with_parallax_; }
  /// Of the last frame that was lost.
  LostReason last_loss() const { return last_loss_; }
  double seconds() const { return seconds_; }

  /// `--max-frames` was reached, or a signal came.
  bool must_stop() const;
  bool source_ended() { return queue_.ended(); }
  std::optional<Frame> next_frame(std::chrono::milliseconds patience) { return queue_.next(patience); }

  /// Tracks the frame, writes it to the outputs, and starts drawing the window if one is given.
  void process(const Frame& frame, const std::optional<render::WindowDrawing>& window);
  /// Draws the window around the last frame. With `refresh`, the frame first takes up changed settings.
  void redraw(const render::WindowDrawing& window, bool refresh);
  void wait_for_drawing() { engine_.renderer().wait(); }

  /// Refines the map as far as it can, and with `view` waits for the live panorama to show it.
  void settle(bool view);
  void reset();
  /// As the pipeline's.
  bool place_content(Vec2 pixel) { return engine_.pipeline().place_content(pixel); }
  void save_panorama(const std::string& path);
  void save_screenshot(render::WindowDrawing window, const std::string& path);
  void finish();

  FrameSettings settings;

 private:
  std::optional<long> max_frames_;
  bool reads_view_;
  std::unique_ptr<Source> source_;
  BoardFinder boards_;
  Engine engine_;
  Outputs outputs_;
  FrameQueue queue_;  ///< After the engine, whose pinned memory it fills.
  FrameResult result_{};
  long frames_ = 0, frames_with_pose_ = 0, frames_with_parallax_ = 0;
  LostReason last_loss_ = LostReason::kNone;
  double seconds_ = 0;
};

}  // namespace orrery::app
