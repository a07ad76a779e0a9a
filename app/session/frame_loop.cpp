#include "session/frame_loop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/interruption.hpp"
#include "cli/report.hpp"
#include "cli/run_options.hpp"
#include "demo/demo.hpp"
#include "formats/calibration.hpp"
#include "math/image.hpp"
#include "media/video_outlet.hpp"
#include "outputs/output_checks.hpp"

namespace orrery::app {
namespace {

std::vector<PlacedModel> place_models(const Setup& setup, const Plan& plan) {
  std::vector<PlacedModel> models;
  extend_models(setup, plan, plan.anchor_count, models);
  return models;
}

bool has_window(const RunOptions& options) {
  return !options.headless || options.benchmark || !options.outputs.screenshot.empty();
}

std::optional<render::RendererConfig> plan_drawing(const RunOptions& options, TrackMode track,
                                                   const std::vector<PlacedModel>& models,
                                                   render::DeviceOptions device) {
  const bool window = has_window(options);
  if (!window && !Outputs::want_shown_frames(options.outputs)) return std::nullopt;
  return render::RendererConfig{.device = std::move(device),
                                .panorama = window && track != TrackMode::kTarget && track != TrackMode::kFlat
                                                ? kLargestPanoramaView
                                                : render::Size{},
                                .contents = contents_of(models)};
}

bool keeps_journal(const RunOptions& options) {
  return !options.headless || Outputs::want_journal(options.outputs) || !options.outputs.scene.empty();
}

bool may_draw_twice(const RunOptions& options) {
  return Outputs::want_shown_frames(options.outputs) && !options.one_pass && !(options.headless && options.loop) &&
         !is_real_time(outlet_kind(options.outputs.record));
}

std::shared_ptr<Mosaic> make_mosaic(const RunOptions& options, const Setup& setup, const TrackerOptions& tracker,
                                    BackendKind backend) {
  const bool saved = !options.outputs.panorama.empty() && !is_photo_set(setup, tracker.photos.value_or(0));
  if (setup.track != TrackMode::kFlat || !(saved || has_window(options))) return nullptr;
  const FrameFormat& format = tracker.format;
  return std::make_shared<Mosaic>(PhotoSetOptions{.camera = tracker.camera,
                                                  .mask = tracker.mask,
                                                  .mask_width = format.width,
                                                  .backend = backend,
                                                  .seed = tracker.seed},
                                  format.width, format.height);
}

std::shared_ptr<const SolvedClip> fit_solve(const RunOptions& options, const Setup& setup, const Plan& plan) {
  if (!setup.solve) return nullptr;
  // Such outputs are to have only the frames that are played.
  if (Outputs::want_solution(options.outputs) &&
      options.max_frames.value_or(LONG_MAX) < std::ssize(setup.solve->seconds))
    return nullptr;
  const Solution& solution = setup.solve->solution;
  if (solution.camera.width != plan.camera.width || solution.camera.height != plan.camera.height ||
      solution.world_from_targets.size() != plan.targets.size()) {
    warn(setup.scene + ": its solve is not used, since it is of other frames or targets");
    return nullptr;
  }
  return std::make_shared<const SolvedClip>(
      SolvedClip{solution, {plan.targets, setup.solve->seconds}, setup.solve->seconds, true});
}

}  // namespace

void Tally::add(const TrackingResult& result) {
  ++frames;
  mirrored = mirrored || std::ranges::any_of(result.targets, &TargetResult::mirrored);
  in_world += result.state != TrackingState::kLost && result.frame_of_reference == 0 ? 1 : 0;
  if (result.state == TrackingState::kLost) {
    last_loss = result.reason;
    return;
  }
  ++with_pose;
  with_parallax += result.parallax ? 1 : 0;
  if (result.state == TrackingState::kWorld) with_parallax = 0;
}

FrameLoop::Rig::Rig(const RunOptions& options, const Setup& setup, Plan own, render::DeviceOptions device, bool draws,
                    bool is_clip, const Engine* before)
    : plan(std::move(own)),
      models(place_models(setup, plan)),
      engine(options, plan, plan_drawing(options, setup.track, models, std::move(device)), before),
      journal(plan.targets, !is_clip && (!options.headless || !options.outputs.colmap.empty())),
      kept(is_clip ? fit_solve(options, setup, plan) : nullptr),
      mosaic(make_mosaic(options, setup, plan.tracker, engine.tracker().backend())),
      has_history(plan.tracker.keep_history) {
  if (draws) engine.attach_display(plan.display, plan.targets);
  if (is_clip) views.emplace(options, setup, plan, true);
}

FrameLoop::FrameLoop(RunOptions options, Setup setup, std::unique_ptr<Source> source,
                     const std::function<render::DeviceOptions()>& reach_device)
    : settings(options.settings),
      colmap(options.colmap),
      options_(std::move(options)),
      setup_(std::move(setup)),
      sender_(options_.receivers) {
  check_tracked_for(options_.outputs, setup_.track);
  two_passes_ = may_draw_twice(options_) && app::is_clip(setup_.source, source->info());
  const Plan plan = make_plan(setup_, source->info());
  check_outputs(options_.outputs, plan.files, options_.overwrite);
  result_.camera = to_calibration(plan.camera);
  source->keep_sensor_orientation(is_off_centre(plan.camera));
  rig_ = std::make_unique<Rig>(options_, setup_, plan, reach_device ? reach_device() : render::DeviceOptions{},
                               has_window(options_) || (Outputs::want_shown_frames(options_.outputs) && !two_passes_),
                               app::is_clip(setup_.source, source->info()), nullptr);
  // The window's tools and the search for chessboards and markers read frames on the host.
  const bool card_may_decode =
      options_.headless && rig_->engine.backend() == "cuda" &&
      std::ranges::none_of(plan.targets, [](const Target& target) { return target.chessboard || target.markers; });
  feed_ = std::make_unique<Feed>(std::move(source), tracker(), options_.decoder, card_may_decode);
  OutputPaths paths = options_.outputs;
  if (two_passes_) {
    second_pass_ = std::make_unique<Outputs>(Outputs::of_shown_frames(paths), this->source(), rig_->engine.backend());
    paths.frames = paths.record = paths.depth = "";
  }
  outputs_ = std::make_unique<Outputs>(paths, this->source(), rig_->engine.backend());
  take_switches();
  catch_signals();
}

void FrameLoop::take_switches() {
  max_error_px = setup_.max_error_px;
  shadows = setup_.shadows;
  settings.occlusion = setup_.occlusion;
  world = setup_.world;
  setup_.solve.reset();  // The rig has its own.
}

Setup FrameLoop::current_setup() const {
  Setup setup = setup_;
  setup.scene.clear();
  setup.max_error_px = max_error_px;
  setup.shadows = shadows;
  setup.occlusion = settings.occlusion;
  setup.world = world;
  setup.models.resize(std::max(setup.models.size(), models().size()));
  std::ranges::transform(models(), setup.models.begin(), &PlacedModel::choice);
  return setup;
}

Plan FrameLoop::make_plan(const Setup& setup, const SourceInfo& source) const {
  Plan plan = plan_run(options_, setup, source);
  plan.tracker.keep_history = keeps_journal(options_) || two_passes_;
  // So that anchors can be placed in the saved solve.
  plan.tracker.expects_anchors |=
      options_.headless && !options_.outputs.scene.empty() && app::is_clip(setup.source, source);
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
  const Plan plan = make_plan(setup, source ? source->info() : this->source());
  OutputPaths pending = outputs_->paths();
  if (second_pass_) {
    pending.frames = second_pass_->paths().frames;
    pending.record = second_pass_->paths().record;
    pending.depth = second_pass_->paths().depth;
  }
  check_tracked_for(pending, setup.track);
  pending.screenshot = options_.outputs.screenshot;
  check_outputs(pending, plan.files, true);  // Whose files they are was settled at the start.
  auto rig = std::make_unique<Rig>(options_, setup, plan, render::DeviceOptions{}, true,
                                   app::is_clip(setup.source, source ? source->info() : this->source()), &rig_->engine);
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
    solved_.reset();
    first_number_ = tally_.frames;
    time_ = {};
    clock_lead_ = 0;
  }
  // The model leaves its automatic anchor for a target, of which the old solve knows nothing.
  if (solved_ && solved_->solution.automatic_anchor && !setup.is_loose()) solved_.reset();
  rig_ = std::move(rig);
  setup_ = std::move(setup);
  take_switches();
  outputs_->restart();
  result_ = {.camera = to_calibration(plan.camera)};
  shown_ = {};
  use_solved(solved_);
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

Footage FrameLoop::footage() const {
  return source().live || setup_.source == kDemoName ? Footage::kBeingFilmed : Footage::kRecorded;
}

void FrameLoop::forget_history() {
  const OutputPaths& paths = outputs_->paths();
  if (!paths.map.empty() || !paths.panorama.empty() || (Outputs::want_solution(paths) && !rig_->kept) ||
      (!is_clip() && !options_.outputs.scene.empty()))
    return;
  tracker().forget_history();
  rig_->journal.restart();
  rig_->has_history = false;
}

void FrameLoop::adopt_saved(std::shared_ptr<const SavedMap> map, std::vector<AnchorChoice> anchors) {
  setup_.map = std::move(map);
  setup_.anchors = anchors;
  take_anchors(setup_.map.get(), std::move(anchors), rig_->plan);
}

void FrameLoop::place_anchor(int index, Vec2 pixel, std::span<const PixelDepth> depths) {
  std::erase_if(rig_->plan.anchors, [&](const AnchorChoice& anchor) { return anchor.index == index; });
  tracker().place_anchor(index, pixel, depths);
}

void FrameLoop::use_solved(std::shared_ptr<const SolvedClip> clip) {
  solved_ = std::move(clip);
  if (solved_ && !solved_->solution.automatic_anchor) expect_anchors(solved_->solution.frames.front().anchors.size());
}

std::optional<std::size_t> FrameLoop::solved_frame() const {
  if (!solved_) return std::nullopt;
  const std::size_t frame = solved_->frame_at(time_.seconds);
  return std::abs(solved_->seconds[frame] - time_.seconds) < kSameFrameSeconds ? std::optional(frame) : std::nullopt;
}

bool FrameLoop::lacks_views() {
  const std::optional<std::size_t> frame = solved_frame();
  return frame && rig_->views && display() != nullptr && (settings.may_need_depth() || outputs_->want_depth()) &&
         !display()->missing_views(solved_->solution, *frame).empty();
}

bool FrameLoop::is_behind() { return display()->is_behind() || lacks_views(); }

void FrameLoop::start_engine(const Frame* frame, bool jumped) {
  tracker().set_max_error_px(max_error_px);
  if (display() != nullptr) describe_contents(drawing(std::nullopt).contents, time_.seconds, settings);
  const std::optional<std::size_t> solved = solved_frame();
  if (solved && rig_->views && !jumped && lacks_views()) {
    try {
      rig_->views->supply_views(*solved_, *solved, *display());
    } catch (const FileError& error) {
      rig_->views.reset();
      warn(std::string(error.what()) + ", so its depth cannot be found");
    }
  }
  DisplaySettings wanted = settings;
  wanted.whole_depth |= outputs_->want_depth();
  rig_->engine.start(frame, wanted, solved ? SolvedFrameRef{&solved_->solution, *solved} : SolvedFrameRef{});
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
  const auto now = std::chrono::steady_clock::now();
  advance_clock(frame);
  const Frame input{frame.pixels, time_.clock};
  start_engine(&input, frame.jumped);
  started_ = now;
}

/// Drawing is then submitted after the tracking, and not beside it, so that the card does nothing else first.
void FrameLoop::send_pose() {
  sender_.send(time_.number, tracker().wait());
  sent_after_ms_ = std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - *started_).count();
}

void FrameLoop::process(const SourceFrame& frame, const std::optional<render::WindowDrawing>& window) {
  if (!started_) start(frame);
  if (sender_.has_receiver()) send_pose();
  started_.reset();
  // An anchor shows in its own frame.
  if (place_chosen_anchors(rig_->plan, time_.number - first_number_, time_.seconds, tracker()) && display() != nullptr)
    start_engine(nullptr);
  const bool writes_view = outputs_->want_view();
  std::optional<render::Drawing> wanted;
  if (window || writes_view || reads_view) (wanted = drawing(window))->read_view |= writes_view;
  take_result(rig_->engine.finish(wanted));
  rig_->has_frame = true;
  if (mosaic()) mosaic()->add_frame([this] { return tracker().read_frame(); });
  if (!tally_.mirrored && std::ranges::any_of(result_.targets, &TargetResult::mirrored))
    warn(describe(LostReason::kMirrored));
  tally_.add(result_);
  if (options_.headless && !options_.loop && !source().live && has_history()) seconds_.push_back(time_.seconds);
  if (keeps_journal(options_) && has_history()) rig_->journal.add(time_, result_, tracker());
  outputs_->add(
      time_, result_, [this] { return view_picture(); },
      [this] {
        return FrameDepth{display()->read_depth(), result_.state == TrackingState::kTarget || result_.metric};
      });
}

void FrameLoop::take_result(TrackingResult result) {
  result_ = std::move(result);
  if (display() != nullptr) shown_ = display()->result();
}

void FrameLoop::redraw(const render::WindowDrawing& window, bool refresh) {
  if ((refresh || is_behind()) && has_frame()) {
    start_engine(nullptr);
    take_result(rig_->engine.finish(drawing(window)));
  } else {
    renderer().draw({.window = window});
  }
}

std::vector<PixelDepth> FrameLoop::depths_about(Vec2 pixel) {
  constexpr int kReach = 2;
  constexpr float kStep = 0.008F;  // Of the diagonal.
  const bool whole = std::exchange(settings.whole_depth, true);
  start_engine(nullptr);
  settings.whole_depth = whole;
  take_result(rig_->engine.finish(std::nullopt));
  const DepthMap map = display()->read_depth();
  const Image<const float> image{map.depths.data(), map.width, map.height};
  const Camera lens = shown_camera();
  std::vector<PixelDepth> depths;
  for (int i = 0; i < square(2 * kReach + 1); ++i) {
    const Vec2 own =
        pixel + (kStep * diagonal(lens)) * to_vec2(i % (2 * kReach + 1) - kReach, i / (2 * kReach + 1) - kReach);
    if (const float depth = image.clamped(round_to_int(own.x), round_to_int(own.y)); depth > 0 && lens.shows(own))
      depths.push_back({own, depth * norm(to_ray(lens.from_pixel(own)))});
  }
  return depths;
}

PictureView FrameLoop::view_picture() { return to_view(renderer().view_pixels()); }
PictureView FrameLoop::window_picture() { return to_view(renderer().window_pixels()); }

void FrameLoop::reset() {
  tracker().reset();
  rig_->mosaic = make_mosaic(options_, setup_, rig_->plan.tracker, tracker().backend());
  rig_->has_history = rig_->plan.tracker.keep_history;
  rig_->journal.restart();
  outputs_->restart();
}

void FrameLoop::settle(bool view) {
  tracker().settle();
  if (view) display()->catch_up();
  if (has_frame()) take_result(tracker().wait());
}

}  // namespace orrery::app
