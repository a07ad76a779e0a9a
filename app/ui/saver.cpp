#include "ui/saver.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/report.hpp"
#include "exec/job.hpp"
#include "files/files.hpp"
#include "formats/poses.hpp"
#include "outputs/exports.hpp"

namespace orrery::app {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

fs::path Saver::new_name(const fs::path& example) const {
  std::vector<fs::path> taken{recording_};
  for (const Job& job : jobs_) taken.push_back(job.path);
  return unused_name_like(settings_.save_folder / example, taken);
}

void Saver::save(const fs::path& example, Write write) {
  const fs::path path = new_name(example);
  jobs_.push_back({path, std::async(std::launch::async, std::move(write), path.string())});
}

void Saver::save_picture(const fs::path& example, const PictureView& picture) {
  save(example, [own = Picture::copy_of(picture)](const std::string& path) {
    write_image(path, own.view());
    return fmt::format("{}: {}x{}", path, own.width, own.height);
  });
}

void Saver::render(const fs::path& path, ClipRendering rendering, std::shared_ptr<Outputs> outputs,
                   std::function<std::shared_ptr<const SolvedClip>()> clip, bool required) {
  const auto progress = std::make_shared<std::atomic<float>>(0);
  const auto draw = [=, own = std::move(rendering), files = std::move(outputs), solved = std::move(clip)] {
    const std::size_t frames = own.run(*solved(), *files, [&](float share) {
      *progress = share;
      return true;
    });
    return fmt::format("{}: {} frames", path.string(), frames);
  };
  jobs_.push_back({path, std::async(std::launch::async, draw), false, required, progress});
}

void Saver::request(Export kind) {
  if (std::ranges::count(requested_, kind) == 0) requested_.push_back(kind);
}

void Saver::toggle_recording() {
  if (recorder_) {
    const auto finish = [recorder = std::move(recorder_)] { return recorder->finish(); };
    jobs_.push_back({std::exchange(recording_, {}), std::async(std::launch::async, finish)});
  } else {
    recording_ = new_name("recording.mp4");
    recorder_ = std::make_shared<Recorder>(recording_, loop_.source());
  }
}

bool Saver::blending() const { return std::ranges::count(jobs_, true, &Job::blends) > 0; }

fs::path Saver::panorama_example() const {
  const std::string& named = loop_.options().outputs.panorama;
  return named.empty() ? "panorama.jpg" : named;
}

void Saver::start_panorama() {
  const PanoramaWish wish = panorama_wish(loop_.options(), loop_.settings.projection);
  if (is_photo_set(loop_.setup(), loop_.source().images.size())) {
    const auto progress = std::make_shared<std::atomic<float>>(0);
    save(panorama_example(), [wish, progress, images = loop_.source().images, choice = TrackingChoice(loop_.setup()),
                              backend = loop_.tracker().backend()](const std::string& path) {
      PhotoFiles files(images, choice, backend, [progress](const char* /*step*/, float share) { *progress = share; });
      return export_panorama(path, wish, files, solve_for_panorama(path, files));
    });
    jobs_.back().progress = progress;
  } else if (loop_.mosaic()) {
    save(panorama_example(), [wish, stitch = whole_mosaic(*loop_.mosaic(), loop_.tracker())](const std::string& path) {
      return export_mosaic(path, wish, stitch);
    });
  } else {
    const fs::path path = new_name(panorama_example());
    const PanoramaExport file(path, wish);
    const std::shared_future<Panorama> blend = loop_.tracker().stitch_async(file.options(), file.writer());
    const auto wait = [blend] { return blend.valid() && blend.get().width > 0; };
    jobs_.push_back({path, std::async(std::launch::async, [file, wait] { return file.finish(wait); })});
  }
  jobs_.back().blends = true;
}

void Saver::start(Export kind) {
  if (kind == Export::kPanorama) return start_panorama();
  const char* example =
      std::array{"", "shot.py", "scene.glb", "colmap", "trajectory.tum"}.at(static_cast<std::size_t>(kind));
  // A clip's own solution has all its frames, whichever were played.
  const std::shared_ptr<const SolvedClip> clip = loop_.solved();
  std::shared_future<Solution> solving;
  if (!clip && !loop_.has_history()) throw std::runtime_error(std::string("Nothing is exported: ") + kHistoryIsGone);
  if (!clip) solving = loop_.tracker().solve_async();
  save(example, [kind, clip, solving, setup = loop_.shot_setup(),
                 journal = clip ? clip->journal : loop_.journal()](const std::string& path) {
    Solution solution = clip ? clip->solution : solving.get();
    if (!clip) set_world(setup.world, journal, solution);
    const Shot shot{setup, journal, solution};
    if (kind == Export::kBlender) return export_blender(path, shot);
    if (kind == Export::kGltf) return export_gltf(path, shot);
    if (kind == Export::kColmap) return export_colmap(path, shot);
    const std::vector<TimedPose> poses = journal.poses(solution);
    if (poses.empty()) throw FileError(path, "there is nothing to export: no frame has a pose");
    write_file(path, format_tum(poses));
    return fmt::format("{}: {} poses", path, poses.size());
  });
}

void Saver::poll() {
  if (recorder_ && recorder_->failed()) toggle_recording();
  jobs_.remove_if([&](Job& job) {
    if (!is_done(job.done)) return false;
    notices_.attempt([&] {
      try {
        notices_.tell("Saved " + job.done.get());
      } catch (const std::exception&) {
        if (job.required && !failure_) failure_ = std::current_exception();
        throw;
      }
    });
    return true;
  });
  const auto next =
      std::ranges::find_if(requested_, [&](Export kind) { return kind != Export::kPanorama || !blending(); });
  if (next == requested_.end()) return;
  const Export kind = *next;
  if ((kind == Export::kPanorama || (!loop_.solved() && loop_.has_history())) && !loop_.tracker().pause_mapping())
    return;
  requested_.erase(next);
  notices_.attempt([&] { start(kind); });
}

void Saver::flush() {
  for (poll(); !requested_.empty(); poll()) std::this_thread::sleep_for(2ms);
}

void Saver::finish() {
  if (recorder_) toggle_recording();
  flush();
  for (const Job& job : jobs_) job.done.wait();
  poll();
  if (failure_) std::rethrow_exception(failure_);
}

std::vector<std::string> Saver::under_way() const {
  std::vector<std::string> names;
  for (const Job& job : jobs_) {
    names.push_back(job.path.filename());
    if (job.progress) names.back() += fmt::format(" ({:.0f}%)", 100 * *job.progress);
  }
  if (!requested_.empty()) names.emplace_back(requested_.front() == Export::kPanorama ? "the panorama" : "the export");
  return names;
}

}  // namespace orrery::app
