// The desk's frames, and what it does with files.
#include "ui/desk.hpp"

#include <fmt/format.h>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/calibration.hpp"
#include "media/photo_folder.hpp"
#include "target/markers.hpp"
#include "target/target_file.hpp"

namespace orrery::app {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace {

bool is_same_source(const std::string& name, const std::string& other) {
  std::error_code ignored;
  return name == other || fs::equivalent(name, other, ignored) ||
         (!webcam_named(name).empty() && webcam_named(name) == webcam_named(other));
}

void forget_clicked(WorldMarks& world) {
  for (std::vector<WorldMark>* marks : {&world.floor, &world.origin, &world.scale})
    std::erase_if(*marks, [](const WorldMark& mark) { return mark.seconds.has_value(); });
}

}  // namespace

FileKind kind_of_file(const std::string& path) {
  const std::string extension = lower_case_extension(path);
  if (std::error_code ignored; fs::is_directory(path, ignored) || path.find("://") != std::string::npos)
    return FileKind::kSource;
  if (names_scene(path)) return FileKind::kScene;
  if (extension == ".glb" || extension == ".gltf") return FileKind::kModel;
  if (extension == ".yml" || extension == ".yaml" || extension == ".json" || extension == ".xml")
    return FileKind::kCalibration;
  if (fs::path(path).filename() == "ost.txt") return FileKind::kCalibration;
  if (fs::path(path).stem() == "cameras" && (extension == ".txt" || extension == ".bin")) return FileKind::kCalibration;
  return names_image(path) ? FileKind::kPicture : FileKind::kSource;
}

Desk::Desk(FrameLoop& run, Settings& remembered, Notices& news, bool solves_clips)
    : loop(run), settings(remembered), notices(news), saver(run, remembered, news), solves_clips_(solves_clips) {
  std::tie(in_point, out_point) = std::tie(loop.setup().in_point, loop.setup().out_point);
  take_source();
  solve_clip();
  take_scene();
}

void Desk::later(std::string doing, std::function<void()> command) {
  if (!doing.empty()) doing_ = std::move(doing);
  commands_.push_back(std::move(command));
}

void Desk::open(const std::string& path, FileKind kind) {
  if (kind == FileKind::kAny) kind = kind_of_file(path);
  if (kind == FileKind::kPicture) return pictures.push_back(path);
  if (kind == FileKind::kSceneToSave) return save_scene_as(path);
  later("Opening " + short_name(path), [=, this] {
    // The targets and the models stay, but what was placed in the frames goes.
    const bool loses_work = !scene_path_.empty() || !clicks_.empty() || loop.world.has_pixels();
    if (kind == FileKind::kSource && !loses_work) open_source(path);
    if (kind == FileKind::kSource && loses_work) leave([=, this] { open_source(path); });
    if (kind == FileKind::kScene) leave([=, this] { open_scene_file(path); });
    if (kind == FileKind::kPhotoFolder)
      open_photos(list_images(std::filesystem::is_directory(path) ? path : fs::path(path).parent_path().string()));
    if (kind == FileKind::kCalibration) use_calibration(path);
    if (kind == FileKind::kModel) use_model(read_model(path));
    if (kind == FileKind::kSaveFolder) {
      require_writable(saver.new_name(fs::absolute(path) / "file"));
      settings.save_folder = fs::absolute(path).lexically_normal();
    }
  });
}

void Desk::flush_savers() {
  saver.flush();
  while (scene_saver_ && !scene_saver_->awaits_solve()) wait_for_scene();
}

void Desk::change(Setup setup, std::unique_ptr<Source> source) {
  const bool another = source != nullptr;
  if (another || !setup.scene.empty()) save_named_scene();  // As the other outputs, it is of the first source.
  flush_savers();
  const ClipRendering rendering = loop.rendering();
  const std::shared_ptr<const SolvedClip> solved = loop.solved();
  const WorldMarks world = loop.world;
  // The frames that a live source's marks were set in go with the tracker.
  if (!another && !loop.is_clip() && setup.scene.empty()) forget_clicked(setup.world);
  loop.change(std::move(setup), std::move(source));
  if (!loop.solved()) as_solved_.reset();
  if (another) {
    hand_over_second_pass(rendering, solved, world);
    if (saver.recorder() != nullptr) saver.toggle_recording();
    first_source_ = false;
  }
  if (another || !loop.is_clip()) clicks_.clear();
  std::tie(in_point, out_point) = std::tie(loop.setup().in_point, loop.setup().out_point);
  history_checked_at_ = loop.time().clock;
  solve_clip();
  readings.clear();
}

void Desk::open_source(const std::string& name) {
  if (name == loop.webcam() && source_failure.empty()) return;  // It would be busy.
  const bool first = is_same_source(name, first_setup_.source);
  const Setup own = first ? first_setup_ : Setup{};
  Setup setup = current_setup();
  setup.source = name;
  setup.camera.clear();
  setup.fov_degrees.reset();
  setup.world = {};
  setup.in_point = 0;
  setup.out_point = SIZE_MAX;
  std::tie(setup.mode, setup.mask, setup.anchors) = std::tie(own.mode, own.mask, own.anchors);
  std::unique_ptr<Source> source = open_run_source(setup, loop.options());
  // Another camera in the same room goes on with the scene.
  const bool same_scene = loop.source().live && source->info().live;
  if (!same_scene) setup.map = own.map;
  if (const auto known = settings.calibrations.find(webcam_name(source->webcam()));
      known != settings.calibrations.end()) {
    try {
      read_calibration(known->second, shape_of(source->info()));
      setup.camera = known->second;
    } catch (const FileError& error) {
      warn(std::string(error.what()) + "; this camera's calibration is not used");
    }
  }
  change(std::move(setup), std::move(source));
  if (!same_scene) scene_path_.clear();
  take_source();
}

void Desk::take_source() {
  target_draft.reset();
  calibration_draft.reset();
  world_draft.reset();
  source_failure.clear();
  const bool loops = playback.loops;
  playback = {};
  playback.loops = loops;
  webcam_.clear();
  is_webcam_ = !loop.webcam().empty();
  locks.reset();
  follow_webcam();
}

/// One that was unplugged has forgotten its locks.
void Desk::follow_webcam() {
  const std::string device = loop.webcam();
  if (device == webcam_) return;
  webcam_ = device;
  locks = device.empty() ? nullptr : std::make_unique<WebcamLocks>(device);
}

void Desk::open_target(const std::string& path, float width_m, bool beside) {
  later("Studying the picture", [=, this] { use_target(to_target(path, read_image(path), width_m), beside); });
}

void Desk::add_markers(const std::string& text) {
  later("Starting again", [=, this] {
    const NamedMarkers markers = parse_markers(text, "The marker");
    use_target(marker_target(markers.set, markers.side_m), true);
  });
}

void Desk::forget_targets() {
  later("Starting again", [this] { use_targets({}, 0); });
}

void Desk::use_targets(std::vector<Target> targets, std::size_t kept) {
  Setup setup = current_setup();
  const std::vector<ModelChoice> before = std::exchange(setup.models, {});
  for (std::size_t i = 0; i < targets.size(); ++i) {
    // One that takes the place of another of its size keeps that one's placement.
    const bool same =
        i < kept ||
        (i == 0 && norm(loop.models()[0].target_size_m() - Vec2{targets[0].width_m, targets[0].height_m()}) == 0);
    setup.models.push_back(same ? before[i] : before[std::max<std::size_t>(kept, 1) - 1].for_next_place());
  }
  if (has_anchors())
    setup.models.insert(setup.models.end(), before.begin() + static_cast<std::ptrdiff_t>(loop.first_anchor()),
                        before.end());
  if (setup.models.empty()) setup.models.push_back(before.front().for_next_place());
  setup.targets = std::move(targets);
  change(std::move(setup));
  selected_model = kept;
}

void Desk::use_calibration(const std::string& path) {
  Setup setup = current_setup();
  setup.camera = path;
  setup.fov_degrees.reset();
  change(std::move(setup));
  const std::string name = webcam_name(loop.webcam());
  settings.calibrations.erase(name);
  if (!name.empty() && !path.empty()) settings.calibrations[name] = fs::absolute(path);
}

void Desk::forget_calibration() {
  later("Starting again", [this] { use_calibration(""); });
}

void Desk::choose_model(bool built_in) {
  later("", [=, this] { use_model(built_in ? built_in_model() : ModelChoice{}); });
}

void Desk::use_model(ModelChoice choice) {
  choice.upright = model().choice.upright;  // The wall is still a wall.
  loop.set_model(model_index(), std::move(choice));
}

void Desk::forget_saved_map() {
  later("Starting again", [this] {
    Setup setup = current_setup();
    setup.map.reset();
    change(std::move(setup));
  });
}

void Desk::start_again() {
  later("", [this] {
    flush_savers();
    if (loop.has_newer_map()) return change(current_setup());
    loop.reset();
    history_checked_at_ = loop.time().clock;
    if (loop.is_clip()) return;
    clicks_.clear();
    loop.world = {.level = loop.world.level};
  });
}

void Desk::set_lock(Lock lock, bool held) {
  later("", [=, this] {
    if (locks) locks->set(lock, held);
  });
}

bool Desk::poll() {
  poll_calibrator();
  follow_webcam();
  // A command must find a live source's setup with the map that is being saved.
  const bool waits = scene_saver_ && !loop.is_clip();
  const std::vector<std::function<void()>> commands = waits ? decltype(commands_)() : std::exchange(commands_, {});
  if (!waits) doing_.clear();
  for (const std::function<void()>& command : commands) notices.attempt(command);
  saver.poll();
  notices.attempt([this] { poll_scene(); });
  limit_history();
  const bool previews = poll_previews();
  return poll_solver() || previews || !commands.empty();
}

std::optional<SourceFrame> Desk::due_frame() {
  const bool encoder_behind = saver.recorder() != nullptr && saver.recorder()->full();
  const bool search_behind =
      calibration_draft && calibration_draft->calibrator && calibration_draft->calibrator->busy();
  if (target_draft || (photo_draft && !loop.source().live) ||
      (!loop.source().live && (encoder_behind || search_behind)))
    return std::nullopt;
  try {
    std::optional<SourceFrame> frame = playback.due_frame(loop);
    if (frame) source_failure.clear();
    if (!frame && loop.queue().ended()) loop.settle(false);
    return frame;
  } catch (const FileError& error) {
    notices.complain(source_failure = error.what());
    playback.paused = playback.loops;  // Or it would meet the same fault for ever.
    if (first_source_ && !failure_) failure_ = std::current_exception();
    return std::nullopt;
  }
}

void Desk::start(const SourceFrame& frame) {
  const Clock::time_point before = Clock::now();
  loop.start(frame);
  spent_starting_ = Clock::now() - before;
}

void Desk::show(const std::optional<SourceFrame>& frame, std::optional<render::WindowDrawing> window, bool refresh) {
  const bool view_shot = window && (frame || loop.has_frame()) && std::exchange(view_shot_, false);
  if (window) window->read_back = std::exchange(window_shot_, false);
  loop.hides_models = drafting();
  loop.settings.whole_depth = view() == View::kDepth;
  loop.reads_view = view_shot || (frame && saver.recorder() != nullptr);
  const Clock::time_point begun = Clock::now();
  try {
    if (frame) {
      loop.process(*frame, window);
    } else if (window) {
      loop.redraw(*window, refresh || view_shot);
    }
  } catch (const FileError& error) {  // Of an output. The frame was tracked and drawn.
    notices.complain(error.what());
    if (!failure_) failure_ = std::current_exception();
  }
  if (view_shot) saver.save_picture("screenshot.png", loop.view_picture());
  if (window && window->read_back) saver.save_picture("window.png", loop.window_picture());
  if (!frame) return;
  if (Recorder* recorder = saver.recorder()) recorder->add(loop.view_picture(), loop.time().clock, loop.time().seconds);
  if (calibration_draft && calibration_draft->calibrator) calibration_draft->calibrator->look(*frame);
  take_reading(Clock::now() - begun + std::exchange(spent_starting_, {}));
}

void Desk::take_reading(std::chrono::duration<float, std::milli> spent) {
  const TrackingResult& state = loop.result();
  readings.push_back({spent.count(), static_cast<float>(state.inliers), loop.shown().error_px});
  if (readings.size() > kReadings) readings.pop_front();
  frame_times_.push_back(Clock::now());
  while (frame_times_.size() > 2 && frame_times_.back() - frame_times_.front() > 1s) frame_times_.pop_front();
}

float Desk::frames_per_second() const {
  if (frame_times_.size() < 2 || Clock::now() - frame_times_.back() > 1s) return 0;
  return static_cast<float>(frame_times_.size() - 1) /
         std::chrono::duration<float>(frame_times_.back() - frame_times_.front()).count();
}

void Desk::finish() {
  // A signal asks for what there is.
  if (solver_ && interrupted()) solver_->hurry();
  if (solves_clips_) hand_over_second_pass(loop.rendering(), loop.solved(), loop.world);
  run_both([this] { finish_scene(); }, [this] { saver.finish(); });
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace orrery::app
