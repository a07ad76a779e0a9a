#include "exec/compile_kernels.hpp"
#include "tracker/choose_pose.hpp"
#include "tracker/plan_frame.hpp"

namespace orrery {

ORRERY_COMPILE_KERNEL(BeginFrame);
ORRERY_COMPILE_KERNEL(PlanFrame);
ORRERY_COMPILE_KERNEL(PlanRotation);
ORRERY_COMPILE_KERNEL(ChoosePose);

}  // namespace orrery
