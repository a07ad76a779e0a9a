// Squares of pixels: so many in memory, and the rest in a file.
#pragma once

#include <cstdio>
#include <mutex>
#include <set>

#include "panorama/layout.hpp"

namespace orrery {

/// It serves several threads at once. A failure of the file throws std::system_error.
class PieceStore {
 public:
  static constexpr int kSide = 128;

  explicit PieceStore(std::size_t memory) : in_memory_(memory / sizeof(Square)) {}

  /// `step` is the pixels from row to row. Returns its slot.
  int put(const Rgba* pixels, std::ptrdiff_t step, int width, int height);
  /// Once the copies from it are done.
  void release(int slot);
  /// Queues a copy of this part of a square.
  void copy(int slot, const PixelRange& part, Device& device, Rgba* to, std::size_t step);

 private:
  using Square = std::array<Rgba, std::size_t{kSide} * kSide>;

  long offset_of(int slot) const { return static_cast<long>((slot - in_memory_.size()) * sizeof(Square)); }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Square>> in_memory_;  ///< The first slots, each made when it is first needed.
  std::set<int> free_;
  int used_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace orrery
