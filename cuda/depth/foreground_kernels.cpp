#include "depth/compare_colours.hpp"
#include "depth/movers.hpp"
#include "exec/compile_kernels.hpp"

namespace orrery {

ORRERY_COMPILE_KERNEL(ExpectColours);
ORRERY_COMPILE_KERNEL(FitColourMaps);
ORRERY_COMPILE_KERNEL(MapColours);
ORRERY_COMPILE_KERNEL(CompareColours);
ORRERY_COMPILE_KERNEL(TallyCover);
ORRERY_COMPILE_KERNEL(JudgeBlobs);
ORRERY_COMPILE_KERNEL(ConcludeDepth);

}  // namespace orrery
