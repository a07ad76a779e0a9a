// Makes the map that is kept between runs: its places from the final solve, and its looks from the live map.
#pragma once

#include "orrery/saved_map.hpp"
#include "orrery/solution.hpp"
#include "slam/map/sparse_map.hpp"

namespace orrery {

/// It extends the saved map that `live` began with, if any. Throws std::runtime_error if there is nothing to keep.
SavedMap save_map(const Solution& solution, const SparseMap& live);

}  // namespace orrery
