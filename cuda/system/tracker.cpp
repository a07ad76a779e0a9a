#include "orrery/tracker.hpp"

#include <algorithm>

#include "exec/cuda_probe.hpp"
#include "solve/export_map.hpp"
#include "solve/save_map.hpp"
#include "system/choose_device.hpp"
#include "system/pipeline.hpp"
#include "targets/check_target.hpp"

namespace orrery {
Tracker::Tracker(const TrackerOptions& options) {
  options.validate();
  pipeline_ = std::make_unique<Pipeline>(options, choose_device(options.backend));
}

Tracker::Tracker(std::unique_ptr<Pipeline> pipeline) : pipeline_(std::move(pipeline)) {}
Tracker::Tracker(Tracker&& other) noexcept = default;
Tracker& Tracker::operator=(Tracker&& other) noexcept = default;
Tracker::~Tracker() = default;

BackendKind Tracker::backend() const {
  return pipeline_->device().kind() == ExecutorKind::kCuda ? BackendKind::kCuda : BackendKind::kCpu;
}

int Tracker::add_target(const Target& target) {
  const Arguments arguments("Tracker::add_target");
  arguments.require(target.markers || pipeline_->targets().pictures() < kMaxTargets, "there are kMaxTargets already");
  arguments.require(!target.markers || pipeline_->targets().marker_sets() < kMaxMarkerSets,
                    "there are kMaxMarkerSets already");
  check_target(arguments, target);
  pipeline_->add_target(target);
  return pipeline_->target_count() - 1;
}

void Tracker::set_max_error_px(float max_error_px) {
  Arguments("Tracker::set_max_error_px").threshold(max_error_px);
  pipeline_->set_max_error_px(max_error_px);
}

TrackingResult Tracker::track(const Frame& frame) {
  submit(frame);
  return wait();
}

void Tracker::submit(const Frame& frame) {
  const Arguments arguments("Tracker::submit");
  arguments.require(frame.pixels != nullptr, "the frame has no pixels");
  arguments.require(std::isfinite(frame.seconds), "the frame's seconds are not finite");
  arguments.require(frame.row_bytes == 0 ||
                        (frame.row_bytes >= pipeline_->options().format.row_bytes() && frame.row_bytes <= 1 << 30),
                    "the frame's row_bytes must hold a whole row");
  pipeline_->search_markers(frame);
  pipeline_->submit(frame, pipeline_->detect_fiducials(frame));
}

TrackingResult Tracker::wait() {
  pipeline_->wait();
  return pipeline_->result();
}

bool Tracker::place_anchor(int index, Vec2 pixel, std::span<const PixelDepth> depths) {
  const Arguments arguments("Tracker::place_anchor");
  arguments.require(index >= 0 && index < kMaxAnchors, "the index must be from 0 to 15");
  arguments.require(pipeline_->state().camera().shows(pixel), "the pixel is outside the frame");
  arguments.require(std::ranges::all_of(depths, &PixelDepth::is_valid), "a depth is not finite and above zero");
  return pipeline_->place_anchor(index, pixel, depths);
}

AnchorResult Tracker::surface_at(Vec2 pixel) {
  return pipeline_->state().camera().shows(pixel) ? pipeline_->surface_at(pixel) : AnchorResult{};
}

std::vector<std::uint32_t> Tracker::read_frame() { return pipeline_->read_frame(); }

std::shared_ptr<std::uint8_t> Tracker::allocate_frame() {
  return std::static_pointer_cast<std::uint8_t>(
      std::shared_ptr<void>(pipeline_->device().allocate_pinned(pipeline_->options().format.bytes())));
}

Map Tracker::map() {
  pipeline_->wait();
  const Atlas atlas = pipeline_->copy_atlas();
  if (atlas.sparse.keyframes.empty()) return {};
  const int submap = atlas.sparse.pose(atlas.sparse.newest()).submap;
  const std::optional<Sim3> world_from_map = atlas.alignments.world_from_map(atlas.keyframe_poses, submap);
  return world_from_map ? export_map(atlas.sparse, submap, *world_from_map) : Map{};
}

void Tracker::settle() { pipeline_->finish_camera(); }
Solution Tracker::solve(SolveFor wanted) { return pipeline_->solve(wanted); }

SavedMap Tracker::save_map(const Solution& solution) {
  pipeline_->wait();
  const std::vector<Trajectory::Entry>& entries = pipeline_->trajectory().entries();
  const std::size_t count = solution.frames.size();
  Arguments("Tracker::save_map")
      .require(count == 0 ? entries.empty()
                          : count <= entries.size() && solution.frames.back().time == entries[count - 1].time,
               "the solution is not of this tracker's frames");
  return orrery::save_map(solution, pipeline_->copy_atlas().sparse);
}

Solution Tracker::unrefined() { return pipeline_->unrefined(); }

bool Tracker::stitch(const PanoramaOptions& options, const WritePanorama& write) {
  check_panorama("Tracker::stitch", options, false);
  Arguments("Tracker::stitch").require(write != nullptr, "write is empty");
  return pipeline_->stitch(options, write);
}

std::optional<Panorama> Tracker::stitch(Projection projection, int turn_width) {
  Panorama panorama;
  return stitch({projection, turn_width}, keep_in(panorama)) ? std::optional(std::move(panorama)) : std::nullopt;
}

bool Tracker::pause_mapping() { return pipeline_->pause_mapping(); }

std::future<Solution> Tracker::solve_async() { return pipeline_->solve_async(); }

std::future<Panorama> Tracker::stitch_async(const PanoramaOptions& options, WritePanorama write) {
  check_panorama("Tracker::stitch_async", options, false);
  return pipeline_->stitch_async(options, std::move(write));
}

void Tracker::forget_history() { pipeline_->forget_history(); }

void Tracker::reset() { pipeline_->reset(); }

}  // namespace orrery
