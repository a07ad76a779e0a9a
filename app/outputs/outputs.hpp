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
  /// Those that are written from frames as they are shown.
  static OutputPaths of_shown_frames(const OutputPaths& paths) { return {paths.frames, paths.record, paths.depth}; }
  static bool want_shown_frames(const OutputPaths& paths) {
    return !(paths.frames + paths.record + paths.depth).empty();
  }
  static bool want_solution(const OutputPaths& paths) {
    return !(paths.final_log + paths.trajectory + paths.camera + paths.map + paths.gltf + paths.colmap + paths.blender)
                .empty();
  }
  static bool want_journal(const OutputPaths& paths) { return want_solution(paths) || !paths.panorama.empty(); }
  bool want_view() const;
  bool want_depth() const;

  // These serve every sink that they can, and then throw the first failure.
  /// `view` is called once at most.
  void add(const FrameTime& time, const TrackingResult& result, const std::function<PictureView()>& view,
           const std::function<FrameDepth()>& depth);
  void finish(const FinishedRun& run, Ending ending);

  /// After the tracker's reset.
  void restart();

 private:
  OutputPaths paths_;
  std::vector<std::unique_ptr<Sink>> sinks_;
};

}  // namespace orrery::app
