#include "reconstruction/track_store.hpp"

#include <algorithm>

namespace orrery {

template <class T>
std::shared_ptr<const std::vector<T>> TrackStore::keep(std::span<const T> all) {
  std::vector<T> kept;
  kept.reserve(all.size());
  std::ranges::copy_if(all, std::back_inserter(kept), [&](const T& own) { return own.track % one_in_ == 0; });
  // The map may have sent a track's landmark back while the track was still followed.
  std::ranges::stable_sort(kept, {}, &T::track);
  kept.erase(std::unique(kept.begin(), kept.end(), [](const T& a, const T& b) { return a.track == b.track; }),
             kept.end());
  kept.shrink_to_fit();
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
