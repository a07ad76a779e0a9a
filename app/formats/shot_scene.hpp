// What stands in a solved shot, for the formats of 3D programs. Its world has glTF's axes: +Y is up.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "model/model.hpp"
#include "orrery/solution.hpp"
#include "orrery/target.hpp"

namespace orrery::app {

/// The camera of glTF and of Blender looks along -Z, with +Y up.
constexpr Mat3 kHalfTurnAboutX{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
/// A quarter turn about X. It also gives Blender's axes from glTF's.
constexpr Mat3 kModelFromTarget{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}};

/// A target or an anchor, with the axes of a model that stands on it: +Y points out of the surface.
struct Stand {
  std::string name;
  Rigid scene_from_stand;
  float width;                                 ///< Its model fits into that.
  const Target* picture = nullptr;             ///< Null for an anchor.
  std::shared_ptr<const render::Model> model;  ///< Null for none.
  glm::mat4 stand_from_model{1};
  int animation = render::kNoAnimation;
  /// By the solution's frames, if it moves against the world. `scene_from_stand` is where it last was.
  std::map<std::size_t, Rigid> path;
};

struct ShotScene {
  Rigid scene_from_world;
  std::vector<Stand> stands;
  std::vector<Map::Landmark> points;  ///< In the world.
};

}  // namespace orrery::app
