// The map, as the program sees it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tracking/config.hpp"
#include "world/station.hpp"

namespace orrery {

struct WorldMap;

/// Empty if no map is built.
struct Survey {
  const WorldMap* map = nullptr;
  std::span<const Station> stations;  ///< Of every keyframe that there ever was.
};

struct OwnedSurvey {
  std::shared_ptr<const WorldMap> map;
  std::vector<Station> stations;

  Survey view() const { return {map.get(), stations}; }
};

}  // namespace orrery
