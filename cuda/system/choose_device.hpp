#pragma once

#include "exec/cuda_probe.hpp"
#include "exec/device.hpp"
#include "orrery/tracker_options.hpp"

namespace orrery {

inline MakeDevice choose_device(BackendKind backend) {
  const bool cuda = backend == BackendKind::kCuda || (backend == BackendKind::kAuto && probe_cuda().usable);
  return cuda ? make_cuda_device : make_cpu_device;
}

}  // namespace orrery
