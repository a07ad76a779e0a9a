#include "media/decoded_source.hpp"

#include <fmt/format.h>

#include <utility>

#include "media/card_decoding.hpp"
#include "media/exif.hpp"

namespace orrery::app {

DecodedSource::DecodedSource(const MakeInput& make_input) {
  DecoderInput input = make_input(cancelled_);
  input.cancelled = &cancelled_;
  name_ = input.name;
  is_file_ = !input.read && !input.live;
  decoder_ = std::make_unique<Decoder>(std::move(input));
  info_ = {natural_format(*decoder_), decoder_->frame_rate(), decoder_->expected_frames(), decoder_->live(),
           decoder_->pixel_aspect()};
  info_.focal_px =
      static_cast<float>(equivalent_focal_px(decoder_->equivalent_focal_mm(), info_.format.width, info_.format.height));
  info_.duration = decoder_->seekable_seconds();
  info_.plain = decoder_->is_plain();
  info_.turn = decoder_->uprighting();
  if (decoder_->has_sound() || (is_file_ && decoder_->may_be_joined()))
    info_.sound = {is_file_ ? name_ : "", decoder_->origin_seconds(), 1 / info_.frame_rate};
  info_.name = short_name(name_);
}

bool DecodedSource::decode_on(const DecodingCard& card) {
  const FrameFormat& format = info_.format;
  if (!is_file_ || info_.duration == 0 || format.layout != PixelLayout::kNv12 || info_.turn.needed()) return false;
  const Owned<AVBufferRef> lent = lend_to_ffmpeg(card);
  if (!lent) return false;
  DecoderInput input = file_input(name_);
  input.cancelled = &cancelled_;
  input.card = lent.get();
  std::unique_ptr<Decoder> decoder;
  try {
    decoder = std::make_unique<Decoder>(std::move(input));
  } catch (const FileError&) {
    return false;
  }
  if (!is_on_card(decoder->frame(), format.width, format.height)) return false;
  std::vector<std::uint8_t> first(format.bytes());
  staged_.resize(first.size());
  copy_from_card(*card.device, decoder->frame(), first.data());
  packer_.pack(*decoder_, format, staged_.data());
  if (first != staged_) return false;
  card_ = card.device;
  colours_ = colours_of(decoder->frame());
  decoder_ = std::move(decoder);
  return true;
}

std::optional<double> DecodedSource::advance() {
  return decoder_->advance() ? std::optional(decoder_->seconds()) : std::nullopt;
}

std::optional<double> DecodedSource::read(std::uint8_t* pixels) {
  const std::optional<double> seconds = std::exchange(started_, true) ? advance() : decoder_->seconds();
  if (!seconds) return std::nullopt;
  const AVFrame& frame = decoder_->frame();
  if (!card_) {
    pack(pixels);
  } else if (is_on_card(frame, info_.format.width, info_.format.height) && colours_of(frame) == colours_) {
    copy_from_card(*card_, frame, pixels);
  } else {
    decoder_->bring_frame_to_host();
    pack(staged_.data());
    card_->copy(pixels, staged_.data(), staged_.size());
    card_->wait();
  }
  return seconds;
}

void DecodedSource::seek(double seconds) {
  decoder_->seek(seconds);
  started_ = false;
}

void DecodedSource::pack(std::uint8_t* pixels) {
  // A new size is scaled to the old one. A new shape would have another calibration.
  const FrameFormat now = natural_format(*decoder_);
  const FrameFormat& first = info_.format;
  const double stretch =
      decoder_->pixel_aspect() * now.width * first.height / (info_.pixel_aspect * first.width * now.height);
  if ((now.width != first.width || now.height != first.height) && std::abs(stretch - 1) > 0.01) {
    throw FileError(name_, fmt::format("its frames change shape, from {}x{} to {}x{}", first.width, first.height,
                                       now.width, now.height));
  }
  packer_.pack(*decoder_, info_.format, pixels);
}

}  // namespace orrery::app
