// All of orrery::vision.
#pragma once

#include "orrery/pixels.hpp"
#include "orrery/pnp.hpp"
#include "orrery/points.hpp"
#include "orrery/svd.hpp"
#include "orrery/trajectory_store.hpp"
#include "orrery/warp.hpp"
