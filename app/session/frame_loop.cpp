#include "session/frame_loop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/interruption.hpp"
#include "cli/report.hpp"
#include "formats/calibration.hpp"
#include "outputs/output_checks.hpp"

namespace orrery::app {
namespace {

std::vector<PlacedModel> place_models(const Setup& setup, const Plan& plan) {
  std::vector<PlacedModel> models;
  models.reserve(plan.target_sizes_m.size());
  for (const Vec2 size : plan.target_sizes_m)
    models.emplace_back(setup.models[std::min(models.size(), setup.models.size() - 1)], size);
  return models;
}

std::vector<render::Content> contents_of(const std::vector<PlacedModel>& models, const DisplayResult& shown = {}) {
  std::vector<render::Content> contents(models.size());
  for (std::size_t i = 0; i < models.size(); ++i) contents[i] = models[i].content(shown.contents.at(i));
  return contents;
}

std::optional<render::RendererConfig> plan_drawing(const RunOptions& options, const std::vector<PlacedModel>& models,
                                                   render::DeviceOptions device) {
  const bool window = !options.headless || options.benchmark || !options.outputs.screenshot.empty();
  if (!window && !Outputs::want_view(options.outputs)) return std::nullopt;
  return render::RendererConfig{
      .device = std::move(device),
      .panorama = window && options.track != TrackMode::kTarget ? kLargestPanoramaView : render::Size{},
      .contents = contents_of(models)};
}

bool keeps_journal(const RunOptions& options) { return !options.headless || Outputs::want_journal(options.outputs); }

PictureView to_view(const render::Pixels& pixels) { return {pixels.size.width, pixels.size.height, pixels.rgba}; }

}  // namespace

void Tally::add(const TrackingResult& result) {
  ++frames;
  if (result.state == TrackingState::kLost) {
    last_loss = result.reason;
    return;
  }
  ++with_pose;
  with_parallax += result.parallax ? 1 : 0;
  if (result.state == TrackingState::kWorld) with_parallax = 0;
}

FrameLoop::Rig::Rig(const RunOptions& options, const Setup& setup, const Plan& plan, render::DeviceOptions device,
                    const Engine* before)
    : models(place_models(setup, plan)),
      engine(options, plan, plan_drawing(options, models, std::move(device)), before),
      journal(plan.targets, !options.headless || !options.outputs.colmap.empty()) {}

FrameLoop::FrameLoop(RunOptions options, Setup setup, std::unique_ptr<Source> source,
                     const std::function<render::DeviceOptions()>& reach_device)
    : settings(options.settings),
      max_error_px(options.max_error_px),
      shadows(!options.no_shadow),
      options_(std::move(options)),
      setup_(std::move(setup)) {
  const Plan plan = make_plan(setup_, source->info());
  check_outputs(options_.outputs, plan.files, options_.overwrite);
  result_.camera = to_calibration(plan.camera);
  source->keep_sensor_orientation(is_off_centre(plan.camera));
  rig_ =
      std::make_unique<Rig>(options_, setup_, plan, reach_device ? reach_device() : render::DeviceOptions{}, nullptr);
  // The window's tools and the search for chessboards read frames on the host.
  const bool card_may_decode =
      options_.headless && rig_->engine.backend() == "cuda" &&
      std::ranges::none_of(plan.targets, [](const Target& target) { return target.chessboard.has_value(); });
  feed_ = std::make_unique<Feed>(std::move(source), tracker(), options_.decoder, card_may_decode);
  outputs_ = std::make_unique<Outputs>(options_.outputs, this->source(), rig_->engine.backend());
  catch_signals();
}

Plan FrameLoop::make_plan(const Setup& setup, const SourceInfo& source) const {
  Plan plan = plan_run(options_, setup, source);
  plan.tracker.keep_history = keeps_journal(options_);
  plan.tracker.on_progress = [this](float share) {
    show_solve_progress(share);
    return !hurry_ || !hurry_->came();
  };
  if (options_.verbose) {
    plan.tracker.on_decision = [first = tally_.frames](const Decision& decision) {
      say(fmt::format("frame {}: {}: {}", first + decision.frame, decision.stage, decision.text));
    };
  }
  return plan;
}

void FrameLoop::change(Setup setup, std::unique_ptr<Source> source) {
  setup.models.clear();
  for (const PlacedModel& model : models()) setup.models.push_back(model.choice);
  const Plan plan = make_plan(setup, source ? source->info() : this->source());
  OutputPaths pending = outputs_->paths();
  pending.screenshot = options_.outputs.screenshot;
  check_outputs(pending, plan.files, true);  // Whose files they are was settled at the start.
  auto rig = std::make_unique<Rig>(options_, setup, plan, render::DeviceOptions{}, &rig_->engine);
  for (std::size_t i = 0; i < std::min(rig->models.size(), models().size()); ++i) {
    if (norm(rig->models[i].target_size_m() - models()[i].target_size_m()) == 0)
      rig->models[i].placement = models()[i].placement;
  }
  (source ? source : feed_->source)->keep_sensor_orientation(is_off_centre(plan.camera));
  if (source) {
    auto feed = std::make_unique<Feed>(std::move(source), rig->engine.tracker(), BackendKind::kCpu, false);
    try {
      finish_outputs(Outputs::Ending::kSource);
    } catch (const FileError& error) {
      warn(error.what());
      failure_ = std::current_exception();
    }
    feed_ = std::move(feed);
    time_ = {};
    clock_lead_ = 0;
  }
  rig_ = std::move(rig);
  setup_ = std::move(setup);
  outputs_->restart();
  result_ = {.camera = to_calibration(plan.camera)};
  shown_ = {};
  if (feed_->last && !must_stop()) process({feed_->last->pixels, feed_->last->seconds, true}, std::nullopt);
}

void FrameLoop::set_model(std::size_t target, ModelChoice choice) {
  std::vector<PlacedModel> models = rig_->models;
  models.at(target) = {std::move(choice), models.at(target).target_size_m()};
  renderer().set_contents(contents_of(models));
  rig_->models = std::move(models);
}

std::vector<StageTime> FrameLoop::stage_times() {
  const render::PassTimes passes = renderer().pass_times();
  std::vector<StageTime> times;
  times.reserve(kStageNames.size() + passes.size());
  for (std::size_t i = 0; i < kStageNames.size(); ++i) times.push_back({kStageNames[i], result_.stage_ms[i]});
  for (std::size_t i = 0; i < passes.size(); ++i) times.push_back({render::kPassNames[i], passes[i]});
  return times;
}

bool FrameLoop::must_stop() const { return interrupted() || tally_.frames == options_.max_frames; }

/// To the tracker, a seek is a cut in a video that runs on.
void FrameLoop::advance_clock(const SourceFrame& frame) {
  constexpr double kLongestCut = 0.5;
  if (frame.jumped && feed_->last) {
    const double cut =
        std::max(std::min(std::abs(frame.seconds - time_.seconds), kLongestCut), 1 / source().frame_rate);
    clock_lead_ = time_.clock + cut - frame.seconds;
  }
  time_ = {tally_.frames, frame.seconds, frame.seconds + clock_lead_};
  feed_->last = frame;
}

render::Drawing FrameLoop::drawing(const std::optional<render::WindowDrawing>& window) const {
  render::Drawing drawing{.seconds = time_.seconds,
                          .shadows = shadows,
                          .contents = contents_of(rig_->models, shown_),
                          .read_view = reads_view,
                          .window = window};
  for (render::Content& content : drawing.contents) content.hidden = hides_models;
  return drawing;
}

void FrameLoop::start(const SourceFrame& frame) {
  advance_clock(frame);
  const Frame input{frame.pixels, time_.clock};
  tracker().set_max_error_px(max_error_px);
  rig_->engine.start(&input, settings);
  started_ = true;
}

void FrameLoop::process(const SourceFrame& frame, const std::optional<render::WindowDrawing>& window) {
  if (!started_) start(frame);
  started_ = false;
  const bool writes_view = outputs_->want_view();
  std::optional<render::Drawing> wanted;
  if (window || writes_view || reads_view) (wanted = drawing(window))->read_view |= writes_view;
  take_result(rig_->engine.finish(wanted));
  rig_->has_frame = true;
  tally_.add(result_);
  if (keeps_journal(options_)) rig_->journal.add(time_, result_, tracker());
  outputs_->add(time_, result_, [this] { return view_picture(); });
}

void FrameLoop::take_result(TrackingResult result) {
  result_ = std::move(result);
  if (display() != nullptr) shown_ = display()->result();
}

void FrameLoop::redraw(const render::WindowDrawing& window, bool refresh) {
  if ((refresh || display()->is_behind()) && has_frame()) {
    tracker().set_max_error_px(max_error_px);
    rig_->engine.start(nullptr, settings);
    take_result(rig_->engine.finish(drawing(window)));
  } else {
    renderer().draw({.window = window});
  }
}

PictureView FrameLoop::view_picture() { return to_view(renderer().view_pixels()); }
PictureView FrameLoop::window_picture() { return to_view(renderer().window_pixels()); }

void FrameLoop::reset() {
  tracker().reset();
  rig_->journal.restart();
  outputs_->restart();
}

void FrameLoop::settle(bool view) {
  tracker().settle();
  if (view) display()->catch_up();
  if (has_frame()) take_result(tracker().wait());
}

void FrameLoop::solve() {
  hurry_.emplace();
  try {
    summary_ = summarise(tracker().solve(SolveFor::kPoses), source().focal_px > 0);
  } catch (const std::exception&) {
    // Each output that needs the solution meets this failure too, and saves what it can.
  }
  hurry_.reset();
}

void FrameLoop::finish_outputs(Outputs::Ending ending) {
  summary_.reset();
  if (Outputs::want_solution(outputs_->paths())) solve();
  outputs_->finish({tracker(), journal(), settings.projection, options_.panorama_width}, ending);
}

void FrameLoop::finish() {
  if (tally_.frames == 0 && !interrupted()) return;  // Empty outputs must not replace those of a run that worked.
  finish_outputs(Outputs::Ending::kRun);
  settle(false);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace orrery::app
