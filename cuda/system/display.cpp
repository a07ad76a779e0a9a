#include "orrery/display.hpp"

#include "display/occlusion.hpp"
#include "library/arguments.hpp"
#include "system/pipeline.hpp"

namespace orrery {

Display::Display(Tracker& tracker, const DisplayRing& ring, const DisplayOptions& options,
                 std::span<const Target> targets)
    : pipeline_(&Pipeline::of(tracker)) {
  const Arguments arguments("Display");
  arguments.require(!pipeline_->has_display(), "the tracker has one already");
  arguments.require(!ring.slots.empty(), "the ring has no slot");
  arguments.require(targets.size() <= kMaxAllTargets, "there are more than kMaxAllTargets targets");
  pipeline_->attach(ring, options, targets);
}

void Display::prepare(const DisplaySettings& settings, const Handover& handover) {
  pipeline_->prepare(settings, handover);
}
void Display::refresh() { pipeline_->refresh(); }
void Display::pass_on(const Frame& frame) { pipeline_->pass_on(frame); }
DisplayResult Display::result() { return pipeline_->display_result(); }
bool Display::is_behind() { return pipeline_->view_is_behind(); }
void Display::catch_up() { pipeline_->catch_up_view(); }
void Display::show(const Frame& frame) { pipeline_->show(frame); }

void Display::use_solution(const Solution* solution, std::size_t frame) {
  Arguments("Display::use_solution")
      .require(solution == nullptr || (solution->scene && frame < solution->frames.size()),
               "the solution has no such frame");
  pipeline_->use_solution(solution, frame);
}

std::vector<std::size_t> Display::missing_views(const Solution& solution, std::size_t frame) {
  Arguments("Display::missing_views").require(frame < solution.frames.size(), "the solution has no such frame");
  return pipeline_->missing_views(solution, frame);
}

void Display::add_view(const Solution& solution, std::size_t frame, const Frame& picture) {
  Arguments("Display::add_view").require(frame < solution.frames.size(), "the solution has no such frame");
  pipeline_->add_view(solution, frame, picture);
}

DepthMap Display::read_depth() { return pipeline_->read_depth(); }

void Pipeline::attach(const DisplayRing& ring, const DisplayOptions& options, std::span<const Target> targets) {
  wait();
  Exchange::Output* output = &on_device_->output;
  const DisplayStages::Memory memory{&on_device_->frame,   &output->state,   mapper_ ? mapper_->cloud() : nullptr,
                                     &on_device_->display, &output->display, &output->spans};
  display_ = std::make_unique<DisplayStages>(*device_, tracking_, memory, ring, options, targets);
  device_->forget_replays();
}

void Pipeline::prepare(const DisplaySettings& settings, const Handover& handover) {
  wait();
  host_->display.settings = settings;
  handover_ = handover;
}

void Pipeline::refresh() {
  wait();
  keep_up_view(false);
  run(FrameWork::kRefresh);
}

void Pipeline::pass_on(const Frame& frame) {
  wait();
  upload(frame);
  display_->release(handover_, 0, 0);
  under_way_ = UnderWay::kShowing;
}

DisplayResult Pipeline::display_result() {
  wait();
  DisplayResult result = host_->output.display;
  if (const LivePanorama* live = display_->panorama()) result.coverage = live->coverage();
  return result;
}

bool Pipeline::view_is_behind() {
  wait();
  const LivePanorama* live = display_->panorama();
  return live != nullptr && live->behind(*panorama_, *rotation_mapper_, state_);
}

void Pipeline::keep_up_view(bool wait) {
  if (display_ && display_->panorama() != nullptr)
    display_->panorama()->keep_up(*device_, *panorama_, *rotation_mapper_, state_, wait);
}

void Pipeline::catch_up_view() {
  while (view_is_behind()) keep_up_view(true);
  device_->wait();
}

void Pipeline::show(const Frame& frame) {
  wait();
  upload(frame);
  run(FrameWork::kShow);
}

void Pipeline::use_solution(const Solution* solution, std::size_t frame) {
  wait();
  host_->display.solved = solution != nullptr;
  if (solution == nullptr) return;
  host_->display.content = display_->take_solved(*solution, frame, host_->display.settings);
  if (display_->occlusion() != nullptr && host_->display.settings.may_need_depth())
    host_->display.depth.views = display_->occlusion()->solved_views(*solution, frame);
}

bool Pipeline::finds_live_depth() const {
  return display_ && display_->occlusion() != nullptr && !host_->display.solved &&
         host_->display.settings.may_need_depth();
}

void Pipeline::prepare_depth(FrameWork work) {
  DepthInput& input = host_->display.depth;
  if (work != FrameWork::kRefresh) ++input.number;
  if (finds_live_depth())
    input.views = display_->occlusion()->tracked_views(state_, host_->frame.map, keyframe_poses());
}

void Pipeline::offer_view() {
  if (finds_live_depth()) display_->occlusion()->offer_tracked(state_, host_->frame.map, keyframe_poses());
}

std::span<const KeyframePose> Pipeline::keyframe_poses() const {
  return mapper_ ? mapper_->keyframe_poses() : std::span<const KeyframePose>();
}

std::vector<std::size_t> Pipeline::missing_views(const Solution& solution, std::size_t frame) {
  wait();
  Occlusion* occlusion = display_->occlusion();
  return occlusion != nullptr ? occlusion->missing_views(solution, frame) : std::vector<std::size_t>();
}

void Pipeline::add_view(const Solution& solution, std::size_t frame, const Frame& picture) {
  wait();
  if (Occlusion* occlusion = display_->occlusion())
    occlusion->add_view(solution, frame, [&](void* to) { copy_frame(to, picture); });
}

DepthMap Pipeline::read_depth() {
  wait();
  Occlusion* occlusion = display_->occlusion();
  return occlusion != nullptr ? occlusion->read() : DepthMap{};
}

}  // namespace orrery
