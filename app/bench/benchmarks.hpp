// The parts of `orrery bench`.
#pragma once

#include <functional>

#include "cli/backend_choice.hpp"

namespace orrery::app {

/// A median time, and that of the limit or the peer that it is held against, if there is one.
struct Figure {
  std::string work;
  double ms;
  std::string against;
  double against_ms = 0;
  std::string note;
  double p99_ms = 0;  ///< If it was measured.
};

using Report = std::function<void(const Figure&)>;

void bench_pnp(const BackendChoice& backend, const std::vector<Peer>& peers, const Report& report);
void bench_warp_maps(const BackendChoice& backend, const Report& report);
void bench_svd(const BackendChoice& backend, const Report& report);
void bench_points(const BackendChoice& backend, const Report& report);
void bench_bundle(const BackendChoice& backend, const Report& report);
void bench_frame(BackendKind backend, const Report& report);
void bench_clip(const std::string& clip, BackendKind backend, const Report& report);

}  // namespace orrery::app
