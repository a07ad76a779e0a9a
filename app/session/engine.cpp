#include "session/engine.hpp"

#include <algorithm>

#include "camera/calibrations.hpp"
#include "cli/backend_choice.hpp"

namespace orrery::app {
namespace {

DisplayMemory hand_over(const render::SlotMemory& memory) {
  return {memory.descriptor, memory.allocation_bytes, memory.mapped, memory.size.width, memory.size.height};
}

DisplayRing hand_over(const render::RingDescription& ring) {
  DisplayRing display{{}, ring.written_semaphore};
  for (const render::SlotDescription& slot : ring.slots)
    display.slots.push_back(
        {hand_over(slot.camera), hand_over(slot.panorama), hand_over(slot.frame), hand_over(slot.depth)});
  return display;
}

/// A barrel lens sees more than a pinhole of its focal length, so content is drawn larger to stay as sharp.
float lens_margin(const Camera& camera) {
  constexpr float kMost = 1.5F;
  if (camera.lens.is_fisheye) return kMost;
  const Vec2 size = to_vec2(camera.width, camera.height);
  const float span = camera.from_pixel({size.x - 0.5F, -0.5F}).x - camera.from_pixel({-0.5F, -0.5F}).x;
  return clamp(span * camera.fx / size.x, 1.0F, kMost);
}

std::unique_ptr<Tracker> make_tracker(const Plan& plan, bool cuda) {
  TrackerOptions options = plan.tracker;
  options.backend = cuda ? BackendKind::kCuda : BackendKind::kCpu;
  if (cuda) shrink_cuda_stack();
  auto tracker = std::make_unique<Tracker>(options);
  for (const Target& target : plan.targets) tracker->add_target(target);
  return tracker;
}

}  // namespace

Engine::Engine(const RunOptions& options, const Plan& plan, std::optional<render::RendererConfig> drawing,
               const Engine* before)
    : live_(plan.tracker.live) {
  const BackendChoice choice(options.backend);
  const CudaProbe& cuda = choice.cuda;
  backend_ = choice.name();
  description_ = "tracking " + choice.description;

  // Each takes some tenths of a second to start.
  std::future<std::unique_ptr<Tracker>> tracker =
      std::async(std::launch::async, make_tracker, std::cref(plan), cuda.usable);
  if (drawing) {
    drawing->frame = {plan.camera.width, plan.camera.height};
    const bool may_distort =
        plan.tracker.camera && plan.tracker.camera->estimate_distortion && plan.tracker.mode != TrackingMode::kTargets;
    if (plan.camera.lens.distorts() || plan.camera.skew != 0 || may_distort)
      drawing->lens_margin = lens_margin(plan.camera);
    panorama_ = drawing->panorama;
    has_margin_ = drawing->lens_margin.has_value();
    fisheye_ = plan.camera.lens.is_fisheye;
    drawing->device.name = options.vulkan_device;
    if (cuda.usable && !options.no_sharing) drawing->device.share_with = cuda.uuid;
    renderer_ = std::make_unique<render::Renderer>(*drawing, before == nullptr ? nullptr : before->renderer_.get());
    description_ += ", drawing on " + renderer_->device_name();
    if (const std::string format = renderer_->swapchain_format(); !format.empty()) description_ += " in " + format;
    if (renderer_->shares_memory()) {
      description_ += " through shared memory";
    } else if (cuda.usable) {
      description_ += options.no_sharing
                          ? "; frames are copied through the host"
                          : "; that device cannot share CUDA's memory, so frames are copied through the host";
    }
  }
  tracker_ = tracker.get();
}

void Engine::attach_display(const DisplayOptions& options, std::span<const Target> targets) {
  display_ = std::make_unique<Display>(*tracker_, hand_over(renderer_->describe_slots()), options, targets);
}

void Engine::prepare(DisplaySettings settings, SolvedFrameRef solved) {
  if (!display_) return;
  const Solution* solution = solved.solution;
  const bool fisheye = solution != nullptr ? solution->camera.lens_model == LensModel::kFisheye : fisheye_;
  const bool bent =
      solution != nullptr ? norm(solution->readout) > 0 || to_camera(solution->camera).lens.distorts() : rolls_;
  layer_ = has_margin_ || bent ? LayerShape::kBent : LayerShape::kFlat;
  if (has_margin_ && fisheye) layer_ = LayerShape::kPyramid;
  settings.layer = layer_;
  ticket_ = renderer_->claim_slot();
  panorama_used_ = {std::min(settings.view_width, panorama_.width), std::min(settings.view_height, panorama_.height)};
  display_->prepare(settings, {ticket_.slot, ticket_.written});
  display_->use_solution(solution, solved.index);
}

void Engine::start_untracked(const Frame& frame, const DisplaySettings& settings, SolvedFrameRef solved) {
  prepare(settings, solved);
  display_->show(frame);
}

void Engine::start(const Frame* frame, const DisplaySettings& settings, SolvedFrameRef solved) {
  prepare(settings, solved);
  if (frame != nullptr) {
    tracker_->submit(*frame);
  } else {
    display_->refresh();
  }
}

void Engine::play_videos(render::Drawing& drawing) {
  std::erase_if(players_, [&](const auto& entry) {
    return std::ranges::count(drawing.contents, entry.first, &render::Content::model) == 0;
  });
  for (render::Content& content : drawing.contents) {
    const std::shared_ptr<const render::Model>& model = content.model;
    if (!model || model->video.empty() || content.hidden) continue;
    // A live player is asked once, since it might have a newer frame the next time.
    const render::Content& first = *std::ranges::find_if(
        drawing.contents, [&](const render::Content& other) { return other.model == model && !other.hidden; });
    VideoPlayer& player = players_.try_emplace(model, model->video, model->textures.front().size, live_).first->second;
    content.frame = &first == &content ? player.frame_at(drawing.seconds) : first.frame;
  }
}

TrackingResult Engine::finish(std::optional<render::Drawing> drawing) {
  if (drawing) {
    play_videos(*drawing);
    if (!renderer_->shares_memory()) tracker_->wait();  // There is no semaphore to wait on.
    drawing->frame = ticket_;
    drawing->panorama_used = panorama_used_;
    drawing->bent = layer_ != LayerShape::kFlat;
    drawing->pyramid = layer_ == LayerShape::kPyramid;
    renderer_->draw(*drawing);
  }
  TrackingResult result = tracker_->wait();
  fisheye_ = result.camera.lens_model == LensModel::kFisheye;
  rolls_ = norm(result.readout) > 0;
  return result;
}

void Engine::pass_on(const Frame& frame) {
  const render::SlotTicket ticket = renderer_->claim_slot();
  display_->prepare({}, {ticket.slot, ticket.written});
  display_->pass_on(frame);
  if (!renderer_->shares_memory()) tracker_->wait();
  renderer_->pass_on(ticket);
  tracker_->wait();
  renderer_->wait();
}

}  // namespace orrery::app
