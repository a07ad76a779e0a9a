#include "exec/compile_kernels.hpp"
#include "warp/gather_rgba.hpp"
#include "warp/warp_maps.hpp"

namespace orrery {

ORRERY_COMPILE_KERNEL(BuildWarpMaps<ByValue<Warp>, ByValue<Camera>>);
ORRERY_COMPILE_KERNEL(BuildWarpMaps<const Warp*, const Camera*>);
ORRERY_COMPILE_KERNEL(BuildWarpMaps<const Warp*, ByValue<SphereSource>>);
ORRERY_COMPILE_KERNEL(GatherRgba);

}  // namespace orrery
