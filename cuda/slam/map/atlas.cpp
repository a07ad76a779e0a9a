#include "slam/map/atlas.hpp"

#include <algorithm>

namespace orrery {

Atlas Atlas::begin(const AlignmentOptions& options, const std::shared_ptr<const SavedMap>& saved) {
  Atlas atlas{.sparse = {.saved = saved}, .alignments = SubmapAlignments(options, saved.get())};
  if (!saved) return atlas;
  atlas.submaps = kSavedFrame + 1;
  atlas.levels[kSavedFrame] = {saved->up, saved->floor};
  for (std::size_t i = 0; i < saved->anchors.size(); ++i) {
    if (const std::optional<SavedMap::Anchor>& anchor = saved->anchors[i])
      atlas.saved_anchors.at(i) = Sim3::of(anchor->world_from_anchor, anchor->width);
  }
  return atlas;
}

int Atlas::add_keyframe(const Rigid& map_from_camera, double seconds, int submap, float inverse_depth, float zoom) {
  keyframe_poses.push_back({Sim3::of(map_from_camera), seconds, submap, -1, inverse_depth, zoom});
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
    if (id > update.keyframe) keyframe_poses[id].zoom *= update.zoom_correction;
  }
  for (const auto& [id, keyframe] : sparse.keyframes) keyframe_poses[id] = keyframe.pose;
  std::erase_if(thumbnails, [&](const auto& own) {
    const auto id = static_cast<int>(own.first);
    return id < update.keyframe && !sparse.keyframes.contains(id);
  });
  if (mapped.has_position()) scale_group = mapped.scale_group;
  // A floor that has gone out of view still tells more than the cameras do.
  const auto known = levels.find(mapped.submap);
  if (update.level && !sparse.in_saved_frame(update.keyframe) &&
      (known == levels.end() || !known->second.floor || update.level->floor || update.revised()))
    levels[mapped.submap] = *update.level;
  for (std::optional<Anchor>& anchor : anchors) {
    if (anchor) anchor->follow(sparse, update);
  }
  alignments.refit(keyframe_poses, sparse);
}

}  // namespace orrery
