#include "outputs.hpp"

#include <fmt/core.h>

#include "exports.hpp"
#include "formats/calibration.hpp"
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
  const fs::path images = colmap_images_in(paths.colmap);
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (!paths.colmap.empty() && fs::is_regular_file(input, ignored) &&
        fs::equivalent(fs::absolute(input).parent_path(), images, ignored))
      throw FileError(images, "it holds an input, which the exported images could overwrite");
  }
}

Outputs::Outputs(OutputPaths paths, const SourceInfo& source, std::string backend)
    : paths_(std::move(paths)), source_(source), backend_(std::move(backend)) {
  if (!paths_.frames.empty()) {
    make_folder(paths_.frames);
    if (fs::exists(frame_path(paths_.frames, 0)))
      warn(paths_.frames + ": frames of an earlier run are replaced, but any beyond this run's last will stay");
  }
  if (!paths_.colmap.empty()) prepare_colmap(paths_.colmap);
  if (!paths_.record.empty()) video_ = std::make_unique<VideoWriter>(paths_.record, source);
  if (!paths_.log.empty()) log_.emplace(paths_.log);
}

Outputs::~Outputs() = default;

void Outputs::add_pose(const FrameTime& time, const TrackerState& state) {
  if (log_) log_->append(format_log_line(time.number, time.seconds, backend_, state));
  if (!paths_.panorama.empty() && !source_.images.empty()) photos_.insert(time.seconds);
}

void Outputs::name_photos_left_out(const Journal& journal) const {
  constexpr std::ptrdiff_t kMostNamed = 10;
  std::set<double> lost = photos_;
  for (const double clock : journal.trajectory().times_in_scene()) lost.erase(journal.source_seconds(clock));
  auto photo = lost.begin();
  for (std::ptrdiff_t i = 0; i < kMostNamed && photo != lost.end(); ++i, ++photo)
    warn(source_.image_at(*photo) + ": it is left out of the panorama, since it could not be matched to the others");
  if (std::ssize(lost) > kMostNamed) warn(fmt::format("so are {} more images", std::ssize(lost) - kMostNamed));
}

void Outputs::add_view(const FrameTime& time, const PictureView& view) {
  if (!paths_.frames.empty()) write_image(frame_path(paths_.frames, time.number), view);
  if (video_) video_->add(view, time.clock);
}

void Outputs::finish(Pipeline& pipeline, const Journal& journal, Projection projection) {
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
    const Survey survey = journal.trajectory().needs_survey() ? pipeline.survey() : Survey{};
    write_file(paths_.trajectory, format_tum(journal.poses(pipeline.settle(), survey)));
  });
  attempt(paths_.camera, [&] { write_file(paths_.camera, format_calibration(pipeline.settle().camera)); });
  attempt(paths_.gltf, [&] {
    const Survey survey = pipeline.survey();
    say(export_gltf(paths_.gltf, journal, pipeline.settle(), survey));
  });
  attempt(paths_.colmap, [&] {
    const Survey survey = pipeline.survey();
    say(export_colmap(paths_.colmap, journal, pipeline.settle(), survey));
  });
  attempt(paths_.panorama, [&] {
    name_photos_left_out(journal);
    std::optional<Panorama> panorama;
    const double ms = milliseconds_of([&] { panorama = pipeline.blend(projection); });
    say(fmt::format("{}, stitched in {:.2f} s", export_panorama(paths_.panorama, panorama), ms / 1000));
  });
  video_.reset();
  paths_ = {.log = paths_.log};
  if (failure) std::rethrow_exception(failure);
}

}  // namespace orrery::app
