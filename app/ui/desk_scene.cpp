// How the desk opens and saves scenes, and asks before one is lost.
#include <thread>

#include "cli/report.hpp"
#include "demo/demo.hpp"
#include "exec/job.hpp"
#include "files/files.hpp"
#include "session/scene.hpp"
#include "ui/desk.hpp"

namespace orrery::app {

Setup Desk::current_setup() const {
  Setup setup = loop.current_setup();
  setup.loops = playback.loops;
  setup.in_point = in_point;
  setup.out_point = out_point;
  return setup;
}

Setup Desk::setup_to_save() const {
  Setup setup = current_setup();
  setup.anchors = loop.chosen_anchors();
  std::erase_if(setup.anchors, [&](const AnchorChoice& anchor) { return clicks_.contains(anchor.index.value_or(0)); });
  for (const auto& [index, click] : clicks_) setup.anchors.push_back({{}, click.pixel, click.seconds, index});
  return setup;
}

bool Desk::has_unsaved_changes() const { return outline_of(setup_to_save()) != saved_outline_; }

void Desk::take_scene() {
  scene_path_ = loop.setup().scene;
  playback.loops = loop.setup().loops;
  first_setup_ = loop.setup();
  if (solves_clips_) saved_outline_ = outline_of(setup_to_save());
}

void Desk::open_scene_file(const std::string& path) {
  const auto scene = std::make_shared<const SceneFile>(read_scene(path));
  const auto use = [=, this] {
    Setup setup = open_scene(*scene, path);
    // A camera that is open already would be busy, so it goes on, or is closed first if it must change its mode.
    const bool same_camera = !loop.webcam().empty() && source_failure.empty() && !webcam_named(setup.source).empty() &&
                             resolved(setup.source) == resolved(loop.webcam());
    const bool goes_on = same_camera && setup.mode == loop.setup().mode;
    if (same_camera && !goes_on) open_source(kDemoName);
    std::unique_ptr<Source> source = goes_on ? nullptr : open_run_source(setup, loop.options());
    change(std::move(setup), std::move(source));
    take_source();
    take_scene();
    selected_model = 0;
  };
  if (scene->source.stream.empty() || loop.options().allow_network) return use();
  question = {Question::Kind::kNetwork, scene->source.stream, use};
}

void Desk::leave(std::function<void()> then) {
  after_save_ = std::move(then);
  if (!scene_saver_ || scene_saver_->awaits_solve()) offer_to_save();
}

void Desk::offer_to_save() {
  if (!saves_at_end_ && has_unsaved_changes())
    question = {Question::Kind::kSave, scene_path_, std::exchange(after_save_, {})};
}

void Desk::quit() {
  later("", [this] {
    if (question) return;
    // Asked a second time, it does not wait for the clip's solve.
    if (after_save_ && scene_saver_ && scene_saver_->awaits_solve()) scene_saver_.reset();
    leave([this] { quits = true; });
  });
}

void Desk::go_on() {
  if (question) later("", std::move(question->then));
  question.reset();
}

void Desk::save_scene(const std::string& path) {
  std::function<void()> then = question ? std::move(question->then) : nullptr;
  question.reset();
  later("", [=, this] {
    start_saving(path);
    if (then) after_save_ = then;
  });
}

void Desk::save_scene_as(std::string path) {
  if (!names_scene(path)) path += kSceneExtension;
  if (!would_replace_data(path) || (!scene_path_.empty() && resolved(path) == resolved(scene_path_)))
    return save_scene(path);
  const std::optional<Question> before = question;
  question = {Question::Kind::kReplace, path, [=, this] {
                question = before;
                save_scene(path);
              }};
}

void Desk::start_saving(const std::string& path) {
  require_writable(path);
  if (!loop.is_clip() && !loop.has_history() && !clicks_.empty()) throw FileError(path, kHistoryIsGone);
  while (scene_saver_ && !scene_saver_->awaits_solve()) wait_for_scene();
  const Setup& setup = being_saved_.emplace(setup_to_save());
  const auto solve = [solver = solver_, solved = solve_failed_ ? nullptr : as_solved_,
                      clicks = clicks_]() -> std::optional<std::shared_ptr<const KeptSolve>> {
    if (solver && !is_done(solver->result())) return std::nullopt;
    const std::shared_ptr<const SolvedClip> clip = solver ? solver->solved_or_null() : solved;
    if (!clip || !clip->whole) return nullptr;
    return std::make_shared<const KeptSolve>(KeptSolve{with_clicks(*clip, clicks)->solution, clip->seconds});
  };
  scene_saver_ = std::make_unique<SceneSaver>(loop, path, setup, solve);
}

void Desk::take_saved(const Setup& written) {
  Setup saved = being_saved_.value_or(written);
  if (!loop.is_clip()) {
    // From now on it is as if the scene had been opened: its map and its anchors outlast the tracker.
    for (const AnchorChoice& anchor : saved.anchors) {
      const auto click = clicks_.find(anchor.index.value_or(0));
      if (click != clicks_.end() && click->second.seconds == anchor.seconds &&
          norm(click->second.pixel - anchor.pixel) == 0)
        clicks_.erase(click);
    }
    std::tie(saved.map, saved.anchors) = std::tie(written.map, written.anchors);
    loop.adopt_saved(saved.map, saved.anchors);
    first_setup_ = loop.setup();
  }
  saved_outline_ = outline_of(saved);
  scene_path_ = scene_saver_->path();
}

void Desk::poll_scene() {
  if (scene_saver_) {
    try {
      if (const std::optional<std::string> line = scene_saver_->poll()) {
        notices.tell("Saved " + *line);
        if (being_saved_) take_saved(scene_saver_->setup());
        being_saved_.reset();
      }
    } catch (const std::exception&) {
      scene_saver_.reset();
      after_save_ = {};
      throw;
    }
    if (scene_saver_->done()) scene_saver_.reset();
  }
  if (!scene_saver_ && after_save_) offer_to_save();  // The user may have gone on meanwhile.
  if (!scene_saver_ && after_save_) later("", std::exchange(after_save_, {}));
}

void Desk::wait_for_scene() {
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  poll_scene();
}

void Desk::save_named_scene() {
  if (!std::exchange(saves_at_end_, false) || !(loop.has_frame() || as_solved_)) return;
  const std::string& path = loop.options().outputs.scene;
  if (!solves_clips_ && !as_solved_ && loop.is_clip()) {
    as_solved_ = loop.solve_whole_clip();
    if ((!as_solved_ || !as_solved_->whole) && would_replace_data(path))
      throw FileError(path, "the clip was not solved to its end, so the earlier scene is kept");
  }
  start_saving(path);
}

void Desk::finish_scene() {
  save_named_scene();
  while (scene_saver_) {
    if (solver_ && interrupted()) solver_->hurry();
    wait_for_scene();
  }
}

/// An exhibit runs for days, and the tracks of its frames would fill the memory.
void Desk::limit_history() {
  constexpr double kUntouchedSeconds = 600;
  if (!loop.has_history() || scene_saver_ || !saver.under_way().empty()) return;
  if (loop.is_clip()) {
    if (as_solved_ && !solver_) loop.forget_history();
  } else if (!scene_path_.empty() && loop.time().clock - history_checked_at_ > kUntouchedSeconds) {
    history_checked_at_ = loop.time().clock;
    if (!has_unsaved_changes()) loop.forget_history();
  }
}

}  // namespace orrery::app
