#include "exec/compile_kernels.hpp"
#include "slam/frontend/detect_tracks.hpp"
#include "slam/frontend/follow_anchors.hpp"
#include "slam/frontend/follow_tracks.hpp"
#include "slam/frontend/locate.hpp"
#include "slam/frontend/record_tracks.hpp"

namespace orrery {

ORRERY_COMPILE_KERNEL(PredictInMap);
ORRERY_COMPILE_KERNEL(FollowTracks);
ORRERY_COMPILE_KERNEL(JudgeStep);
ORRERY_COMPILE_KERNEL(KeepCoherentMatches);
ORRERY_COMPILE_KERNEL(GatherFollowed);
ORRERY_COMPILE_KERNEL(JudgeFollowed);
ORRERY_COMPILE_KERNEL(GatherSearched);
ORRERY_COMPILE_KERNEL(JudgeSearched);
ORRERY_COMPILE_KERNEL(DetectTracks);
ORRERY_COMPILE_KERNEL(CutPatches);
ORRERY_COMPILE_KERNEL(RecordTracks);
ORRERY_COMPILE_KERNEL(KeepFrame);
ORRERY_COMPILE_KERNEL(CutAnchorPatch);
ORRERY_COMPILE_KERNEL(FollowAnchors);

}  // namespace orrery
