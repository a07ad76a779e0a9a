#include "tracker/tracking_stages.hpp"

#include "features/colour.hpp"
#include "tracker/choose_pose.hpp"
#include "tracker/plan_frame.hpp"

namespace orrery {
namespace {

constexpr int kSmallestLevel = 48;

}  // namespace

TrackingStages::TrackingStages(Device& device, const TrackerOptions& tracker, bool estimates_focal,
                               const TrackingOptions& options, const FrameInput* input, FrameState* state,
                               PartSpans* spans)
    : device_(device),
      format_(tracker.format),
      options_(options),
      may_skip_(tracker.mode != TrackingMode::kTargets && !tracker.photos && !tracker.expects_anchors),
      estimates_focal_(estimates_focal),
      keeps_history_(tracker.keep_history),
      input_(input),
      state_(state),
      timed_{device, spans},
      picture_(arena_.make<std::uint8_t>(KeyframeStore::stride_for(format_))),
      pyramid_(Pyramid::allocate(arena_, format_.width, format_.height, kSmallestLevel)),
      colour_{arena_.make<Rgba>(pyramid_.levels[0].size()), format_.width, format_.height},
      mask_{{tracker.mask.empty() ? nullptr : arena_.upload(tracker.mask), format_.width, format_.height}},
      extractor_(arena_, pyramid_, kMaxFeatures, mask_),
      targets_(device,
               {{options.targets, pyramid_, &state->camera()},
                &input->ransac,
                &input->targets,
                &state->intrinsics,
                nullptr,
                &state->targets},
               tracker.search_lazily ? TargetSearch::kCommon : TargetSearch::kRare) {
  if (tracker.mode == TrackingMode::kTargets) return;
  const double* seconds = &input->targets.seconds;
  RotationViews rotation{.options = options.rotation,
                         .frame = extractor_.features(),
                         .seconds = seconds,
                         .targets = &state->targets,
                         .world_target = &state->world.target(),
                         .link = &state->world.link(),
                         .intrinsics = &state->intrinsics,
                         .state = &state->rotation,
                         .keyframes = KeyframeStore::allocate(arena_, format_, tracker.photos.value_or(SIZE_MAX))};
  if (tracker.photos) rotation.options.max_searched = rotation.keyframes.capacity;
  rotation_ = std::make_unique<RotationTracker>(device, rotation, &input->ransac, extractor_.pixel_size());

  if (tracker.mode == TrackingMode::kRotation) return;
  frontend_ = std::make_unique<Frontend>(device, FrontendViews{.options = options.frontend,
                                                               .estimated_camera = &state->camera(),
                                                               .camera = &state->slam.lens.camera,
                                                               .targets = &state->targets,
                                                               .map = &input->map,
                                                               .frame = extractor_.features(),
                                                               .colour = colour_,
                                                               .pyramid = pyramid_,
                                                               .mask = mask_,
                                                               .seconds = seconds,
                                                               .ransac = &input->ransac,
                                                               .state = &state->slam});
}

void TrackingStages::reset() const {
  targets_.reset();
  if (rotation_) rotation_->reset();
  if (frontend_) frontend_->reset();
}

void TrackingStages::enqueue(bool walks, const Enqueue& show_colour) const {
  const bool tracks_scene = rotation_ != nullptr;
  const bool previews = show_colour && tracks_scene && !walks;
  FramePlan* plan = &state_->plan;
  const auto find_features = [&] { timed_(Part::kFeatures, [&] { extractor_.enqueue(device_); }); };
  device_.launch(1, BeginFrame{state_, may_skip_, &state_->intrinsics, plan});
  timed_(Part::kPyramid, [&] {
    enqueue_picture();
    enqueue_pyramid(device_, pyramid_);
  });
  device_.side_by_side({
      [&] { timed_(Part::kFollowing, [&] { targets_.enqueue_following(); }); },
      [&] {
        if (show_colour) show_colour();
        if (previews || walks) find_features();
        if (previews)
          device_.only_if(&plan->may_skip, [&] { timed_(Part::kPreview, [&] { rotation_->enqueue_rotations(); }); });
      },
  });
  timed_(Part::kFollowedPoses, [&] { targets_.enqueue_followed_poses(); });

  device_.launch(1, PlanFrame{options_.skip, state_, targets_.fits(), tracks_scene, plan});
  if (!previews && !walks) device_.only_if(&plan->needs_features, find_features);
  if (targets_.pictures() > 0) {
    device_.only_if(&plan->searches, [&] { enqueue_search(TargetSearch::kCommon); });
    targets_.enqueue_rare_search([&] { enqueue_search(TargetSearch::kRare); });
  }
  timed_(Part::kReport, [&] { targets_.enqueue_report(); });
  if (walks) {
    enqueue_walk();
  } else if (tracks_scene) {
    device_.only_if(&plan->tracks_scene, [&] { enqueue_scene(); });
  }
  if (previews) rotation_->enqueue_preview(&plan->skipped);
  device_.launch(1, ChoosePose{options_.pose, state_, targets_.fits(), &input_->map, extractor_.features(),
                               pyramid_.levels[0], tracks_scene, &state_->intrinsics, &state_->world, &state_->pose});
  if (keeps_history_) targets_.enqueue_samples(&state_->world.target());
}

void TrackingStages::enqueue_picture() const {
  enqueue_colour(device_, format_, picture_, colour_, pyramid_.levels[0]);
}

void TrackingStages::enqueue_search(TargetSearch search) const {
  const bool rare = search == TargetSearch::kRare;
  timed_(rare ? Part::kRareMatching : Part::kMatching,
         [&] { targets_.enqueue_matches(extractor_.features(), search); });
  timed_(rare ? Part::kRareDetection : Part::kDetection, [&] { targets_.enqueue_detection(); });
  timed_(rare ? Part::kRarePatches : Part::kPatches, [&] { targets_.enqueue_detected_poses(search); });
}

void TrackingStages::enqueue_map() const {
  if (frontend_) timed_(Part::kMap, [&] { frontend_->enqueue(); });
}

void TrackingStages::enqueue_rotations() const {
  timed_(Part::kRotations, [&] { rotation_->enqueue_rotations(); });
}

void TrackingStages::enqueue_keyframes() const {
  timed_(Part::kKeyframes, [&] { rotation_->enqueue_conclusion(picture_); });
}

void TrackingStages::enqueue_scene() const {
  // The rotation's conclusion may change an estimated focal length. A map that lags that by a frame may start bent.
  estimates_focal_ ? enqueue_rotations() : device_.side_by_side({[&] { enqueue_map(); }, [&] { enqueue_rotations(); }});
  enqueue_keyframes();
  if (estimates_focal_) enqueue_map();
}

/// The map leads, so the rotation leaves the focal length alone.
void TrackingStages::enqueue_walk() const {
  enqueue_map();
  device_.launch(1, PlanRotation{options_.skip, state_, &input_->map, &state_->plan, &state_->rotation.turn_since});
  device_.only_if(&state_->plan.tracks_rotation, [&] {
    enqueue_rotations();
    enqueue_keyframes();
  });
}

}  // namespace orrery
