#include "photos/photo_pictures.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "exec/parallel.hpp"
#include "photos/study.hpp"

namespace orrery {

/// On the CPU, each core's part of a tile should stay in its cache.
int PhotoPictures::tile_pixels() const {
  return device_.kind() == ExecutorKind::kCuda ? 2 << 20 : lesser(usable_cores(), 16) << 16;
}

void PhotoPictures::expect(std::span<const Shrinking> sizes, std::span<const TilePatch> patches) {
  for (const Shrinking& size : sizes) pictures_.push_back({size, {}, {}});
  for (const TilePatch& patch : patches) {
    if (pictures_[patch.view].patches.empty()) order_.push_back(patch.view);
    pictures_[patch.view].patches.push_back(patch);
  }
  decode_ahead();
}

void PhotoPictures::decode_ahead() {
  std::vector<const Photo*> next;
  next.reserve(order_.size());
  for (const int view : order_) next.push_back(photos_[view]);
  const auto end = order_.begin() + static_cast<std::ptrdiff_t>(decodable_at_once(next));
  decoding_ = std::async(std::launch::async, [this, views = std::vector(order_.begin(), end)] {
    in_parallel(views.size(), 2, [&](int i) { decode(views[i]); });
    return views;
  });
  order_.erase(order_.begin(), end);
}

void PhotoPictures::decode(int view) {
  constexpr int kSide = PieceStore::kSide;
  Picture& picture = pictures_[view];
  std::set<std::pair<int, int>> taken;
  photos_[view]->read(picture.size.width, picture.size.height, [&](const PixelRect& part, const Rgba* rgba) {
    if (!taken.emplace(part.left, part.top).second) return;
    const Image<const Rgba> pixels{rgba, part.width, part.height};
    for (int y = 0; y < part.height; y += kSide) {
      for (int x = 0; x < part.width; x += kSide) {
        const PixelRange range{part.left + x, part.top + y, lesser(kSide, part.width - x),
                               lesser(kSide, part.height - y)};
        const auto last = std::find_if(picture.patches.rbegin(), picture.patches.rend(),
                                       [&](const TilePatch& patch) { return !(patch.window & range).empty(); });
        if (last != picture.patches.rend())
          picture.pieces.push_back(
              {range, store_.put(&pixels(x, y), part.width, range.width, range.height), last->tile});
      }
    }
  });
}

PictureWindow PhotoPictures::window(const TilePatch& patch) {
  if (std::exchange(tile_, patch.tile) != patch.tile) {
    device_.wait();
    for (Picture& picture : pictures_) {
      if (!picture.ready) continue;
      std::erase_if(picture.pieces, [&](const Piece& piece) {
        if (piece.last_tile < tile_) store_.release(piece.slot);
        return piece.last_tile < tile_;
      });
    }
  }
  while (!pictures_[patch.view].ready) {
    for (const int view : decoding_.get()) pictures_[view].ready = true;
    decode_ahead();
  }
  const PixelRange& wanted = patch.window;
  ColourImage window{nullptr, wanted.width, wanted.height};
  window.pixels = window_.reserve(window.size());
  for (const Piece& piece : pictures_[patch.view].pieces) {
    const PixelRange shared = piece.range & wanted;
    if (shared.empty()) continue;
    const PixelRange in_piece{shared.left - piece.range.left, shared.top - piece.range.top, shared.width,
                              shared.height};
    store_.copy(piece.slot, in_piece, device_, &window(shared.left - wanted.left, shared.top - wanted.top),
                window.width);
  }
  return {window, to_vec2(wanted.left, wanted.top)};
}

}  // namespace orrery
