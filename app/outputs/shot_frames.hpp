// A shot's pictures: a clip is read again, and of any other source there are the keyframes that the journal kept.
#pragma once

#include "media/image_file.hpp"
#include "outputs/shot.hpp"

namespace orrery::app {

struct ShotFrame {
  long number;  ///< In the source, from 0.
  double seconds;
  std::optional<std::size_t> solved;  ///< Into the solution's frames. Nothing for one that was not played.
  std::function<Picture()> picture;   ///< Only during the visit.
};

class ShotFrames {
 public:
  explicit ShotFrames(const Shot& shot);

  /// Whether this frame of the solution is visited. Of a frame that was played twice, only the later is.
  bool has(std::size_t solved) const;
  /// In order, up to the last that was solved.
  void visit(const std::function<void(const ShotFrame&)>& visitor) const;

 private:
  double seconds_of(std::size_t solved) const;
  std::optional<std::size_t> solved_at(double seconds) const;
  void visit_clip(const std::function<void(const ShotFrame&)>& visitor) const;

  Shot shot_;
  std::map<double, std::size_t> by_seconds_;
  std::map<std::size_t, const Journal::Picture*> kept_;
};

}  // namespace orrery::app
