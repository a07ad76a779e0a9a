#include "exec/compile_kernels.hpp"
#include "photos/fit_homographies.hpp"
#include "photos/resample_grey.hpp"

namespace orrery {

ORRERY_COMPILE_KERNEL(ResampleGrey);
ORRERY_COMPILE_KERNEL(FitHomographies);

}  // namespace orrery
