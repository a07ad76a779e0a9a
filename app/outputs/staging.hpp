// Puts a shot's targets, anchors and models into a scene whose +Y is up.
#pragma once

#include "formats/shot_scene.hpp"
#include "outputs/shot.hpp"

namespace orrery::app {

/// A world that was neither chosen nor is a target is levelled. In a target's, +Y points out of that.
Rigid scene_from_world(const Solution& solution);

ShotScene stage_shot(const Shot& shot);

}  // namespace orrery::app
