// What the desk does with anchors and the world's frame, and with a clip's solution.
#include "cli/report.hpp"
#include "exec/job.hpp"
#include "ui/desk.hpp"

namespace orrery::app {

void Desk::solve_clip() {
  // One that is cut short may still take a moment.
  if (solver_)
    ending_solvers_.push_back(std::async(std::launch::async, [old = std::move(solver_)]() mutable { old.reset(); }));
  solve_failed_ = false;
  if (loop.kept_solve()) {
    as_solved_ = loop.kept_solve();
    if (solves_clips_ || !loop.options().one_pass) loop.use_solved(with_choices(*as_solved_, {}, loop.world));
  } else if (solves_clips_ && loop.is_clip()) {
    solver_ = std::make_shared<ClipSolver>(loop.options(), loop.setup());
  }
}

std::optional<float> Desk::solving() const { return solver_ ? std::optional(solver_->progress()) : std::nullopt; }

std::shared_ptr<SolvedClip> Desk::with_clicks(const SolvedClip& clip, const Clicks& clicks) {
  auto changed = std::make_shared<SolvedClip>(clip);
  for (const auto& [index, click] : clicks) {
    const std::size_t frame = clip.frame_at(click.seconds);
    const float typical = clip.solution.frames[frame].inverse_depth;
    std::vector<PixelDepth> depths = typical > 0 ? click.depths : std::vector<PixelDepth>();
    for (PixelDepth& depth : depths) depth.distance /= typical;
    changed->solution.place_anchor(index, frame, click.pixel, depths);
  }
  return changed;
}

std::shared_ptr<const SolvedClip> Desk::with_choices(const SolvedClip& clip, const Clicks& clicks,
                                                     const WorldMarks& world) {
  const std::shared_ptr<SolvedClip> changed = with_clicks(clip, clicks);
  try {
    set_world(world, changed->journal, changed->solution);
  } catch (const std::runtime_error& error) {
    warn(std::string("the floor, the origin and the scale are not set: ") + error.what());
  }
  return changed;
}

bool Desk::poll_solver() {
  ending_solvers_.remove_if([](const std::future<void>& ending) { return is_done(ending); });
  if (!solver_ || !is_done(solver_->result())) return false;
  const std::shared_ptr<ClipSolver> solver = std::move(solver_);
  solve_failed_ = !notices.attempt([&] {
    as_solved_ = solver->result().get();
    loop.use_solved(with_choices(*as_solved_, clicks_, loop.world));
    const SolveSummary summary = summarise(loop.solved()->solution, loop.source().focal_px > 0);
    say(summary.text);
  });
  return true;
}

bool Desk::has_target() const {
  return loop.solved() ? loop.solved()->solution.world_target >= 0 : loop.result().world_target >= 0;
}

bool Desk::has_anchors() const { return !clicks_.empty() || loop.has_anchors(); }

bool Desk::on_target() const {
  return model_index() < loop.first_anchor() || (model_index() == 0 && has_target() && !has_anchors());
}

bool Desk::places_anchor(bool another) const {
  if (!loop.has_frame() || drafting() || loop.setup().track == TrackMode::kTarget) return false;
  // Live, the map skips frames while a target is followed.
  if (has_target() && !loop.solved_frame() && !loop.expects_anchors()) return false;
  return another ? loop.models().size() < loop.first_anchor() + kMaxAnchors : !on_target();
}

std::optional<Surface> Desk::surface_at(Vec2 pixel) {
  AnchorResult anchor;
  Camera camera;
  Rigid world_from_camera;
  if (const std::optional<std::size_t> frame = loop.solved_frame()) {
    const Solution& solution = loop.solved()->solution;
    anchor = solution.surface_at(*frame, pixel);
    camera = to_camera(solution.camera_of(*frame));
    world_from_camera = solution.frames[*frame].world_from_camera;
  } else {
    anchor = loop.tracker().surface_at(pixel);
    const TrackingResult now = loop.tracker().wait();
    camera = to_camera(now.camera);
    world_from_camera = now.world_from_camera;
  }
  if (!anchor.known) return std::nullopt;
  return Surface{camera, inverse(world_from_camera) * anchor.world_from_anchor, anchor.width};
}

void Desk::place_anchor(Vec2 pixel, bool another) {
  later("", [=, this, seconds = loop.time().seconds] {
    if (!places_anchor(another) || !loop.camera().shows(pixel)) return;
    if (!surface_at(pixel)) return notices.tell("This frame has no pose, so nothing can stand in it.");
    // The automatic anchor gives way to the first that is chosen.
    const bool first = !has_anchors() && loop.first_anchor() == 0;
    const std::size_t content = another && !first ? loop.models().size() : model_index();
    const auto index = static_cast<int>(content - loop.first_anchor());
    loop.expect_anchors(index + 1);
    selected_model = content;
    model().choice.placement.shift_m = {};
    std::vector<PixelDepth> depths = loop.depths_about(pixel);
    Click& click = clicks_[index] = {seconds, pixel, {}};
    if (const std::optional<std::size_t> frame = loop.solved_frame()) {
      if (loop.solved()->solution.lacks_depth({*frame, pixel}))
        notices.tell("The footage does not tell how far away this is, so the model may slide. Click near some detail.");
      click.depths = std::exchange(depths, {});
      for (PixelDepth& depth : click.depths) depth.distance *= loop.solved()->solution.frames[*frame].inverse_depth;
    }
    loop.place_anchor(index, pixel, depths);
    if (loop.solved()) loop.use_solved(with_clicks(*loop.solved(), {{index, click}}));
    if (loop.kept_solve()) loop.keep_solve(with_clicks(*as_solved_, clicks_));
  });
}

void Desk::begin_world() {
  if (!drafting() && !world_draft) world_draft = WorldDraft{};
  settings.view = View::kAr;
  settings.panel = true;
}

void Desk::use_world(const WorldMarks& marks) {
  if (as_solved_) {
    const std::shared_ptr<SolvedClip> changed = with_clicks(*as_solved_, clicks_);
    try {
      set_world(marks, changed->journal, changed->solution);
    } catch (const std::runtime_error& error) {
      if (world_draft) world_draft->clicks.clear();
      return notices.complain(std::string("That cannot be set: ") + error.what() + ".");
    }
    loop.use_solved(changed);
  }
  loop.world = marks;
}

void Desk::choose_world(const WorldMarks& marks) {
  later("", [=, this] { use_world(marks); });
}

void Desk::mark_world(Vec2 pixel) {
  later("", [=, this, seconds = loop.time().seconds] {
    if (!world_draft || !loop.has_frame() || !loop.camera().shows(pixel)) return;
    const auto part = static_cast<std::size_t>(world_draft->part);
    std::vector<WorldMark>& clicks = world_draft->clicks;
    const std::size_t most = std::array<std::size_t, 3>{3, 1, 2}.at(part);
    if (clicks.size() == most) clicks.clear();
    clicks.push_back({0, pixel, seconds});
    const bool one_surface = world_draft->part == WorldDraft::Part::kFloor && clicks.size() == 1;
    if (clicks.size() < most && !one_surface) return;
    WorldMarks marks = loop.world;
    marks.*std::array{&WorldMarks::floor, &WorldMarks::origin, &WorldMarks::scale}.at(part) = clicks;
    use_world(marks);
  });
}

void Desk::mark(bool last) {
  const std::optional<std::size_t> frame = loop.solved_frame();
  if (!frame) return;
  (last ? out_point : in_point) = *frame;
  if (in_point > out_point) (last ? in_point : out_point) = last ? 0 : SIZE_MAX;
}

void Desk::render_clip() {
  later("", [this] {
    if (!loop.solved())
      return notices.tell(solver_ ? "The clip is still being solved."
                                  : "Only a file can be rendered. Record saves the view as it comes.");
    ClipRendering rendering = loop.rendering();
    rendering.first = in_point;
    rendering.last = out_point;
    const std::filesystem::path path = saver.new_name("render.mp4");
    saver.render(
        path, std::move(rendering), std::make_shared<Outputs>(OutputPaths{.record = path}, loop.source(), ""),
        [clip = loop.solved()] { return clip; }, false);
  });
}

void Desk::hand_over_second_pass(const ClipRendering& rendering, const std::shared_ptr<const SolvedClip>& solved,
                                 const WorldMarks& world) {
  const std::shared_ptr<Outputs> outputs = loop.take_second_pass();
  if (!outputs) return;
  const OutputPaths& paths = outputs->paths();
  saver.render(
      !paths.record.empty() ? paths.record : (paths.frames.empty() ? paths.depth : paths.frames), rendering, outputs,
      [solver = solver_, solved, clicks = clicks_, world] {
        if (!solver && !solved) throw std::runtime_error("the clip could not be solved, so it was not drawn");
        return solver ? with_choices(*solver->result().get(), clicks, world) : solved;
      },
      true);
}

}  // namespace orrery::app
