#include "exec/compile_kernels.hpp"
#include "panorama/blend.hpp"

namespace orrery {

ORRERY_COMPILE_KERNEL(MakeThumbnail);
ORRERY_COMPILE_KERNEL(ShrinkPicture);
ORRERY_COMPILE_KERNEL(BlendBands);
ORRERY_COMPILE_KERNEL(AddOwnPart);
ORRERY_COMPILE_KERNEL(ReplaceClipped);
ORRERY_COMPILE_KERNEL(MergeMatchingTiles);
ORRERY_COMPILE_KERNEL(ResolveSums);

}  // namespace orrery
