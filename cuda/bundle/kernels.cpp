#include "bundle/cholesky.hpp"
#include "bundle/schur.hpp"
#include "bundle/step.hpp"
#include "exec/compile_kernels.hpp"

namespace orrery {

ORRERY_COMPILE_KERNEL(LineariseViews);
ORRERY_COMPILE_KERNEL(EliminatePoints);
ORRERY_COMPILE_KERNEL(FillTiles);
ORRERY_COMPILE_KERNEL(FactorColumn);
ORRERY_COMPILE_KERNEL(UpdateTiles);
ORRERY_COMPILE_KERNEL(SubstituteBack);
ORRERY_COMPILE_KERNEL(TakeStep);
ORRERY_COMPILE_KERNEL(MeasureCost);

}  // namespace orrery
