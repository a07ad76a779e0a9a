#include "reconstruction/track_store.hpp"

#include <algorithm>

namespace orrery {

template <class T>
std::shared_ptr<const std::vector<T>> TrackStore::keep(std::span<const T> all) {
  std::vector<std::uint64_t> order;  // A track, and then its place in `all`.
  order.reserve(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].track % one_in_ == 0) order.push_back(std::uint64_t{all[i].track} << 32 | i);
  }
  std::ranges::sort(order);
  // The map may have sent a track's landmark back while the track was still followed.
  order.erase(
      std::unique(order.begin(), order.end(), [](std::uint64_t a, std::uint64_t b) { return a >> 32 == b >> 32; }),
      order.end());
  std::vector<T> kept;
  kept.reserve(order.size());
  for (const std::uint64_t key : order) kept.push_back(all[static_cast<std::uint32_t>(key)]);
  bytes_ += kept.size() * sizeof(T);
  return std::make_shared<const std::vector<T>>(std::move(kept));
}

void TrackStore::add(double seconds, const std::optional<Rigid>& live, std::span<const TrackPoint> found,
                     std::span<const TrackLook> born) {
  constexpr TrackId kSparsest = 8;  // Fewer than some 60 tracks a frame would not hold a pose.
  for (const TrackLook& look : born) newest_ = std::max(newest_, look.track);
  frames_.push_back({seconds, live, keep(found), keep(born), newest_});
  if (bytes_ <= capacity_ || one_in_ == kSparsest) return;
  one_in_ *= 2;
  bytes_ = 0;
  for (Frame& frame : frames_) {
    frame.points = keep<TrackPoint>(*frame.points);
    frame.born = keep<TrackLook>(*frame.born);
  }
}

std::size_t TrackStore::first_frame_of(std::span<const Frame> frames, TrackId track) {
  return std::ranges::lower_bound(frames, track, {}, &Frame::newest) - frames.begin();
}

const TrackLook& TrackStore::look_of(std::span<const Frame> frames, TrackId track) {
  return *std::ranges::lower_bound(*frames[first_frame_of(frames, track)].born, track, {}, &TrackLook::track);
}

}  // namespace orrery
