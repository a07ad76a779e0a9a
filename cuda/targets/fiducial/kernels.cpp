#include "exec/compile_kernels.hpp"
#include "targets/fiducial/follow_markers.hpp"

namespace orrery {

ORRERY_COMPILE_KERNEL(FollowMarkers);
ORRERY_COMPILE_KERNEL(ReportLeadMarker);

}  // namespace orrery
