// The thresholds by which the tracker decides, each in its stage's own struct, with its unit and its reason.
//
// They are no part of the public interface, since they change as the stages do.
#pragma once

#include "reconstruction/options.hpp"
#include "slam/mapper.hpp"
#include "targets/fiducial/marker_search.hpp"
#include "tracker/tracking_options.hpp"

namespace orrery {

/// For `TrackerOptions::search_lazily`. Without that, the first is for the rare search.
struct LazySearchOptions {
  std::uint64_t frames_per_search = 6;  ///< A target that appears is then found within a fifth of a second.
  std::uint64_t eager_frames = 30;      ///< After it has gone, when it is likely to return, every frame is searched.
};

struct Tuning {
  IntrinsicsOptions intrinsics;
  TrackingOptions tracking;
  LazySearchOptions lazy_search;
  MarkerSearchOptions marker_search;
  ViewGraphOptions view_graph;
  MapperOptions mapper;
  ReconstructionOptions reconstruction;
};

}  // namespace orrery
