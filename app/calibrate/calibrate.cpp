#include "calibrate/calibrate.hpp"

#include <fmt/format.h>

#include "calibrate/estimate.hpp"
#include "formats/calibration.hpp"
#include "interruption.hpp"
#include "media/frame_queue.hpp"
#include "media/grey_frame.hpp"
#include "outputs.hpp"
#include "report.hpp"
#include "target/target_file.hpp"

namespace orrery::app {
namespace {

// A live source has given enough with so many views and this coverage, or with twice as many and any.
constexpr int kEnoughViews = 20;
constexpr float kEnoughCoverage = 0.6F;
constexpr int kViewsBetweenTrials = 5;
constexpr int kFramesBetweenThoroughSearches = 8;  // In a video, where the next frame shows much the same.
constexpr double kSecondsBetweenHints = 10;

LensTerms terms_of(LensOption lens) {
  if (lens == LensOption::kFisheye) return {true, 4};
  return {false, lens == LensOption::kRational ? 8 : 5};
}

/// Looks at frames, until there are no more or a live source has shown enough.
class Session {
 public:
  Session(const Shoot& shoot, LensTerms terms, const SourceInfo& source)
      : shoot_(shoot), terms_(terms), source_(source), collector_(shoot) {}

  bool has_enough() const { return estimate_.has_value(); }
  long frames() const { return frames_; }
  int frames_with_board() const { return collector_.offered(); }

  void look(const Frame& frame) {
    const bool photo = !source_.images.empty();
    const GreyImage image = grey_frame(source_.format, frame.pixels, grey_);
    const Search search = photo || frames_ % kFramesBetweenThoroughSearches == 0 ? Search::kThorough : Search::kQuick;
    BoardView view{photo ? source_.images.at(frames_) : fmt::format("frame {}", frames_),
                   find_chessboard(image, shoot_.board, search)};
    ++frames_;
    const bool found = !view.corners.empty();
    if (found) view.blur_px = measure_blur(image, shoot_.board, view.corners);
    const bool is_new = found && collector_.add(std::move(view));
    if (!source_.live) return;
    if (is_new) {
      review();
    } else if (frame.seconds - last_word_s_ >= kSecondsBetweenHints) {
      say(found ? "this view is known: move or tilt the board"
                : "no board in view: all of it must show, with its white margin");
    } else {
      return;
    }
    last_word_s_ = frame.seconds;
  }

  /// Throws PoorViews.
  Estimate finish() const {
    if (frames_with_board() == 0) {
      const Chessboard& board = shoot_.board;
      throw PoorViews(
          fmt::format("no {}x{} chessboard was found in {} frame{}; --board counts the inner corners, so that is a "
                      "board of {}x{} squares, and all of it must show",
                      board.columns, board.rows, frames_, frames_ == 1 ? "" : "s", board.columns + 1, board.rows + 1));
    }
    return estimate_ ? *estimate_ : estimate_camera(shoot_, collector_.choose(), terms_);
  }

 private:
  void review() {
    const std::vector<BoardView> views = collector_.choose();
    const Coverage coverage = measure_coverage(shoot_, views);
    const int places = collector_.places();
    say(fmt::format("view {}: {:.0f}% of the frame is covered, least at the {}", places, 100 * coverage.share,
                    coverage.barest));
    if (places < next_trial_ || (coverage.share < kEnoughCoverage && places < 2 * kEnoughViews)) return;
    next_trial_ = places + kViewsBetweenTrials;
    try {
      estimate_ = estimate_camera(shoot_, views, terms_);
    } catch (const PoorViews& reason) {
      say(std::string("not yet: ") + reason.what());
    }
  }

  Shoot shoot_;
  LensTerms terms_;
  const SourceInfo& source_;
  ViewCollector collector_;
  std::vector<std::uint8_t> grey_;
  long frames_ = 0;
  int next_trial_ = kEnoughViews;
  double last_word_s_ = 0;
  std::optional<Estimate> estimate_;
};

void watch(Source& source, Session& session) {
  const SourceInfo& info = source.info();
  std::vector<std::uint8_t> memory(FrameQueue::kBuffers * info.format.bytes());
  std::vector<std::uint8_t*> buffers(FrameQueue::kBuffers);
  for (std::size_t i = 0; i < buffers.size(); ++i) buffers[i] = &memory[i * info.format.bytes()];
  FrameQueue queue(source, buffers);
  const auto start = std::chrono::steady_clock::now();
  try {
    while (!interrupted() && !session.has_enough() && !queue.ended()) {
      const std::optional<Frame> frame = queue.next(std::chrono::milliseconds(100));
      if (!frame) continue;
      session.look(*frame);
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      if (!info.live) show_progress(session.frames(), info.frames, spent.count());
    }
  } catch (const FileError& error) {
    if (!info.live) throw;
    warn(error.what());  // A file can be read again, but these views would be lost.
  }
}

std::string describe(const Estimate& estimate, const Session& session) {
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
  const std::unique_ptr<Source> source = open_source(options.source);
  const SourceInfo& info = source->info();
  require_size(options.source, info.format.width, info.format.height);
  std::vector<std::string> inputs = info.images;
  inputs.push_back(options.source);
  check_outputs({.camera = options.output}, inputs);

  Session session({board, info.format.width, info.format.height}, terms_of(options.lens), info);
  catch_signals();
  if (info.live)
    say("move the board slowly over the whole frame, and tilt it every way; Ctrl-C calibrates from the views so far");
  watch(*source, session);
  say(fmt::format("the board was in {} of {} frames", session.frames_with_board(), session.frames()));
  try {
    const Estimate estimate = session.finish();
    write_file(options.output, format_calibration(estimate.fit.camera) +
                                   fmt::format("avg_reprojection_error: {:.4f}\n", estimate.fit.rms_px));
    print(describe(estimate, session));
  } catch (const PoorViews& reason) {
    throw FileError(options.source, reason.what());
  }
}

}  // namespace orrery::app
