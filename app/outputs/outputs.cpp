#include "outputs/outputs.hpp"

#include <algorithm>

#include "cli/report.hpp"
#include "outputs/sinks.hpp"

namespace orrery::app {

Outputs::Outputs(const OutputPaths& paths, const SourceInfo& source, const std::string& backend) : paths_(paths) {
  const auto open = [&](auto make, const std::string& path, const auto&... more) {
    if (!path.empty()) sinks_.push_back(make(path, more...));
  };
  open(frames_sink, paths.frames);
  open(video_sink, paths.record, source);
  open(depth_sink, paths.depth);
  open(final_log_sink, paths.final_log, backend);
  open(trajectory_sink, paths.trajectory);
  open(camera_sink, paths.camera);
  open(map_sink, paths.map);
  open(gltf_sink, paths.gltf);
  open(colmap_sink, paths.colmap);
  open(blender_sink, paths.blender);
  open(panorama_sink, paths.panorama, source);
  // The log is opened last, so that a run that cannot start leaves an earlier one, and served first, since it may have
  // a reader.
  if (!paths.log.empty()) sinks_.insert(sinks_.begin(), log_sink(paths.log, backend));
}

bool Outputs::want_view() const { return std::ranges::any_of(sinks_, &Sink::wants_view); }
bool Outputs::want_depth() const { return std::ranges::any_of(sinks_, &Sink::wants_depth); }

void Outputs::add(const FrameTime& time, const TrackingResult& result, const std::function<PictureView()>& view,
                  const std::function<FrameDepth()>& depth) {
  std::shared_ptr<const Picture> picture;
  const auto shared_view = [&] {
    return picture ? picture : picture = std::make_shared<const Picture>(Picture::copy_of(view()));
  };
  const TrackedFrame frame{time, result, shared_view, depth};
  std::exception_ptr failure;
  for (const std::unique_ptr<Sink>& sink : sinks_) {
    try {
      sink->add(frame);
    } catch (const FileError& error) {
      if (failure) warn(error.what());
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Outputs::finish(const FinishedRun& run, Ending ending) {
  std::vector<FileError> failures;
  for (std::unique_ptr<Sink>& sink : sinks_) {
    if (ending == Ending::kSource && sink->spans_sources()) continue;
    try {
      sink->finish(run);
    } catch (const FileError& error) {
      failures.push_back(error);
    } catch (const std::exception& error) {
      failures.emplace_back(sink->path(), "it could not be made: " + describe_failure(error));
    }
    sink.reset();
  }
  std::erase(sinks_, nullptr);
  paths_ = {.log = paths_.log};
  for (std::size_t i = 1; i < failures.size(); ++i) warn(failures[i].what());
  if (!failures.empty()) throw FileError(failures.front());
}

void Outputs::restart() {
  for (const std::unique_ptr<Sink>& sink : sinks_) sink->restart();
}

}  // namespace orrery::app
