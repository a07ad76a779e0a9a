#include "display/content.hpp"
#include "display/fit_error.hpp"
#include "display/frame_look.hpp"
#include "display/live_view.hpp"
#include "display/markers.hpp"
#include "display/outside_view.hpp"
#include "display/place_content.hpp"
#include "display/plan_depth.hpp"
#include "display/room_light.hpp"
#include "display/trail.hpp"
#include "exec/compile_kernels.hpp"

namespace orrery {

ORRERY_COMPILE_KERNEL(WriteCameraImage);
ORRERY_COMPILE_KERNEL(PlaceContent);
ORRERY_COMPILE_KERNEL(WritePlacement);
ORRERY_COMPILE_KERNEL(MeasureLook);
ORRERY_COMPILE_KERNEL(PaintRoomLight);
ORRERY_COMPILE_KERNEL(WriteSharpLight);
ORRERY_COMPILE_KERNEL(WriteRoughLight);
ORRERY_COMPILE_KERNEL(PlanDepth);
ORRERY_COMPILE_KERNEL(ExtendTrail);
ORRERY_COMPILE_KERNEL(WriteOutsideView);
ORRERY_COMPILE_KERNEL(MeasureFitError);
ORRERY_COMPILE_KERNEL(WriteMarkers);
ORRERY_COMPILE_KERNEL(PlanFrameWarp);
ORRERY_COMPILE_KERNEL(PaintFrame);
ORRERY_COMPILE_KERNEL(TakeStitch);
ORRERY_COMPILE_KERNEL(PlanView);
ORRERY_COMPILE_KERNEL(DrawView);

}  // namespace orrery
