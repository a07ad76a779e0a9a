// Every frame's 2D tracks. A copy shares them, so it is cheap, and can go to another thread.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "reconstruction/track_point.hpp"

namespace orrery {

class TrackStore {
 public:
  /// Bytes: about 15 minutes at 30 frames a second. Beyond it, all frames keep only every second track, and so on.
  static constexpr std::size_t kCapacity = std::size_t{256} << 20;

  struct Frame {
    double seconds;
    std::optional<Rigid> live;  ///< The front end's estimate of the pose, against its submap.
    std::shared_ptr<const std::vector<TrackPoint>> points;  ///< By track.
    std::shared_ptr<const std::vector<TrackLook>> born;     ///< Of the tracks that begin here.
    TrackId newest;  ///< Of all that have begun by now. Later tracks have greater ids.
  };

  explicit TrackStore(std::size_t capacity = kCapacity) : capacity_(capacity) {}

  void add(double seconds, const std::optional<Rigid>& live, std::span<const TrackPoint> found,
           std::span<const TrackLook> born);

  // Of a track that it holds.
  static std::size_t first_frame_of(std::span<const Frame> frames, TrackId track);
  static const TrackLook& look_of(std::span<const Frame> frames, TrackId track);

  const std::vector<Frame>& frames() const { return frames_; }

 private:
  template <class T>
  std::shared_ptr<const std::vector<T>> keep(std::span<const T> all);

  std::size_t capacity_;
  std::size_t bytes_ = 0;
  TrackId one_in_ = 1, newest_ = 0;
  std::vector<Frame> frames_;
};

}  // namespace orrery
