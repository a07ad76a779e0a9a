#include "session/feed.hpp"

#include <algorithm>

namespace orrery::app {
namespace {

/// Only on demand: the card conceals damage within a frame, and FFmpeg does not learn of it.
std::optional<DecodingCard> choose_card(Source& source, BackendKind decoder, bool may_decode) {
  if (decoder != BackendKind::kCuda) return std::nullopt;
  if (!may_decode)
    throw std::runtime_error("--decoder cuda: it needs the CUDA back end and --headless, and no chessboard");
  if (DecodingCard card = open_decoding_card(); source.decode_on(card)) return card;
  throw std::runtime_error(
      "--decoder cuda: the card cannot decode this source; it takes upright 8-bit 4:2:0 video files, in a codec that "
      "decodes exactly, such as H.264");
}

std::vector<std::uint8_t*> allocate_frames(Feed& feed, Tracker& tracker) {
  // A file is decoded further ahead, so that its decoder keeps working while the tracker waits for the map.
  constexpr std::size_t kMostBytes = 48 << 20;
  constexpr std::size_t kMostFrames = 16;
  const SourceInfo& source = feed.source->info();
  const std::size_t ahead = source.live ? 0 : std::min(kMostBytes / source.format.bytes(), kMostFrames);
  std::vector<std::uint8_t*> frames(std::max<std::size_t>(ahead, FrameQueue::kBuffers));
  for (std::uint8_t*& frame : frames) {
    feed.buffers.push_back(feed.card ? std::shared_ptr<void>(feed.card->device->allocate(source.format.bytes()))
                                     : tracker.allocate_frame());
    frame = static_cast<std::uint8_t*>(feed.buffers.back().get());
  }
  return frames;
}

}  // namespace

Feed::Feed(std::unique_ptr<Source> own, Tracker& tracker, BackendKind decoder, bool may_decode)
    : source(std::move(own)),
      card(choose_card(*source, decoder, may_decode)),
      queue(*source, allocate_frames(*this, tracker)) {}

}  // namespace orrery::app
