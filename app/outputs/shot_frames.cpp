#include "outputs/shot_frames.hpp"

#include <fmt/format.h>

#include "cli/report.hpp"
#include "media/frame_packer.hpp"
#include "media/photo.hpp"

namespace orrery::app {

ShotFrames::ShotFrames(const Shot& shot) : shot_(shot) {
  const std::size_t frames = shot.solution.frames.size();
  for (std::size_t i = 0; i < frames; ++i) by_seconds_[seconds_of(i)] = i;
  for (const auto& [id, picture] : shot.journal.pictures()) {
    if (const auto index = static_cast<std::size_t>(picture.frame - shot.journal.first_frame()); index < frames)
      kept_[index] = &picture;
  }
}

double ShotFrames::seconds_of(std::size_t solved) const {
  return shot_.journal.source_seconds(shot_.solution.frames[solved].time);
}

std::optional<std::size_t> ShotFrames::solved_at(double seconds) const {
  const auto found = by_seconds_.lower_bound(seconds - kSameFrameSeconds);
  if (found == by_seconds_.end() || found->first > seconds + kSameFrameSeconds) return std::nullopt;
  return found->second;
}

bool ShotFrames::has(std::size_t solved) const {
  if (!shot_.setup.reopen) return kept_.contains(solved);
  return shot_.journal.is_straight() || solved_at(seconds_of(solved)) == solved;
}

void ShotFrames::visit_clip(const std::function<void(const ShotFrame&)>& visitor) const {
  const Unwarned unwarned;  // It was read before.
  const std::unique_ptr<Source> source = shot_.setup.reopen();
  const FrameFormat& format = source->info().format;
  const bool same_size = format.width == shot_.solution.camera.width && format.height == shot_.solution.camera.height;
  const bool straight = shot_.journal.is_straight();
  std::vector<std::uint8_t> pixels(format.bytes());
  std::optional<std::size_t> solved;
  for (long number = 0; !by_seconds_.empty() && solved != by_seconds_.rbegin()->second; ++number) {
    const std::optional<double> seconds = same_size ? source->read(pixels.data()) : std::nullopt;
    if (!seconds) throw FileError(shot_.setup.file, fmt::format("frame {} is no longer as it was tracked", number));
    show_export_progress(static_cast<float>(*seconds / std::max(by_seconds_.rbegin()->first, 1e-3)));
    solved = straight ? number : solved_at(*seconds);
    visitor({number, *seconds, solved, [&] { return unpack_frame(format, pixels.data()); }});
  }
}

void ShotFrames::visit(const std::function<void(const ShotFrame&)>& visitor) const {
  if (shot_.setup.reopen) return visit_clip(visitor);
  for (const auto& [solved, picture] : kept_) {
    const std::string& jpeg = picture->jpeg.get();
    visitor(
        {picture->frame, seconds_of(solved), solved, [&] { return decode_photo("", std::as_bytes(std::span(jpeg))); }});
  }
}

}  // namespace orrery::app
