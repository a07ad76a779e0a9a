// The sinks that the command line asks for, fed together.
#pragma once

#include "cli/command_line.hpp"
#include "media/source.hpp"
#include "outputs/sink.hpp"

namespace orrery::app {

class Outputs {
 public:
  enum class Ending { kSource, kRun };

  Outputs(const OutputPaths& paths, const SourceInfo& source, const std::string& backend);

  /// Of those that are not finished.
  const OutputPaths& paths() const { return paths_; }
  static bool want_view(const OutputPaths& paths) { return !paths.frames.empty() || !paths.record.empty(); }
  static bool want_solution(const OutputPaths& paths) {
    return !(paths.final_log + paths.trajectory + paths.camera + paths.gltf + paths.colmap + paths.blender).empty();
  }
  static bool want_journal(const OutputPaths& paths) { return want_solution(paths) || !paths.panorama.empty(); }
  bool want_view() const;

  // These serve every sink that they can, and then throw the first failure.
  /// `view` is called once at most.
  void add(const FrameTime& time, const TrackingResult& result, const std::function<PictureView()>& view);
  void finish(const FinishedRun& run, Ending ending);

  /// After the tracker's reset.
  void restart();

 private:
  OutputPaths paths_;
  std::vector<std::unique_ptr<Sink>> sinks_;
};

}  // namespace orrery::app
