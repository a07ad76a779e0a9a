#include "outputs.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include "exec/thread_pool.hpp"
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

fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  return error ? fs::absolute(path).lexically_normal() : real;
}

/// Several outputs may go to one terminal or pipe.
bool clash(const std::string& output, const std::string& other) {
  std::error_code ignored;
  if (other.empty() || fs::is_other(output, ignored)) return false;
  return fs::equivalent(output, other, ignored) || resolved(output) == resolved(other);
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
  const auto keep_clear = [&](const fs::path& folder, const char* pattern) {
    for (const std::string& input : inputs) {
      std::error_code ignored;
      const fs::path file = fs::canonical(input, ignored);
      if (fs::equivalent(file.parent_path(), folder, ignored) && fnmatch(pattern, file.filename().c_str(), 0) == 0)
        throw FileError(folder, "it holds an input, which would be overwritten: " + input);
    }
  };
  if (!paths.frames.empty()) keep_clear(paths.frames, "[0-9][0-9][0-9][0-9][0-9][0-9]*.png");
  if (paths.colmap.empty()) return;
  keep_clear(colmap_images_in(paths.colmap), "*");
  keep_clear(colmap_model_in(paths.colmap), "*.txt");
}

Outputs::Outputs(OutputPaths paths, const SourceInfo& source, std::string backend)
    : paths_(std::move(paths)), source_(source), backend_(std::move(backend)) {
  if (!paths_.frames.empty()) {
    make_folder(paths_.frames);
    require_writable(frame_path(paths_.frames, 0));
    if (fs::exists(frame_path(paths_.frames, 0)))
      warn(paths_.frames + ": frames of an earlier run are replaced, but any beyond this run's last will stay");
  }
  if (!paths_.colmap.empty()) prepare_colmap(paths_.colmap);
  if (!paths_.record.empty()) video_ = std::make_unique<VideoWriter>(paths_.record, source);
  if (!paths_.log.empty()) log_.emplace(paths_.log);
}

Outputs::~Outputs() = default;

void Outputs::add_pose(const FrameTime& time, const TrackerState& state) {
  try {
    if (log_) log_->append(format_log_line(time.number, time.seconds, backend_, state));
  } catch (const FileError&) {
    log_.reset();
    throw;
  }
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
  const auto picture = std::make_shared<const Picture>(Picture::copy_of(view));
  if (video_) {
    finish_video_frame();
    video_frame_ = std::async(std::launch::async,
                              [this, picture, time] { video_->add(picture->view(), time.clock, time.seconds); });
  }
  if (paths_.frames.empty()) return;
  constexpr int kMostEncoding = 8;
  finish_images(lesser(usable_cores(), kMostEncoding) - 1);
  images_.push_back(std::async(std::launch::async, [picture, path = frame_path(paths_.frames, time.number)] {
    write_image(path, picture->view());
  }));
}

void Outputs::finish_video_frame() {
  try {
    if (video_frame_.valid()) video_frame_.get();
  } catch (const std::exception&) {
    video_.reset();
    throw;
  }
}

void Outputs::finish_images(int leaving) {
  try {
    for (; std::ssize(images_) > leaving; images_.pop_front()) images_.front().get();
  } catch (const std::exception&) {
    images_.clear();  // The others would only say the same.
    throw;
  }
}

void Outputs::attempt(const std::string& path, const std::function<void()>& write) {
  if (path.empty()) return;
  std::optional<FileError> failure;
  try {
    write();
  } catch (const FileError& error) {
    failure = error;
  } catch (const std::exception& error) {
    failure.emplace(path, "it could not be made: " + describe_failure(error));
  }
  if (failure && failure_) warn(failure->what());
  if (failure && !failure_) failure_ = std::make_exception_ptr(*failure);
}

void Outputs::finish_log() {
  attempt(paths_.log, [&] {
    if (log_) log_->finish();
  });
  log_.reset();
}

void Outputs::finish(Pipeline& pipeline, const Journal& journal, const TrackerState& last, Projection projection) {
  using Write = std::function<void(const SceneMap&, const Survey&)>;
  const auto attempt_refined = [&](const std::string& path, bool surveyed, const Write& write) {
    attempt(path, [&] {
      Survey survey;
      SceneMap map;
      try {
        if (surveyed) survey = pipeline.survey();
        map = pipeline.settle();
      } catch (const std::exception& error) {
        write({last.camera, last.focal.widening}, {});
        throw FileError(path, "it was saved as tracked, without the last refinement: " + describe_failure(error));
      }
      write(map, survey);
    });
  };
  attempt(paths_.frames, [&] { finish_images(0); });
  attempt(paths_.record, [&] {
    finish_video_frame();
    const std::unique_ptr<VideoWriter> video = std::move(video_);
    if (video) video->finish();
  });
  attempt_refined(paths_.trajectory, journal.trajectory().needs_survey(),
                  [&](const SceneMap& map, const Survey& survey) {
                    write_file(paths_.trajectory, format_tum(journal.poses(map, survey)));
                  });
  attempt_refined(paths_.camera, false, [&](const SceneMap& map, const Survey& /*survey*/) {
    write_file(paths_.camera, format_calibration(map.camera));
  });
  attempt_refined(paths_.gltf, true, [&](const SceneMap& map, const Survey& survey) {
    say(export_gltf(paths_.gltf, journal, map, survey));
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
  paths_ = {.log = paths_.log};
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace orrery::app
