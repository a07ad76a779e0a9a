#include "ui/scene_saver.hpp"

#include "cli/report.hpp"
#include "exec/job.hpp"
#include "session/scene.hpp"

namespace orrery::app {

constexpr const char* kNoSolveToKeep = ": the clip was not solved to its end, so the scene has no solve";

SceneSaver::SceneSaver(FrameLoop& loop, std::string path, Setup setup, AwaitedSolve solve)
    : loop_(loop), path_(std::move(path)), setup_(std::move(setup)) {
  if (loop.is_clip()) {
    const std::optional<std::shared_ptr<const KeptSolve>> known = solve();
    setup_.solve = known.value_or(nullptr);
    if (!known) solve_ = std::move(solve);
    if (known && !setup_.solve) warn(path_ + kNoSolveToKeep);
    write();
    return;
  }
  // No frame of a live source comes again. So unless a map holds an anchor, that is kept by where it is seen now.
  const TrackingResult& now = loop.result();
  for (AnchorChoice& anchor : setup_.anchors) {
    const auto index = static_cast<std::size_t>(anchor.index.value_or(0));
    anchor = {{},
              index < now.anchors.size() ? now.anchors[index].pixel.value_or(anchor.pixel) : anchor.pixel,
              {},
              anchor.index};
  }
  const bool targets_suffice = setup_.anchors.empty() && !setup_.map && !setup_.world.has_pixels() &&
                               (!setup_.targets.empty() || now.world_target >= 0);
  const bool needs_map = !targets_suffice && builds_map(setup_.track);
  if (needs_map && !loop.has_history()) warn(path_ + ": nothing is added to its map: " + kHistoryIsGone);
  wants_map_ = needs_map && loop.has_history();
  if (!wants_map_) take_map();
}

void SceneSaver::take_map() {
  wants_map_ = false;
  const WorldMarks world = std::exchange(setup_.world, {.level = setup_.world.level});
  const std::shared_ptr<const SavedMap> earlier = setup_.map;
  try {
    if (mapping_.valid()) {
      Solution solution = mapping_.get();
      set_world(world, loop_.journal(), solution);
      setup_.map = std::make_shared<const SavedMap>(loop_.tracker().save_map(solution));
      std::erase_if(setup_.anchors, [&](const AnchorChoice& anchor) {
        const auto index = static_cast<std::size_t>(anchor.index.value_or(0));
        return index < setup_.map->anchors.size() && setup_.map->anchors[index];
      });
    }
  } catch (const std::runtime_error& error) {
    if (setup_.map) warn(path_ + ": it keeps its earlier map: " + error.what());
  }
  if (world.has_pixels() && setup_.map == earlier)
    warn(path_ + ": the marked floor, origin and scale are not kept, since they need a new map");
  if (!setup_.anchors.empty())
    warn(path_ + ": an anchor that is in no map is kept by its pixel, which suits a camera that stays as it is now");
  write();
}

void SceneSaver::write() {
  written_ = std::async(std::launch::async, [path = path_, setup = setup_] { return write_scene(path, setup); });
}

std::optional<std::string> SceneSaver::poll() {
  if (wants_map_ && !mapping_.valid() && loop_.tracker().pause_mapping()) mapping_ = loop_.tracker().solve_async();
  if (is_done(mapping_)) take_map();
  if (is_done(written_)) {
    AwaitedSolve solve = std::exchange(solve_, {});
    std::string line = written_.get();
    solve_ = std::move(solve);
    return line;
  }
  if (!awaits_solve()) return std::nullopt;
  if (const std::optional<std::shared_ptr<const KeptSolve>> solve = solve_()) {
    solve_ = {};
    setup_.solve = *solve;
    if (setup_.solve) write();
    if (!setup_.solve) warn(path_ + kNoSolveToKeep);
  }
  return std::nullopt;
}

}  // namespace orrery::app
