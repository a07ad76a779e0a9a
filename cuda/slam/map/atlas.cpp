#include "slam/map/atlas.hpp"

#include <algorithm>

namespace orrery {

RelativePose Atlas::relative(const Rigid& map_from_camera) const {
  return {newest(), inverse(keyframe_poses.back().map_from_camera) * map_from_camera};
}

int Atlas::add_keyframe(const Rigid& map_from_camera, double seconds, int submap, float inverse_depth) {
  keyframe_poses.push_back({Sim3::of(map_from_camera), seconds, submap, -1, inverse_depth});
  submaps = std::max(submaps, submap + 1);
  return newest();
}

void Atlas::take(const MapUpdate& update) {
  const KeyframePose& mapped = sparse.pose(update.keyframe);
  // Later keyframes follow the newest that was mapped. So do dropped ones, if their submap was merged into another.
  for (int id = mapped.submap != update.submap ? 0 : update.keyframe; id <= newest(); ++id) {
    if (keyframe_poses[id].submap != update.submap) continue;
    keyframe_poses[id].transform(update.correction);
    keyframe_poses[id].submap = mapped.submap;
  }
  for (const auto& [id, keyframe] : sparse.keyframes) keyframe_poses[id] = keyframe.pose;
  if (mapped.has_position()) scale_group = mapped.scale_group;
  alignments.refit(keyframe_poses, sparse);
}

}  // namespace orrery
