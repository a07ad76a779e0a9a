#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/calibration.hpp"
#include "formats/poses.hpp"
#include "outputs/exports.hpp"
#include "outputs/sinks.hpp"

namespace orrery::app {
namespace {

/// If the tracker has failed, it writes what was tracked, and then says so.
class SolutionSink final : public Sink {
 public:
  using Write = std::function<void(const std::string& path, const FinishedRun& run, const Solution& solution)>;

  SolutionSink(const std::string& path, SolveFor wanted, Write write)
      : Sink(path), wanted_(wanted), write_(std::move(write)) {}

  void finish(const FinishedRun& run) override {
    Solution solution;
    try {
      solution = run.tracker.solve(wanted_);
    } catch (const std::exception& error) {
      write_(path(), run, run.tracker.unrefined());
      throw FileError(path(), "it was saved as tracked, without the last refinement: " + describe_failure(error));
    }
    write_(path(), run, solution);
  }

 private:
  SolveFor wanted_;
  Write write_;
};

/// What was only tracked has no map, so it has nothing to fall back on.
class ColmapSink final : public Sink {
 public:
  explicit ColmapSink(const std::string& folder) : Sink(folder) { prepare_colmap(folder); }

  void finish(const FinishedRun& run) override { say(export_colmap(path(), run.journal, run.tracker.solve().map)); }
};

/// A result that `tells_nothing`, for that `cause`, replaces no other.
void write_result(const std::string& path, const std::string& text, bool tells_nothing, const std::string& cause) {
  if (tells_nothing && would_replace_data(path) && read_start(path) != text)
    throw FileError(path, cause + ", so the earlier file is kept");
  write_file(path, text);
}

void write_trajectory(const std::string& path, const FinishedRun& run, const Solution& solution) {
  const std::vector<TimedPose> poses = run.journal.poses(solution);
  write_result(path, format_tum(poses), poses.empty(), "no frame has a pose");
}

void write_camera(const std::string& path, const FinishedRun& /*run*/, const Solution& solution) {
  write_result(path, format_calibration(to_camera(solution.camera)), solution.focal_source == FocalSource::kGuess,
               "the footage did not tell the focal length");
}

void write_gltf(const std::string& path, const FinishedRun& run, const Solution& solution) {
  say(export_gltf(path, run.journal, solution));
}

}  // namespace

std::unique_ptr<Sink> final_log_sink(const std::string& path, const std::string& backend) {
  return std::make_unique<SolutionSink>(
      path, SolveFor::kPoses, [backend](const std::string& file, const FinishedRun& run, const Solution& solution) {
        std::string text;
        long number = run.journal.first_frame();
        for (const FrameSolution& frame : run.journal.frames(solution))
          text += format_log_line(number++, backend, frame, solution.readout);
        write_result(file, text, text.empty(), "no frame was tracked");
      });
}

std::unique_ptr<Sink> trajectory_sink(const std::string& path) {
  return std::make_unique<SolutionSink>(path, SolveFor::kPoses, write_trajectory);
}

std::unique_ptr<Sink> camera_sink(const std::string& path) {
  return std::make_unique<SolutionSink>(path, SolveFor::kCamera, write_camera);
}

std::unique_ptr<Sink> gltf_sink(const std::string& path) {
  return std::make_unique<SolutionSink>(path, SolveFor::kMap, write_gltf);
}

std::unique_ptr<Sink> colmap_sink(const std::string& folder) { return std::make_unique<ColmapSink>(folder); }

}  // namespace orrery::app
