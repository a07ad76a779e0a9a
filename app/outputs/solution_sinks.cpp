#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/calibration.hpp"
#include "formats/poses.hpp"
#include "outputs/exports.hpp"
#include "outputs/sinks.hpp"

namespace orrery::app {
namespace {

/// If the tracker has failed, or the footage does not tell the world that was chosen, it writes what there is, and then
/// says so.
class SolutionSink final : public Sink {
 public:
  using Write = std::function<void(const std::string& path, const Shot& shot)>;

  /// What was only tracked has no map, so an output that `needs_map` has nothing to fall back on.
  SolutionSink(const std::string& path, SolveFor wanted, Write write, bool needs_map = false)
      : Sink(path), wanted_(wanted), write_(std::move(write)), needs_map_(needs_map) {}

  void finish(const FinishedRun& run) override {
    const Journal& journal = run.kept != nullptr ? run.kept->journal : run.journal;
    Solution solution;
    std::string shortfall;
    try {
      solution = run.kept != nullptr ? run.kept->solution : run.tracker.solve(wanted_);
    } catch (const std::exception& error) {
      if (needs_map_) throw;
      solution = run.tracker.unrefined();
      shortfall = "it was saved as tracked, without the last refinement: " + describe_failure(error);
    }
    try {
      if (wanted_ != SolveFor::kCamera) set_world(run.setup.world, journal, solution);
    } catch (const std::exception& error) {
      if (shortfall.empty())
        shortfall = "it was saved without the chosen floor, origin and scale: " + describe_failure(error);
    }
    write_(path(), {run.setup, journal, solution});
    if (!shortfall.empty()) throw FileError(path(), shortfall);
  }

 private:
  SolveFor wanted_;
  Write write_;
  bool needs_map_;
};

void write_trajectory(const std::string& path, const Shot& shot) {
  const std::vector<TimedPose> poses = shot.journal.poses(shot.solution);
  write_result(path, format_tum(poses), poses.empty(), "no frame has a pose");
}

void write_camera(const std::string& path, const Shot& shot) {
  write_result(path, format_calibration(to_camera(shot.solution.camera)),
               shot.solution.focal_source == FocalSource::kGuess, "the footage did not tell the focal length");
}

template <std::string (*kExport)(const std::string&, const Shot&)>
void write_export(const std::string& path, const Shot& shot) {
  say(kExport(path, shot));
}

}  // namespace

std::unique_ptr<Sink> final_log_sink(const std::string& path, const std::string& backend) {
  return std::make_unique<SolutionSink>(path, SolveFor::kPoses, [backend](const std::string& file, const Shot& shot) {
    std::string text;
    long number = shot.journal.first_frame();
    for (const FrameSolution& frame : shot.journal.frames(shot.solution))
      text += format_log_line(number++, backend, frame, shot.solution.readout);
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
  return std::make_unique<SolutionSink>(path, SolveFor::kMap, write_export<export_gltf>);
}

std::unique_ptr<Sink> colmap_sink(const std::string& folder) {
  prepare_colmap(folder);
  return std::make_unique<SolutionSink>(folder, SolveFor::kMap, write_export<export_colmap>, true);
}

std::unique_ptr<Sink> blender_sink(const std::string& script) {
  prepare_blender(script);
  return std::make_unique<SolutionSink>(script, SolveFor::kMap, write_export<export_blender>);
}

}  // namespace orrery::app
