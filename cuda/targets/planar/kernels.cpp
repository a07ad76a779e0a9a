#include "exec/compile_kernels.hpp"
#include "targets/planar/conclude_target.hpp"
#include "targets/planar/record_target.hpp"
#include "targets/planar/sample_target.hpp"
#include "targets/planar/seeds.hpp"
#include "targets/planar/target_focal.hpp"

namespace orrery {

ORRERY_COMPILE_KERNEL(PredictTarget);
ORRERY_COMPILE_KERNEL(VoteForShifts);
ORRERY_COMPILE_KERNEL(TakeShift);
ORRERY_COMPILE_KERNEL(MeasurePatches);
ORRERY_COMPILE_KERNEL(StepAlignment);
ORRERY_COMPILE_KERNEL(PlanRareSearch);
ORRERY_COMPILE_KERNEL(ChooseTargetFeatures);
ORRERY_COMPILE_KERNEL(GatherTargetMatches);
ORRERY_COMPILE_KERNEL(SeedFromDetection);
ORRERY_COMPILE_KERNEL(Refocus);
ORRERY_COMPILE_KERNEL(ConcludeTarget);
ORRERY_COMPILE_KERNEL(SettleRivalry);
ORRERY_COMPILE_KERNEL(RecordTarget);
ORRERY_COMPILE_KERNEL(SampleTarget);

}  // namespace orrery
