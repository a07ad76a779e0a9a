#include <fmt/format.h>

#include "outputs/sinks.hpp"
#include "session/timings.hpp"

namespace orrery::app {
namespace {

class PanoramaSink final : public Sink {
 public:
  PanoramaSink(const std::string& path, SourceInfo source) : Sink(path), source_(std::move(source)) {}

  void add(const TrackedFrame& frame) override {
    if (!source_.images.empty()) photos_ = std::max(photos_, std::lround(frame.time.seconds * source_.frame_rate) + 1);
  }

  void finish(const FinishedRun& run) override {
    if (photos_ > 0 && is_photo_set(run.choice, source_.images.size())) {
      PhotoFiles files({source_.images.begin(), source_.images.begin() + photos_}, run.choice, run.tracker.backend(),
                       [](const char* step, float share) { show_share(share, step); });
      const std::vector<PhotoGroup> groups = files.solve();
      warn_of_groups(files, groups, groups_wanted(groups, run.panorama));
      if (groups[0].closed) say(kClosesTurn);
      return export_panoramas(path(), run.panorama, files, groups);
    }
    if (run.mosaic != nullptr && run.mosaic->full())
      warn(fmt::format("the mosaic filled up with {} keyframes, so it lacks the last views", kMaxPhotos));
    const PanoramaExport file(path(), run.panorama);
    std::string line;
    const double ms = milliseconds_of([&] {
      line = run.mosaic != nullptr ? export_mosaic(path(), run.panorama, whole_mosaic(*run.mosaic, run.tracker))
                                   : file.finish([&] { return run.tracker.stitch(file.options(), file.writer()); });
    });
    say(fmt::format("{}, stitched in {:.2f} s", line, ms / 1000));
  }

 private:
  SourceInfo source_;
  long photos_ = 0;  ///< Of a folder, up to the last that was shown.
};

}  // namespace

std::unique_ptr<Sink> panorama_sink(const std::string& path, const SourceInfo& source) {
  return std::make_unique<PanoramaSink>(path, source);
}

}  // namespace orrery::app
