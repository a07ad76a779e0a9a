#include "depth/edge_filters.hpp"
#include "depth/epipolar_check.hpp"
#include "depth/fusion.hpp"
#include "depth/prepare.hpp"
#include "depth/upsample.hpp"
#include "exec/compile_kernels.hpp"

namespace orrery {

ORRERY_COMPILE_KERNEL(ShrinkFrame);
ORRERY_COMPILE_KERNEL(DescribePixels);
ORRERY_COMPILE_KERNEL(StoreView);
ORRERY_COMPILE_KERNEL(TraceNodes);
ORRERY_COMPILE_KERNEL(RecallDepth);
ORRERY_COMPILE_KERNEL(SowSeeds);
ORRERY_COMPILE_KERNEL(ExpectPlanes);
ORRERY_COMPILE_KERNEL(SweepPlanes);
ORRERY_COMPILE_KERNEL(AggregateCosts);
ORRERY_COMPILE_KERNEL(ScanPaths);
ORRERY_COMPILE_KERNEL(ChoosePlanes);
ORRERY_COMPILE_KERNEL(SpreadEvidence);
ORRERY_COMPILE_KERNEL(BridgeBlanks);
ORRERY_COMPILE_KERNEL(MatchBesideCurves);
ORRERY_COMPILE_KERNEL(JudgeViews);
ORRERY_COMPILE_KERNEL(JudgeMotion);
ORRERY_COMPILE_KERNEL(FuseDepth);
ORRERY_COMPILE_KERNEL(SnapToEdges);
ORRERY_COMPILE_KERNEL(UpsampleDepth);

}  // namespace orrery
