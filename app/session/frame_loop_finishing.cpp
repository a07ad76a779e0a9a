// The end of a run: the solve, the outputs that wait for it, and the second pass.
#include <fmt/format.h>

#include "cli/report.hpp"
#include "session/frame_loop.hpp"

namespace orrery::app {

bool FrameLoop::solves() const {
  return second_pass_ || Outputs::want_solution(outputs_->paths()) ||
         (options_.headless && is_clip() && !options_.outputs.scene.empty());
}

bool FrameLoop::needs_no_tracking() const {
  const OutputPaths& paths = options_.outputs;
  return rig_->kept && solves() && !has_window(options_) && !records_live() && !sender_.has_receiver() &&
         (paths.log + paths.panorama + paths.map).empty();
}

std::shared_ptr<const SolvedClip> FrameLoop::solve_whole_clip() {
  if (!is_clip() || !queue().ended() || options_.loop) return nullptr;
  check_anchors();
  solve();
  if (!summary_) return nullptr;
  const Solution solution = tracker().solve();
  return std::make_shared<const SolvedClip>(SolvedClip{solution, journal(), seconds_, !solution.hurried});
}

ShotSetup FrameLoop::shot_setup() const {
  ShotSetup shot{
      .source = source(), .models = rig_->models, .display = rig_->plan.display, .world = world, .colmap = colmap};
  if (!is_clip()) return shot;
  shot.file = file_named(setup_.source);
  shot.reopen = [setup = Setup{{.source = setup_.source}, setup_.mode}, options = options_,
                 keeps = is_off_centre(rig_->plan.camera)] {
    std::unique_ptr<Source> clip = open_run_source(setup, options);
    clip->keep_sensor_orientation(keeps);
    return clip;
  };
  return shot;
}

Solution FrameLoop::solution_to_show() {
  Solution solution = rig_->kept ? rig_->kept->solution : tracker().solve(SolveFor::kPoses);
  try {
    set_world(world, rig_->kept ? rig_->kept->journal : journal(), solution);
  } catch (const std::exception& error) {
    world_failure_ = describe_failure(error);
  }
  return solution;
}

void FrameLoop::solve() {
  hurry_.emplace();
  try {
    const Solution solution = solution_to_show();
    summary_ = summarise(solution, source().focal_px > 0);
    const auto shown = std::ranges::count_if(solution.frames, [](const FrameSolution& frame) {
      return !frame.anchors.empty() && frame.anchors.front().pixel.has_value();
    });
    if (second_pass_ && solution.automatic_anchor && 2 * shown < std::ssize(solution.frames))
      summary_->warnings.push_back(fmt::format(
          "the place that was chosen for the model is in view in only {} frames; --anchor gives another", shown));
    for (const AnchorChoice& anchor : rig_->plan.anchors) {
      if (!anchor.frame || *anchor.frame >= std::ssize(solution.frames)) continue;
      const FramePixel at{static_cast<std::size_t>(*anchor.frame), anchor.pixel};
      if (solution.frames[at.frame].state == TrackingState::kLost)
        summary_->warnings.push_back(fmt::format("frame {} has no pose, so its anchor has no place", at.frame));
      if (solution.lacks_depth(at))
        summary_->warnings.push_back(
            fmt::format("the footage does not tell how far away the anchor at {}:{:.0f},{:.0f} is, so its model may "
                        "slide; place it on or near some detail",
                        at.frame, at.pixel.x, at.pixel.y));
    }
  } catch (const std::exception&) {
    // Each output that needs the solution meets this failure too, and saves what it can.
  }
  hurry_.reset();
}

void FrameLoop::finish_outputs(Outputs::Ending ending) {
  summary_.reset();
  if (solves()) solve();
  outputs_->finish({tracker(), journal(), setup_, panorama_wish(options_, settings.projection), shot_setup(),
                    rig_->kept.get(), mosaic().get()},
                   ending);
}

void FrameLoop::draw_second_pass() {
  if (!second_pass_ || !options_.headless || (seconds_.empty() && !rig_->kept)) return;
  const std::unique_ptr<Outputs> outputs = take_second_pass();
  const NextInterruption stop;
  const auto goes_on = [&](float share) {
    show_render_progress(share);
    return !stop.came();
  };
  ClipRendering pass = rendering();
  pass.last = options_.max_frames.value_or(LONG_MAX) - 1;
  pass.run({solution_to_show(), journal(), rig_->kept ? rig_->kept->seconds : seconds_}, *outputs, goes_on,
           &rig_->engine);
}

void FrameLoop::check_anchors() const {
  const long frames = rig_->kept ? std::ssize(rig_->kept->seconds) : tally_.frames;
  for (const AnchorChoice& anchor : rig_->plan.anchors) {
    if (options_.headless && !interrupted() && anchor.frame && *anchor.frame >= frames)
      throw FileError(setup_.source,
                      fmt::format("--anchor names frame {}, and the last was {}", *anchor.frame, frames - 1));
  }
}

void FrameLoop::finish() {
  // Empty outputs must not replace those of a run that worked.
  if (tally_.frames == 0 && !interrupted() && !needs_no_tracking()) return;
  run_both([&] { finish_outputs(Outputs::Ending::kRun); }, [&] { draw_second_pass(); });
  settle(false);
  check_anchors();
  if (!world_failure_.empty()) throw FileError(setup_.source, world_failure_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace orrery::app
