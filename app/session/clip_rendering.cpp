#include "session/clip_rendering.hpp"

#include <fmt/format.h>

#include <future>

#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "files/files.hpp"

namespace orrery::app {

std::size_t ClipRendering::run(const SolvedClip& clip, Outputs& outputs, const std::function<bool(float)>& goes_on,
                               const Engine* before) const {
  const std::size_t end = std::min(last, clip.seconds.size() - 1) + 1;
  std::unique_ptr<Source> source;
  Plan plan;
  {
    const Unwarned unwarned;
    source = open_run_source(setup.source, options);
    plan = plan_run(options, setup, source->info());
  }
  source->keep_sensor_orientation(is_off_centre(plan.camera));
  plan.camera = to_camera(clip.solution.camera);
  plan.tracker = {.format = plan.tracker.format, .mode = TrackingMode::kTargets, .keep_history = false};
  plan.targets.clear();
  Engine engine(options, plan, render::RendererConfig{.contents = contents_of(models)}, before);
  engine.attach_display(plan.display);

  const std::array buffers{engine.tracker().allocate_frame(), engine.tracker().allocate_frame()};
  const auto read = [&](std::size_t frame) {
    const Unwarned unwarned;
    const std::optional<double> seconds = source->read(buffers.at(frame % 2).get());
    if (!seconds || std::abs(*seconds - clip.seconds[frame]) > kSameFrameSeconds)
      throw FileError(setup.source, fmt::format("frame {} is no longer as it was tracked", frame));
  };
  if (first > 0) source->seek(clip.seconds.at(first));
  const double origin = first > 0 ? clip.seconds.at(first) : 0;
  std::size_t frame = first;
  const auto draw_all = [&] {
    DisplayResult shown;
    std::future<void> reading = std::async(std::launch::async, read, frame);
    for (; frame < end && goes_on(static_cast<float>(frame - first) / static_cast<float>(end - first)); ++frame) {
      reading.get();
      if (frame + 1 < end) reading = std::async(std::launch::async, read, frame + 1);
      const double seconds = clip.seconds[frame];
      engine.start_untracked({buffers.at(frame % 2).get(), seconds}, {.contents = static_cast<int>(models.size())},
                             {&clip.solution, frame});
      const TrackingResult result = engine.finish(render::Drawing{
          .seconds = seconds, .shadows = shadows, .contents = contents_of(models, shown), .read_view = true});
      shown = engine.display()->result();
      outputs.add({static_cast<long>(frame), seconds, seconds - origin}, result, [&] {
        const render::Pixels pixels = engine.renderer().view_pixels();
        return PictureView{pixels.size.width, pixels.size.height, pixels.rgba};
      });
    }
  };
  // With no frame, they must not replace those of a run that worked.
  run_both(draw_all, [&] {
    if (frame > first) outputs.finish({engine.tracker(), clip.journal, {}, 0}, Outputs::Ending::kRun);
  });
  return frame - first;
}

}  // namespace orrery::app
