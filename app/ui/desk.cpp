// The desk's frames, and what it does with files.
#include "ui/desk.hpp"

#include <fmt/format.h>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/calibration.hpp"
#include "media/photo.hpp"
#include "target/target_file.hpp"

namespace orrery::app {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

FileKind kind_of_file(const std::string& path) {
  const std::string extension = lower_case_extension(path);
  if (std::error_code ignored; fs::is_directory(path, ignored) || path.find("://") != std::string::npos)
    return FileKind::kSource;
  if (extension == ".glb" || extension == ".gltf") return FileKind::kModel;
  if (extension == ".yml" || extension == ".yaml" || extension == ".json" || extension == ".xml")
    return FileKind::kCalibration;
  if (fs::path(path).filename() == "ost.txt") return FileKind::kCalibration;
  if (fs::path(path).stem() == "cameras" && (extension == ".txt" || extension == ".bin")) return FileKind::kCalibration;
  return names_image(path) ? FileKind::kPicture : FileKind::kSource;
}

Desk::Desk(FrameLoop& run, Settings& remembered, Notices& news, bool solves_clips)
    : loop(run), settings(remembered), notices(news), saver(run, remembered, news), solves_clips_(solves_clips) {
  take_source();
  solve_clip();
}

void Desk::later(std::string doing, std::function<void()> command) {
  if (!doing.empty()) doing_ = std::move(doing);
  commands_.push_back(std::move(command));
}

void Desk::open(const std::string& path, FileKind kind) {
  if (kind == FileKind::kAny) kind = kind_of_file(path);
  if (kind == FileKind::kPicture) return pictures.push_back(path);
  later("Opening " + short_name(path), [=, this] {
    if (kind == FileKind::kSource) open_source(path);
    if (kind == FileKind::kCalibration) use_calibration(path);
    if (kind == FileKind::kModel) use_model(read_model(path));
    if (kind == FileKind::kSaveFolder) {
      require_writable(saver.new_name(fs::absolute(path) / "file"));
      settings.save_folder = fs::absolute(path).lexically_normal();
    }
  });
}

void Desk::change(Setup setup, std::unique_ptr<Source> source) {
  saver.flush();
  const bool another = source != nullptr;
  const ClipRendering rendering = loop.rendering();
  const std::shared_ptr<const SolvedClip> solved = loop.solved();
  const WorldMarks world = loop.world;
  loop.change(std::move(setup), std::move(source));
  if (another) {
    hand_over_second_pass(rendering, solved, world);
    as_solved_.reset();
    clicks_.clear();
    in_point = 0;
    out_point = SIZE_MAX;
  }
  solve_clip();
  readings.clear();
}

void Desk::open_source(const std::string& name) {
  if (name == loop.webcam() && source_failure.empty()) return;  // It would be busy.
  std::unique_ptr<Source> source = open_run_source(name, loop.options());
  Setup setup{.source = name, .targets = loop.setup().targets, .map = loop.setup().map};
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
  if (saver.recorder() != nullptr) saver.toggle_recording();
  first_source_ = false;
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

void Desk::open_target(const std::string& path, float width_m) {
  later("Studying the picture", [=, this] { use_target(to_target(path, read_image(path), width_m)); });
}

void Desk::forget_targets() {
  later("Starting again", [this] {
    Setup setup = loop.setup();
    setup.targets.clear();
    change(std::move(setup));
  });
}

void Desk::use_calibration(const std::string& path) {
  Setup setup = loop.setup();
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

void Desk::start_again() {
  later("", [this] {
    saver.flush();
    loop.reset();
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
  const std::vector<std::function<void()>> commands = std::exchange(commands_, {});
  doing_.clear();
  for (const std::function<void()>& command : commands) notices.attempt(command);
  saver.poll();
  return poll_solver() || !commands.empty();
}

std::optional<SourceFrame> Desk::due_frame() {
  const bool encoder_behind = saver.recorder() != nullptr && saver.recorder()->full();
  const bool search_behind =
      calibration_draft && calibration_draft->calibrator && calibration_draft->calibrator->busy();
  if (target_draft || (!loop.source().live && (encoder_behind || search_behind))) return std::nullopt;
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
  saver.finish();
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace orrery::app
