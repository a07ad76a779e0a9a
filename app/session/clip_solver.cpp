#include "session/clip_solver.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "session/engine.hpp"

namespace orrery::app {

ClipSolver::ClipSolver(const RunOptions& options, const Setup& setup)
    : result_(std::async(std::launch::async, [=, this] { return run(options, setup); })) {}

ClipSolver::~ClipSolver() {
  hurried_ = abandoned_ = true;
  result_.wait();
}

std::shared_ptr<const SolvedClip> ClipSolver::solved_or_null() const {
  try {
    return result_.get();
  } catch (const std::exception&) {
    return nullptr;
  }
}

std::shared_ptr<const SolvedClip> ClipSolver::run(const RunOptions& options, const Setup& setup) {
  constexpr float kTracking = 0.7F;  // Of the work.
  constexpr int kNiceness = 3;       // The window comes first.
  setpriority(PRIO_PROCESS, gettid(), kNiceness);
  const Unwarned unwarned;  // The window reads the same file.
  const std::unique_ptr<Source> source = open_run_source(setup, options);
  Plan plan = plan_run(options, setup, source->info());
  plan.tracker.expects_anchors = true;
  plan.tracker.on_progress = [&](float share) {
    progress_ = kTracking + (1 - kTracking) * share;
    return !hurried_;
  };
  source->keep_sensor_orientation(is_off_centre(plan.camera));
  Engine engine(options, plan, std::nullopt);
  Tracker& tracker = engine.tracker();
  auto clip = std::make_shared<SolvedClip>(SolvedClip{{}, {plan.targets, false}, {}});
  const std::shared_ptr<std::uint8_t> pixels = tracker.allocate_frame();
  const long known = std::min(source->info().frames, options.max_frames.value_or(LONG_MAX));
  for (long frame = 0; frame != options.max_frames && !hurried_; ++frame) {
    std::optional<double> seconds;
    try {
      seconds = source->read(pixels.get());
    } catch (const FileError&) {
      if (frame == 0) throw;  // Otherwise the frames before the damage are solved, and the window reports it.
    }
    clip->whole = !seconds;
    if (!seconds) break;
    clip->journal.add({frame, *seconds, *seconds}, tracker.track({pixels.get(), *seconds}), tracker);
    place_chosen_anchors(plan, frame, *seconds, tracker);
    clip->seconds.push_back(*seconds);
    progress_ = kTracking * static_cast<float>(frame) / static_cast<float>(std::max(known, frame + 1));
  }
  if (abandoned_ || clip->seconds.empty()) throw FileError(setup.source, "no frame was solved");
  clip->solution = tracker.solve();
  clip->whole = clip->whole && !clip->solution.hurried;
  return clip;
}

}  // namespace orrery::app
