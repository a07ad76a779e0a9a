// The pipeline's part in what is made of all frames: the solution and the panorama.
#include <stdexcept>

#include "system/pipeline.hpp"

namespace orrery {
namespace {

RotationMap bare_map(const IntrinsicsEstimator& intrinsics) { return {intrinsics.camera(), intrinsics.focal_scale()}; }

}  // namespace

RotationMap Pipeline::finish_camera() {
  wait();
  if (mapper_) mapper_->finish_job();
  if (rotation_mapper_) follow(rotation_mapper_->finish(!state_.plan.tracks_rotation));
  tell_decisions();
  return rotation_mapper_ ? rotation_mapper_->read_map() : bare_map(state_.intrinsics);
}

SolveInput Pipeline::solve_input(RotationMap rotations) const {
  const IntrinsicsEstimator first = first_intrinsics();
  ClipPrior prior{first.camera(), first.unknowns(), rotations.camera};
  for (std::size_t i = 0; options_.saved_map && i < options_.saved_map->points.size(); ++i) {
    const SavedMap::Point& point = options_.saved_map->points[i];
    prior.known.push_back(
        {.origin = point.origin, .direction = point.direction, .inverse_depth = point.inverse_depth, .held = true});
  }
  return {trajectory_,
          std::move(prior),
          std::move(rotations),
          state_.intrinsics.source(),
          tuning_.reconstruction,
          tuning_.mapper.mapping.alignment,
          options_.automatic_anchor};
}

Solution Pipeline::solve(SolveFor wanted) {
  wait();
  if (!solution_) solution_ = solve_all(solve_input(finish_camera()), *device_, log_, options_.on_progress);
  tell_decisions();
  Solution solution = *solution_;
  if (wanted != SolveFor::kMap) solution.map = {};
  if (wanted == SolveFor::kCamera) solution.poses.clear();
  return solution;
}

Solution Pipeline::unrefined() {
  try {
    wait();
  } catch (const std::runtime_error&) {
    // CUDA has failed, and the frame under way is lost.
  }
  return solution_as_tracked(solve_input(bare_map(state_.intrinsics)));
}

bool Pipeline::stitch(const PanoramaOptions& options, const WritePanorama& write) {
  const RotationMap map = finish_camera();
  if (map.keyframes.empty()) return false;
  std::optional<LastFrame> last;
  if (last_frame_adds(map)) last = {tracking_.picture(), state_.rotation.orientation.at(map.focal_scale)};
  panorama_->wait();
  panorama_->blend(map, last, options, write);
  return true;
}

bool Pipeline::last_frame_adds(const RotationMap& map) const {
  if (!state_.plan.tracks_rotation) return false;
  const RotationState& rotation = state_.rotation;
  const bool is_keyframe = rotation.stored != StoreCause::kNotStored && rotation.stored != StoreCause::kWeakMatches;
  return rotation.tracked && !rotation.parallax && !is_keyframe &&
         map.keyframes[rotation.relative_rotation.keyframe].in_panorama();
}

void Pipeline::await_mapping() {
  wait();
  if (mapper_) mapper_->await_job();
  if (rotation_mapper_) rotation_mapper_->await_job();
}

bool Pipeline::pause_mapping() {
  wait();
  if (mapper_) mapper_->pause();
  if (rotation_mapper_) follow(rotation_mapper_->pause());
  tell_decisions();
  return !(mapper_ && mapper_->busy()) && !(rotation_mapper_ && rotation_mapper_->busy());
}

void Pipeline::resume_mapping() {
  if (rotation_mapper_) rotation_mapper_->resume();
  if (mapper_) mapper_->resume();
}

std::future<Solution> Pipeline::solve_async() {
  await_mapping();
  pause_mapping();
  std::function<RotationMap()> rotations = [bare = bare_map(state_.intrinsics)] { return bare; };
  if (rotation_mapper_) rotations = rotation_mapper_->copy_map();
  resume_mapping();
  return std::async(std::launch::async,
                    [rotations, input = solve_input(bare_map(state_.intrinsics)), device = make_device_()]() mutable {
                      input.rotations = rotations();
                      input.prior.live = input.rotations.camera;
                      DecisionLog unheard;
                      return solve_all(input, *device, unheard, nullptr);
                    });
}

std::future<Panorama> Pipeline::stitch_async(const PanoramaOptions& options, WritePanorama write) {
  await_mapping();
  pause_mapping();
  resume_mapping();
  if (state_.rotation.keyframes == 0) return {};
  if (held_picture_ == nullptr) held_picture_ = arena_.make<std::uint8_t>(KeyframeStore::stride_for(options_.format));
  device_->copy(held_picture_, tracking_.picture(), options_.format.bytes());
  const bool adds = last_frame_adds(rotation_mapper_->read_map());
  return panorama_->start([=, write = std::move(write), picture = held_picture_, panorama = panorama_.get(),
                           relative = state_.rotation.relative_rotation, finish = rotation_mapper_->copy_map()] {
    const RotationMap map = finish();
    std::optional<LastFrame> last;
    if (adds) last = {picture, map.resolve(relative).at(map.focal_scale)};
    Panorama made;
    panorama->blend(map, last, options, [&](const Panorama& described, const PanoramaStrips& strips) {
      made = described;
      (write ? write : keep_in(made))(described, strips);
    });
    return made;
  });
}

}  // namespace orrery
