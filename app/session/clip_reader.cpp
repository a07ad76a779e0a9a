#include "session/clip_reader.hpp"

#include <fmt/format.h>

#include "cli/report.hpp"

namespace orrery::app {

ClipReader::ClipReader(RunOptions options, const Setup& setup, const Plan& plan, bool seeks)
    : options_(std::move(options)),
      setup_{{.source = setup.source}, setup.mode},
      format_(plan.tracker.format),
      keeps_sensor_orientation_(is_off_centre(plan.camera)),
      seeks_(seeks) {}

void ClipReader::read(const SolvedClip& clip, std::size_t frame, std::uint8_t* pixels) {
  constexpr std::size_t kMostSkipped = 150;  // A seek decodes about half as many.
  const Unwarned unwarned;                   // It was read before.
  const auto changed = [&] {
    return FileError(setup_.source, fmt::format("frame {} is no longer as it was tracked", frame));
  };
  if (!source_ || (frame < next_ && !seeks_)) {
    std::unique_ptr<Source> source = open_run_source(setup_, options_);
    if (source->info().format.bytes() != format_.bytes()) throw changed();
    source->keep_sensor_orientation(keeps_sensor_orientation_);
    seeks_ = seeks_ && source->info().duration > 0;
    source_ = std::move(source);
    next_ = 0;
  }
  if (seeks_ && (frame < next_ || frame > next_ + kMostSkipped)) {
    source_->seek(clip.seconds.at(frame));
    next_ = frame;
  }
  while (next_ <= frame) {
    const std::optional<double> seconds = source_->read(pixels);
    if (!seconds || std::abs(*seconds - clip.seconds.at(next_++)) > kSameFrameSeconds) throw changed();
  }
}

void ClipReader::supply_views(const SolvedClip& clip, std::size_t frame, Display& display) {
  for (const std::size_t wanted : display.missing_views(clip.solution, frame)) {
    view_.resize(format_.bytes());
    read(clip, wanted, view_.data());
    display.add_view(clip.solution, wanted, {view_.data()});
  }
}

}  // namespace orrery::app
