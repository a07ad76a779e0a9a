// The files that a run writes.
#pragma once

#include <map>

#include "command_line.hpp"
#include "exports.hpp"
#include "formats/files.hpp"
#include "media/image_file.hpp"
#include "media/source.hpp"
#include "tracking/trajectory.hpp"

namespace orrery::app {

class VideoWriter;

/// Throws if an output could not be written, or would overwrite an input or another output. Changes nothing.
void check_outputs(const OutputPaths& paths, const std::vector<std::string>& inputs);

/// Blends and writes the panorama. Throws if there is none.
void save_panorama(Pipeline& pipeline, Projection projection, const std::string& path);

class Outputs {
 public:
  Outputs(OutputPaths paths, const SourceInfo& source, const PipelineConfig& vision, std::string backend);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  static bool want_view(const OutputPaths& paths) { return !paths.frames.empty() || !paths.record.empty(); }

  void add_pose(long frame, double seconds, const TrackerState& state, Pipeline& pipeline);
  void add_view(long frame, double seconds, const PictureView& view);
  /// After a reset: the earlier poses belong to another world.
  void restart_trajectory();

  /// Writes all that it can, and then throws the first failure.
  void finish(Pipeline& pipeline, Projection projection);

 private:
  void name_photos_left_out() const;

  OutputPaths paths_;
  std::string backend_;
  std::unique_ptr<VideoWriter> video_;
  std::optional<GrowingFile> log_;
  Trajectory trajectory_;
  std::optional<GltfExport> gltf_;
  std::optional<ColmapExport> colmap_;
  /// A folder's images since the last reset, by their times, if a panorama is wanted.
  std::map<double, std::string> photos_;
  std::vector<std::string> images_;
};

}  // namespace orrery::app
