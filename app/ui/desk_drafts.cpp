// How the desk makes a target and a calibration.
#include <fmt/format.h>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "target/grade.hpp"
#include "target/sheet.hpp"
#include "target/target_file.hpp"
#include "ui/desk.hpp"

namespace orrery::app {
namespace {

void save_sheet(Saver& saver, const char* example, Sheet sheet) {
  saver.save(example, [own = std::move(sheet)](const std::string& path) {
    write_file(path, format_pdf(own, path));
    return path + ". Print it at 100%";
  });
}

}  // namespace

void Desk::begin_target() {
  if (drafting() || !loop.has_frame()) return;
  const Vec2 size = to_vec2(loop.source().format.width, loop.source().format.height);
  const auto corner = [&](float x, float y) { return Vec2{x * size.x, y * size.y}; };
  target_draft = {.corners = {corner(0.35F, 0.25F), corner(0.65F, 0.25F), corner(0.65F, 0.75F), corner(0.35F, 0.75F)}};
}

float Desk::draft_height_cm() const {
  if (!target_draft || !is_convex(target_draft->corners)) return 0;

  return target_draft->height_cm.value_or(
      target_draft->width_cm * measure_aspect(loop.camera(), loop.result().focal_deviation, target_draft->corners));
}

void Desk::make_target() {
  later("Studying the picture", [this] {
    constexpr float kMostAspect = 20;
    if (!target_draft) return;
    const TargetDraft draft = *target_draft;
    if (!is_convex(draft.corners))
      throw UsageError("The outline crosses itself or is dented. Put the corners in order round the picture.");
    const float aspect = draft_height_cm() / draft.width_cm;
    if (!(aspect > 1 / kMostAspect && aspect < kMostAspect))
      throw UsageError(
          fmt::format("The width and the height must be above zero, and within {} times each other.", kMostAspect));
    const Camera camera = loop.camera();
    Picture picture =
        cut_rectangle({camera.width, camera.height, loop.tracker().read_frame()}, camera, draft.corners, aspect);
    use_target(to_target(kMadeTargetName, std::move(picture), draft.width_cm / 100));
    target_draft.reset();
  });
}

void Desk::use_target(Target target, bool beside) {
  if (loop.setup().track == TrackMode::kRotation) throw UsageError("--track rotation does not look for a target");
  if (!(target.width_m >= kMinTargetWidthM && target.width_m <= kMaxTargetWidthM))
    throw FileError(target.name, "the width must be from 0.1 cm to 1000 m");
  if (!target.markers) require_size(target.name, target.width, target.height);
  const std::string faults = target.markers ? "" : target_faults(target);
  std::vector<Target> targets = beside ? loop.setup().targets : std::vector<Target>();
  const std::size_t kept = targets.size();
  targets.push_back(std::move(target));
  use_targets(std::move(targets), kept);
  if (!faults.empty()) warn(faults);
}

void Desk::save_target() {
  if (loop.setup().targets.empty()) return;
  const Target& target = loop.setup().targets.front();
  saver.save(name_with_width("target", target.width_m) + ".png", [target](const std::string& path) {
    write_image(path, {target.width, target.height, target.rgba.data()});
    return fmt::format("{0}. Open it another day, or give --target {0}:{1:g}", path, target.width_m);
  });
}

void Desk::print_built_in_target() {
  save_sheet(
      saver, "target.pdf",
      {built_in_target(kDefaultTargetWidthM), fmt::format("--target builtin:{:g}", kDefaultTargetWidthM), kPapers[0]});
}

Chessboard CalibrationDraft::board() const {
  return parse_chessboard(fmt::format("{}x{}:{:g}", columns, rows, square_mm / 1000), "The board");
}

void Desk::begin_calibration() {
  if (!drafting()) calibration_draft.emplace(CalibrationDraft{});
}

void Desk::start_calibrator() {
  later("", [this] {
    if (!calibration_draft) return;
    calibration_draft->calibrator =
        std::make_unique<Calibrator>(calibration_draft->board(), calibration_draft->lens, loop.source());
    loop.keep_sensor_orientation();
    calibration_draft->ended = playback.paused = playback.loops = false;
    playback.seek(loop, 0);
  });
}

void Desk::print_board() {
  later("", [this] {
    if (!calibration_draft) return;
    const Chessboard board = calibration_draft->board();
    save_sheet(saver, "board.pdf", {board, "--board " + format_chessboard(board), kPapers[0]});
  });
}

void Desk::poll_calibrator() {
  if (!calibration_draft || !calibration_draft->calibrator) return;
  Calibrator& calibrator = *calibration_draft->calibrator;
  if (loop.queue().ended() && !std::exchange(calibration_draft->ended, true)) calibrator.conclude();
  notices.attempt([&] { calibrator.poll(); });
  const std::optional<Estimate>& found = calibrator.progress().estimate;
  if (!found) return;
  later("", [this, estimate = *found] {
    const std::string path = saver.new_name("camera.yml");
    write_file(path, format_estimate(estimate));  // If this fails, the views are kept for another try.
    calibration_draft.reset();
    use_calibration(path);
    notices.tell(
        fmt::format("Calibrated from {} views: the focal length is {:.1f} px, and the error {:.2f} px. Saved {}",
                    estimate.views.size(), estimate.fit.camera.fx, estimate.fit.rms_px, path));
    for (const std::string& advice : estimate.advice) warn(advice);
  });
  calibrator.withdraw();
}

void Desk::cancel_draft() {
  later("", [this] {
    target_draft.reset();
    calibration_draft.reset();
    world_draft.reset();
  });
}

}  // namespace orrery::app
