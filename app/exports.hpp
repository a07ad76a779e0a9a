// What a run hands to other programs: a glTF scene and a COLMAP project.
#pragma once

#include <filesystem>
#include <map>

#include "frame/pipeline.hpp"
#include "tracking/trajectory.hpp"

namespace orrery::app {

class GltfExport {
 public:
  GltfExport(std::string path, std::vector<TargetPicture> targets)
      : path_(std::move(path)), targets_(std::move(targets)) {}

  void add(const TrackerState& state);
  void restart() { world_from_targets_.clear(); }
  void write(Pipeline& pipeline, const Trajectory& trajectory) const;

 private:
  std::string path_;
  std::vector<TargetPicture> targets_;
  std::map<int, Rigid> world_from_targets_;  ///< Where each was last seen.
};

class ColmapExport {
 public:
  /// Makes the folders.
  ColmapExport(std::filesystem::path folder, std::size_t most_keyframes);

  static std::filesystem::path images_in(const std::filesystem::path& folder) { return folder / "images"; }

  /// Keeps the picture of a keyframe.
  void add(long frame, const TrackerState& state, Pipeline& pipeline);
  void restart();
  void write(Pipeline& pipeline, const Trajectory& trajectory) const;

 private:
  struct Picture {
    std::string name, jpeg;
  };

  std::filesystem::path folder_;
  std::size_t most_keyframes_;
  std::map<int, Picture> pictures_;  ///< By keyframe.
  int island_ = -1;                  ///< Of the last frame.
  int last_with_depth_ = -1;         ///< The newest keyframe whose island has any.
};

}  // namespace orrery::app
