// The pixels of photos, for a panorama that is drawn from them. Each is decoded once, shortly before it is needed. Only
// the pieces that some tile needs are kept, and only until that tile is drawn.
#pragma once

#include <future>

#include "exec/growing_array.hpp"
#include "orrery/photo_set.hpp"
#include "panorama/pictures.hpp"
#include "photos/piece_store.hpp"

namespace orrery {

class PhotoPictures final : public Pictures {
 public:
  /// One photo for each view.
  PhotoPictures(Device& device, std::vector<const Photo*> photos, std::size_t memory)
      : device_(device), photos_(std::move(photos)), store_(memory) {}

  int tile_pixels() const override;
  void expect(std::span<const Shrinking> sizes, std::span<const TilePatch> patches) override;
  PictureWindow window(const TilePatch& patch) override;

 private:
  struct Piece {
    PixelRange range;
    int slot;
    int last_tile;
  };

  struct Picture {
    Shrinking size;
    std::vector<TilePatch> patches;
    std::vector<Piece> pieces;  ///< The decoding's, until it is `ready`.
    bool ready = false;
  };

  /// Starts on the next of `order_`, as many as can be decoded at once.
  void decode_ahead();
  void decode(int view);

  Device& device_;
  std::vector<const Photo*> photos_;
  PieceStore store_;
  std::vector<Picture> pictures_;
  std::vector<int> order_;  ///< The views that are still to be started, as they will be needed.
  int tile_ = 0;
  GrowingArray<Rgba> window_{device_};
  std::future<std::vector<int>> decoding_;  ///< It gives its views. Last, so that it ends before what it uses.
};

}  // namespace orrery
