#include "calibrate/calibrate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "calibrate/session.hpp"
#include "cli/interruption.hpp"
#include "cli/report.hpp"
#include "files/files.hpp"
#include "media/frame_queue.hpp"
#include "media/sizes.hpp"
#include "outputs/output_checks.hpp"

namespace orrery::app {
namespace {

constexpr double kSecondsBetweenHints = 10;

/// Tells the person at a live camera how it goes.
class Coach {
 public:
  void comment(const CalibrationSession& session, const Sighting& sighting, double seconds) {
    if (sighting.is_new) {
      const BoardCoverage coverage = session.coverage();
      say(fmt::format("view {}: {:.0f}% of the frame is covered, least at the {}", session.places(),
                      100 * coverage.share, coverage.barest));
      if (!sighting.objection.empty()) say("not yet: " + sighting.objection);
    } else if (seconds - last_word_s_ >= kSecondsBetweenHints) {
      say(sighting.corners.empty() ? "no board in view: one without markers must all show, with its margin"
                                   : "this view is known: move or tilt the board");
    } else {
      return;
    }
    last_word_s_ = seconds;
  }

 private:
  double last_word_s_ = 0;
};

void watch(Source& source, CalibrationSession& session) {
  const SourceInfo& info = source.info();
  std::vector<std::uint8_t> memory(FrameQueue::kBuffers * info.format.bytes());
  std::vector<std::uint8_t*> buffers(FrameQueue::kBuffers);
  for (std::size_t i = 0; i < buffers.size(); ++i) buffers[i] = &memory[i * info.format.bytes()];
  FrameQueue queue(source, buffers);
  const auto start = std::chrono::steady_clock::now();
  Coach coach;
  try {
    while (!interrupted() && !session.has_enough() && !queue.ended()) {
      const std::optional<SourceFrame> frame = queue.next(std::chrono::milliseconds(100));
      if (!frame) continue;
      const Sighting sighting = session.look(*frame);
      if (info.live) coach.comment(session, sighting, frame->seconds);
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      if (!info.live) show_progress(session.frames(), info.frames, spent.count());
    }
  } catch (const FileError& error) {
    if (!info.live) throw;
    warn(error.what());  // A file can be read again, but these views would be lost.
  }
}

std::string describe(const Estimate& estimate, const CalibrationSession& session) {
  const LensFit& fit = estimate.fit;
  const Camera& camera = fit.camera;
  const auto ray = [&](float x) { return normalized(to_ray(camera.from_pixel({x, camera.cy}))); };
  const float field = std::acos(dot(ray(-0.5F), ray(static_cast<float>(camera.width) - 0.5F))) * 180 / kPi;
  std::string text = fmt::format("Views: {} used; the board was in {} of {} frames\n", estimate.views.size(),
                                 session.frames_with_board(), session.frames());
  if (!estimate.dropped.empty()) text += fmt::format("Dropped for a poor fit: {}\n", fmt::join(estimate.dropped, ", "));
  text += fmt::format("Lens: {} with {} coefficients, modelled over {:.1f} degrees across {}x{}\n",
                      fit.terms.fisheye ? "fisheye" : "pinhole", fit.terms.count, field, camera.width, camera.height);
  text += fmt::format("Focal length: {:.2f}, {:.2f} px\nPrincipal point: {:.2f}, {:.2f} px\n", camera.fx, camera.fy,
                      camera.cx, camera.cy);
  text += fmt::format(
      "Standard deviation of those: {:.2f} px or less\nRMS error: {:.3f} px\nCoverage: {:.0f}% of the frame\n",
      fit.doubt_px, fit.rms_px, 100 * estimate.coverage.share);
  for (const std::string& line : estimate.advice) text += line + "\n";
  return text;
}

}  // namespace

void run(const CalibrateOptions& options) {
  const Chessboard board = parse_chessboard(options.board, "--board " + options.board);
  const std::unique_ptr<Source> source = open_source(options.source, {options.mode});
  source->keep_sensor_orientation(true);
  const SourceInfo& info = source->info();
  require_size(options.source, info.format.width, info.format.height);
  std::vector<std::string> inputs = info.images;
  inputs.push_back(file_named(options.source));
  check_outputs({.board_calibration = options.output}, inputs, options.overwrite);

  CalibrationSession session(board, options.lens, info);
  catch_signals();
  if (info.live)
    say("move the board slowly over the whole frame, and tilt it every way; Ctrl-C calibrates from the views so far");
  watch(*source, session);
  say(fmt::format("the board was in {} of {} frames", session.frames_with_board(), session.frames()));
  try {
    const Estimate estimate = session.finish();
    write_file(options.output, format_estimate(estimate));
    print(describe(estimate, session));
  } catch (const PoorViews& reason) {
    throw FileError(options.source, reason.what());
  }
}

}  // namespace orrery::app
