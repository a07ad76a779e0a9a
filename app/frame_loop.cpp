#include "frame_loop.hpp"

#include "interruption.hpp"

namespace orrery::app {
namespace {

std::optional<render::RendererConfig> plan_drawing(const RunOptions& options, std::vector<render::Content> contents,
                                                   render::DeviceOptions device) {
  const bool window = !options.headless || options.benchmark || !options.outputs.screenshot.empty();
  if (!window && !Outputs::want_view(options.outputs)) return std::nullopt;
  return render::RendererConfig{
      .device = std::move(device),
      .panorama = window && options.track != TrackMode::kTarget ? kPanoramaView : render::Size{},
      .contents = std::move(contents)};
}

std::vector<std::uint8_t*> allocate_frames(Pipeline& pipeline) {
  std::vector<std::uint8_t*> buffers(FrameQueue::kBuffers);
  for (std::uint8_t*& buffer : buffers) buffer = pipeline.allocate_frame();
  return buffers;
}

PictureView to_view(const render::Pixels& pixels) { return {pixels.size.width, pixels.size.height, pixels.rgba}; }

}  // namespace

FrameLoop::FrameLoop(const RunOptions& options, Inputs inputs, render::DeviceOptions device)
    : settings(options.settings),
      max_frames_(options.max_frames),
      reads_view_(Outputs::want_view(options.outputs)),
      source_(std::move(inputs.source)),
      boards_(std::move(inputs.boards), inputs.vision.format),
      engine_(options, inputs.vision, plan_drawing(options, std::move(inputs.contents), std::move(device))),
      outputs_(options.outputs, source_->info(), inputs.vision, engine_.backend()),
      queue_(*source_, allocate_frames(engine_.pipeline())) {
  result_.tracker.camera = inputs.vision.camera;
  catch_signals();
}

std::vector<StageTime> FrameLoop::stage_times() {
  const render::PassTimes passes = engine_.renderer().pass_times();
  std::vector<StageTime> times;
  times.reserve(kStages + passes.size());
  for (int i = 0; i < kStages; ++i) times.push_back({kStageNames[i], result_.stage_ms[i]});
  for (std::size_t i = 0; i < passes.size(); ++i) times.push_back({render::kPassNames[i], passes[i]});
  return times;
}

bool FrameLoop::must_stop() const { return interrupted() || frames_ == max_frames_; }

void FrameLoop::process(const Frame& frame, const std::optional<render::WindowDrawing>& window) {
  seconds_ = frame.seconds;
  std::optional<render::Drawing> drawing;
  if (window || reads_view_) drawing = {.seconds = seconds_, .read_view = reads_view_, .window = window};
  InputFrame input{frame.pixels, seconds_, {}};
  boards_.find(input, result_.tracker);
  result_ = engine_.run(&input, settings, drawing);
  outputs_.add_pose(frames_, seconds_, result_.tracker, engine_.pipeline());
  if (reads_view_) outputs_.add_view(frames_, seconds_, to_view(engine_.renderer().view_pixels()));
  ++frames_;
  if (result_.tracker.state == TrackingState::kLost) {
    last_loss_ = result_.tracker.reason;
  } else {
    ++frames_with_pose_;
    frames_with_parallax_ += result_.tracker.rotation_in_doubt() ? 1 : 0;
    if (result_.tracker.state == TrackingState::kWorld) frames_with_parallax_ = 0;
  }
}

void FrameLoop::redraw(const render::WindowDrawing& window, bool refresh) {
  const render::Drawing drawing{.seconds = seconds_, .window = window};
  if ((refresh || engine_.pipeline().view_is_behind()) && frames_ > 0) {
    const FrameResult shown = engine_.run(nullptr, settings, drawing);
    result_ = {shown.tracker, result_.stage_ms, shown.coverage};
  } else {
    engine_.renderer().draw(drawing);
  }
}

void FrameLoop::reset() {
  engine_.pipeline().reset();
  outputs_.restart_trajectory();
}

void FrameLoop::save_panorama(const std::string& path) {
  app::save_panorama(engine_.pipeline(), settings.projection, path);
}

void FrameLoop::save_screenshot(render::WindowDrawing window, const std::string& path) {
  window.read_back = true;
  redraw(window, true);
  write_image(path, to_view(engine_.renderer().window_pixels()));
}

void FrameLoop::settle(bool view) {
  engine_.pipeline().settle();
  if (view) engine_.pipeline().catch_up_view();
  if (frames_ == 0) return;
  const FrameResult settled = engine_.pipeline().finish();
  result_ = {settled.tracker, result_.stage_ms, settled.coverage};
}

void FrameLoop::finish() {
  outputs_.finish(engine_.pipeline(), settings.projection);
  settle(false);
}

}  // namespace orrery::app
