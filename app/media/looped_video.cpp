#include "media/looped_video.hpp"

#include <algorithm>

namespace orrery::app {
namespace {

LoopedVideo::Time to_video_time(double seconds) {
  constexpr double kLongest = 1e9;  // A damaged file may state any time.
  return std::chrono::round<LoopedVideo::Time>(std::chrono::duration<double>(std::clamp(seconds, 0.0, kLongest)));
}

}  // namespace

LoopedVideo::LoopedVideo(const std::string& path, const std::atomic<bool>* cancelled)
    : input_(file_input(path)), frame_(own(av_frame_alloc())) {
  input_.cancelled = cancelled;
  input_.keeps_alpha = true;
  length_ = std::max(to_video_time(Decoder(input_).measure_seconds()), Time(1));
  decoder_ = std::make_unique<Decoder>(input_);
  const FrameFormat natural = natural_format(*decoder_);
  format_ = {natural.width, natural.height};
  step();
}

LoopedVideo::Time LoopedVideo::next_start() const {
  return has_next_ ? std::min(to_video_time(decoder_->seconds()), length_) : length_;
}

void LoopedVideo::step() {
  if (input_.cancelled != nullptr && *input_.cancelled) throw FileError(input_.name, "its reading was cancelled");
  frame_ = own(av_frame_clone(&decoder_->frame()));
  start_ = to_video_time(decoder_->seconds());
  picture_.reset();
  has_next_ = decoder_->advance();
}

void LoopedVideo::go_before(Time time) {
  constexpr std::chrono::seconds kWorthSeeking(2);
  const bool back = time < start_;
  const bool far = time > (back ? Time() : next_start()) + kWorthSeeking;
  const double seconds = std::chrono::duration<double>(time).count();
  if (far && decoder_->seekable_seconds() > 0 && (back || !decoder_->lacks_key_frame_until(seconds))) {
    decoder_->seek_key_frame(seconds);
  } else if (back) {
    decoder_ = std::make_unique<Decoder>(input_);  // Not every format can seek, but each can start again.
  } else {
    return;
  }
  step();
}

LoopedVideo::Frame LoopedVideo::frame_at(Time time) {
  const Time within = time % length_;
  go_before(within);
  while (next_start() <= within) step();
  if (!picture_) {
    render::Texture picture{size(),
                            std::vector<std::uint32_t>(static_cast<std::size_t>(format_.width) * format_.height)};
    packer_.pack(*frame_, decoder_->uprighting(), format_, reinterpret_cast<std::uint8_t*>(picture.rgba.data()));
    picture_ = std::make_shared<const render::Texture>(std::move(picture));
  }
  return {picture_, time - within + start_, time - within + next_start()};
}

}  // namespace orrery::app
