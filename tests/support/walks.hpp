// A camera that is carried through a room, and the map that it gives.
#pragma once

#include <doctest/doctest.h>

#include <functional>

#include "support/environment.hpp"
#include "support/rig.hpp"

namespace orrery::test {

/// From 0 at frame `first` to 1 at frame `last`, smoothly.
inline float ramp(int frame, int first, int last) {
  const float s = clamp(static_cast<float>(frame - first) / static_cast<float>(last - first), 0.0F, 1.0F);
  return s * s * (3 - 2 * s);
}

/// The environment may give it another seed, or make it live.
inline RigConfig mapping_config(std::vector<Target> targets = {}) {
  RigConfig config = config_for(small_camera(), std::move(targets));
  config.mode = TrackingMode::kSlam;
  config.seed = std::strtoull(variable("ORRERY_TEST_SEED").c_str(), nullptr, 10);
  config.live = !variable("ORRERY_TEST_LIVE").empty();
  return config;
}

inline Rigid sideways(int frame) {
  const auto t = static_cast<float>(frame);
  return {turned(40 + 0.5F * t, -20), {0.02F * t, 0.002F * t, -0.01F * t}};
}

inline app::Film poster_room() { return room_with({poster(mosaic(1))}); }
inline RigConfig poster_config() { return mapping_config({as_target(mosaic(1))}); }

/// The RMS distance between the two, once the first is turned, scaled and moved to fit. Any two points would fit.
inline float path_error(const std::vector<Vec3>& path, const std::vector<Vec3>& truth) {
  REQUIRE(path.size() > 2);
  REQUIRE(path.size() == truth.size());
  const float share = 1 / static_cast<float>(path.size());
  Vec3 from{};
  Vec3 to{};
  for (std::size_t i = 0; i < path.size(); ++i) {
    from = from + share * path[i];
    to = to + share * truth.at(i);
  }
  Mat3 products{};
  float spread = 0;
  for (std::size_t i = 0; i < path.size(); ++i) {
    products = products + outer(truth[i] - to, path[i] - from);
    spread += squared_norm(path[i] - from);
  }
  const Mat3 rotation = orthonormalized(products);
  const float scale = inner(rotation, products) / spread;
  float error2 = 0;
  for (std::size_t i = 0; i < path.size(); ++i)
    error2 += share * squared_norm(scale * (rotation * (path[i] - from)) - (truth[i] - to));
  return std::sqrt(error2);
}

class Walk {
 public:
  explicit Walk(const RigConfig& config) : rig(small_camera(), config), awaits_mapping(config.live) {}

  const Tracked& show(const app::Picture& picture, const Rigid& world_from_camera) {
    states.push_back(rig.show(picture));
    if (awaits_mapping) rig.pipeline().await_mapping();
    truths.push_back(world_from_camera);
    return states.back();
  }

  const Tracked& show(app::Film& film, const Rigid& world_from_camera) {
    return show(photograph(film, small_camera(), world_from_camera), world_from_camera);
  }

  /// Goes on to just before the frame `end`.
  const Tracked& go(app::Film& film, int end, const std::function<Rigid(int)>& truth) {
    while (std::ssize(states) < end) show(film, truth(static_cast<int>(states.size())));
    return states.back();
  }

  /// A letter for each run of frames in one state: target, world, rotation, lost.
  std::string history() const {
    std::string letters;
    for (const Tracked& state : states) {
      const char letter = std::string_view("lrwt").at(static_cast<std::size_t>(state.state));
      if (!letters.ends_with(letter)) letters += letter;
    }
    return letters;
  }

  /// The worst live errors, in metres and degrees, of the frames from `first` on that are in the state kWorld.
  Vec2 worst_in_world(std::size_t first = 0) const {
    Vec2 worst{};
    for (std::size_t i = first; i < states.size(); ++i) {
      if (states[i].state != TrackingState::kWorld) continue;
      worst.x = greater(worst.x, norm(states[i].world_from_camera.translation - truths[i].translation));
      worst.y = greater(worst.y, degrees_between(states[i].world_from_camera.rotation, truths[i].rotation));
    }
    return worst;
  }

  const Rigid& truth_of(const TimedPose& pose) const { return truths.at(frame_of(pose)); }

  /// As `path_error`.
  float error_of(const std::vector<TimedPose>& poses) const {
    std::vector<Vec3> path;
    std::vector<Vec3> truth;
    for (const TimedPose& pose : poses) {
      path.push_back(pose.world_from_camera.translation);
      truth.push_back(truth_of(pose).translation);
    }
    return path_error(path, truth);
  }

  Rig rig;
  /// A live tracker then takes each result in the very next frame, however busy the machine is.
  bool awaits_mapping;
  std::vector<Tracked> states;
  std::vector<Rigid> truths;
};

}  // namespace orrery::test
