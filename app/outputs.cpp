#include "outputs.hpp"

#include <fmt/core.h>

#include "formats/calibration.hpp"
#include "formats/panorama_file.hpp"
#include "formats/poses.hpp"
#include "media/video_writer.hpp"
#include "report.hpp"
#include "timings.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;

fs::path frame_path(const fs::path& folder, long frame) { return folder / fmt::format("{:06}.png", frame); }

/// Several outputs may go to one terminal or pipe.
bool clash(const std::string& output, const std::string& other) {
  std::error_code ignored;
  if (other.empty() || fs::is_other(output, ignored)) return false;
  return fs::equivalent(output, other, ignored) ||
         fs::absolute(output).lexically_normal() == fs::absolute(other).lexically_normal();
}

}  // namespace

void check_outputs(const OutputPaths& paths, const std::vector<std::string>& inputs) {
  std::vector<std::string> earlier;
  for (const std::string& path : {paths.frames, paths.colmap, paths.gltf, paths.record, paths.log, paths.trajectory,
                                  paths.camera, paths.panorama, paths.screenshot}) {
    if (path.empty()) continue;
    for (const std::string& input : inputs) {
      if (std::error_code ignored; fs::exists(input, ignored) && clash(path, input))
        throw FileError(path, "it is an input, and would be overwritten");
    }
    for (const std::string& output : earlier) {
      if (clash(path, output)) throw FileError(path, "it is named for two outputs");
    }
    const auto in_new = [&](const std::string& folder) {
      return !folder.empty() && !fs::exists(folder) &&
             clash(fs::absolute(path).parent_path() / "", fs::path(folder) / "");
    };
    if (path != paths.frames && path != paths.colmap && !in_new(paths.frames) && !in_new(paths.colmap))
      require_writable(path);
    earlier.push_back(path);
  }
  const fs::path images = ColmapExport::images_in(paths.colmap);
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (!paths.colmap.empty() && fs::is_regular_file(input, ignored) &&
        fs::equivalent(fs::absolute(input).parent_path(), images, ignored))
      throw FileError(images, "it holds an input, which the exported images could overwrite");
  }
}

void save_panorama(Pipeline& pipeline, Projection projection, const std::string& path) {
  std::optional<Panorama> panorama;
  const double ms = milliseconds_of([&] { panorama = pipeline.blend(projection); });
  if (!panorama)
    throw FileError(
        path, "there is no panorama to write: no view of the scene was tracked since the start or the last reset");
  if (panorama->cut)
    warn(path + ": this projection ends 70 degrees from its centre; a sphere would show all that was seen");
  if (panorama->views_left_out > 0) {
    warn(fmt::format("{}: views with much parallax were left out ({}). {}", path, panorama->views_left_out,
                     kParallaxAdvice));
  }
  write_panorama(path, *panorama);
  say(fmt::format("{}: {}x{}, stitched in {:.2f} s", path, panorama->width, panorama->height, ms / 1000));
}

Outputs::Outputs(OutputPaths paths, const SourceInfo& source, const PipelineConfig& vision, std::string backend)
    : paths_(std::move(paths)), backend_(std::move(backend)) {
  if (!paths_.panorama.empty()) images_ = source.images;
  if (!paths_.frames.empty()) {
    make_folder(paths_.frames);
    if (fs::exists(frame_path(paths_.frames, 0)))
      warn(paths_.frames + ": frames of an earlier run are replaced, but any beyond this run's last will stay");
  }
  if (!paths_.gltf.empty()) gltf_.emplace(paths_.gltf, vision.targets);
  if (!paths_.colmap.empty()) colmap_.emplace(paths_.colmap, vision.capacity.keyframes);
  if (!paths_.record.empty()) video_ = std::make_unique<VideoWriter>(paths_.record, source);
  if (!paths_.log.empty()) log_.emplace(paths_.log);
}

Outputs::~Outputs() = default;

void Outputs::add_pose(long frame, double seconds, const TrackerState& state, Pipeline& pipeline) {
  if (log_) log_->append(format_log_line(frame, seconds, backend_, state));
  if (!images_.empty()) photos_.emplace(seconds, images_.at(frame));
  if (!paths_.trajectory.empty() || !images_.empty() || gltf_ || colmap_) trajectory_.add(seconds, state);
  if (gltf_) gltf_->add(state);
  if (colmap_) colmap_->add(frame, state, pipeline);
}

void Outputs::restart_trajectory() {
  trajectory_ = {};
  photos_.clear();
  if (gltf_) gltf_->restart();
  if (colmap_) colmap_->restart();
}

void Outputs::name_photos_left_out() const {
  constexpr std::ptrdiff_t kMostNamed = 10;
  std::map<double, std::string> lost = photos_;
  for (const double time : trajectory_.times_in_scene()) lost.erase(time);
  auto photo = lost.begin();
  for (std::ptrdiff_t i = 0; i < kMostNamed && photo != lost.end(); ++i, ++photo)
    warn(photo->second + ": it is left out of the panorama, since it could not be matched to the others");
  if (std::ssize(lost) > kMostNamed) warn(fmt::format("so are {} more images", std::ssize(lost) - kMostNamed));
}

void Outputs::add_view(long frame, double seconds, const PictureView& view) {
  if (!paths_.frames.empty()) write_image(frame_path(paths_.frames, frame), view);
  if (video_) video_->add(view, seconds);
}

void Outputs::finish(Pipeline& pipeline, Projection projection) {
  std::exception_ptr failure;
  const auto attempt = [&](const std::string& path, const auto& write) {
    try {
      if (!path.empty()) write();
    } catch (const std::exception&) {
      if (!failure) failure = std::current_exception();
    }
  };
  attempt(paths_.record, [&] { video_->finish(); });
  attempt(paths_.trajectory, [&] {
    const Survey survey = trajectory_.needs_survey() ? pipeline.survey() : Survey{};
    write_file(paths_.trajectory, format_tum(trajectory_.poses(pipeline.settle(), survey)));
  });
  attempt(paths_.camera, [&] { write_file(paths_.camera, format_calibration(pipeline.settle().camera)); });
  attempt(paths_.gltf, [&] { gltf_->write(pipeline, trajectory_); });
  attempt(paths_.colmap, [&] { colmap_->write(pipeline, trajectory_); });
  attempt(paths_.panorama, [&] {
    name_photos_left_out();
    save_panorama(pipeline, projection, paths_.panorama);
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace orrery::app
