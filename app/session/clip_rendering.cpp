#include "session/clip_rendering.hpp"

#include <future>

#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "files/files.hpp"
#include "session/clip_reader.hpp"

namespace orrery::app {

std::size_t ClipRendering::run(const SolvedClip& clip, Outputs& outputs, const std::function<bool(float)>& goes_on,
                               const Engine* before) const {
  const std::size_t end = std::min(last, clip.seconds.size() - 1) + 1;
  Plan plan;
  {
    const Unwarned unwarned;
    plan = plan_run(options, setup, open_run_source(setup, options)->info());
  }
  ClipReader frames(options, setup, plan, first > 0);
  ClipReader views(options, setup, plan, first > 0);
  plan.camera = to_camera(clip.solution.camera);
  plan.tracker = {.format = plan.tracker.format, .mode = TrackingMode::kTargets, .keep_history = false};
  const std::vector<Target> targets = std::exchange(plan.targets, {});
  Engine engine(options, plan, render::RendererConfig{.contents = contents_of(models)}, before);
  engine.attach_display(plan.display, targets);

  const std::array buffers{engine.tracker().allocate_frame(), engine.tracker().allocate_frame()};
  const auto read = [&](std::size_t frame) { frames.read(clip, frame, buffers.at(frame % 2).get()); };
  const double origin = first > 0 ? clip.seconds.at(first) : 0;
  std::size_t frame = first;
  const auto draw_all = [&] {
    DisplayResult shown;
    std::future<void> reading = std::async(std::launch::async, read, frame);
    for (; frame < end && goes_on(static_cast<float>(frame - first) / static_cast<float>(end - first)); ++frame) {
      reading.get();
      if (frame + 1 < end) reading = std::async(std::launch::async, read, frame + 1);
      const double seconds = clip.seconds[frame];
      const render::Drawing drawing{.seconds = seconds,
                                    .shadows = shadows,
                                    .contents = contents_of(models, shown),
                                    .read_view = outputs.want_view()};
      DisplaySettings settings{.occlusion = occlusion, .whole_depth = outputs.want_depth()};
      describe_contents(drawing.contents, seconds, settings);
      Display& display = *engine.display();
      if (settings.may_need_depth()) views.supply_views(clip, frame, display);
      engine.start_untracked({buffers.at(frame % 2).get(), seconds}, settings, {&clip.solution, frame});
      const TrackingResult result = engine.finish(drawing.read_view ? std::optional(drawing) : std::nullopt);
      shown = display.result();
      const Solution& solution = clip.solution;
      const bool metric = solution.frames[frame].map == 0 && (solution.world_target >= 0 || solution.scaled);
      outputs.add(
          {static_cast<long>(frame), seconds, seconds - origin}, result,
          [&] { return to_view(engine.renderer().view_pixels()); },
          [&] {
            return FrameDepth{display.read_depth(), metric};
          });
    }
  };
  // With no frame, they must not replace those of a run that worked.
  run_both(draw_all, [&] {
    if (frame > first) outputs.finish({engine.tracker(), clip.journal, setup, {}}, Outputs::Ending::kRun);
  });
  return frame - first;
}

}  // namespace orrery::app
