#include "tracker/frame_explainer.hpp"

#include <array>

namespace orrery {
namespace {

template <class Enum, std::size_t kCount>
const char* word_for(Enum value, const std::array<const char*, kCount>& words) {
  return words.at(static_cast<std::size_t>(value));
}

void explain_target(int index, const TargetDetection& before, const TargetDetection& now,
                    std::optional<TargetRefusal>& told, DecisionLog& log) {
  if (now.seen) told.reset();
  if (now.seen && !now.followed) {
    log.add("target", "target ", index, " was detected", before.seen ? " at a better place" : "", ": ", now.inliers,
            " patches agree");
  } else if (now.seen && !before.seen) {
    log.add("target", "target ", index, " is back at its last place: ", now.inliers, " patches agree");
  } else if (!now.seen && (before.seen || (now.refusal != told && now.refusal != TargetRefusal::kNotDetected))) {
    told = now.refusal;
    log.add("target", "target ", index, before.seen ? " was lost: " : " was refused: ", describe(now.refusal));
  }
}

void explain_plan(const FramePlan& before, const FramePlan& now, DecisionLog& log) {
  if (now.skipped && !before.may_skip)
    log.add("pose", "rotation tracking and SLAM now skip frames: the target is followed");
  if (now.skipped || !before.skipped || now.cause == RunCause::kDue) return;
  log.add("pose", "rotation tracking and SLAM ran early: ",
          word_for(now.cause, std::array{"", "the map or the focal length has changed", "the target is in doubt",
                                         "the target's centre is outside the frame", "the target has moved",
                                         "the surroundings have flowed on"}));
}

void explain_rotation(const RotationState& before, const RotationState& now, DecisionLog& log) {
  if (now.restarted && !before.restarted)
    log.add("rotation", "restarted: the second start was matched before the first keyframe");
  if (before.tracked && !now.tracked) log.add("rotation", "lost: no rotation fits the matches with a keyframe");
  if (now.tracked && !before.tracked && before.keyframes > 0)
    log.add("rotation", "found again, with ", now.inliers, " inliers");
  if (now.parallax != before.parallax)
    log.add("rotation", now.parallax ? "the camera has moved: many matches miss the best rotation"
                                     : "a rotation explains the matches again");
  if (now.full && !before.full) log.add("rotation", "a new view gets no keyframe: the store is full");
  if (now.stored == StoreCause::kOtherStart && before.stored != now.stored)
    log.add("rotation", "stored a second start: the frame does not match the first keyframe");
  if (now.stored == StoreCause::kFirstView || now.stored == StoreCause::kNewView ||
      now.stored == StoreCause::kRepeatView) {
    log.add("rotation", "took keyframe ", now.keyframes - 1, ": ",
            word_for(now.stored, std::array{"", "it is the first view", "the view is far from all keyframes",
                                            "it repeats a view, to outvote what moved"}));
  }
}

void explain_frontend(const FrontendState& before, const FrontendState& now, DecisionLog& log) {
  if (now.submap != before.submap) {
    log.add("slam", "began submap ", now.submap, ": ",
            before.submap < 0 ? "this is the first frame with enough corners" : "the last one's tracks are lost");
  } else if (before.tracked && !now.tracked) {
    log.add("slam", "lost: ",
            now.loss == FrontendLoss::kNotLocated ? "PnP-RANSAC finds no pose that enough tracks agree with"
                                                  : "too few tracks agree with the refined pose");
  } else if (now.tracked && !before.tracked) {
    log.add("slam", "found again in submap ", now.submap, ", with ", now.inliers, " inliers");
  } else if (now.has_position != before.has_position) {
    log.add("slam", now.has_position ? "the position is measured: enough landmarks of known depth are in view"
                                     : "only the rotation is measured: too few landmarks of known depth are in view");
  }
}

void explain_camera(const IntrinsicsEstimator& before, const IntrinsicsEstimator& now, DecisionLog& log) {
  if (now.jumped() || (now.source() != before.source() && now.source() != FocalSource::kGuess))
    log.add("camera", "took a focal length of ", now.camera().fx, " px from ", describe(now.source()));
  if (before.in_doubt() && !now.in_doubt())
    log.add("camera", "the focal length is no longer in doubt, at ", now.camera().fx, " px");
}

void explain_pose(const FrameState& before, const FrameState& now, DecisionLog& log) {
  const FramePose& pose = now.pose;
  if (now.world.target() != before.world.target())
    log.add("pose", "target ", now.world.target(), " is now the world: it is the first that was seen");
  if (pose.partly_seen && !before.pose.partly_seen)
    log.add("pose", "the map vouches for the target: only a strip of it shows");
  if (pose.state == before.pose.state && pose.reason == before.pose.reason) return;
  log.add("pose",
          word_for(pose.state,
                   std::array{"lost. ", "only a rotation: neither the world's target nor the map gives a position",
                              "from the map: the world's target is not in view, or there is none",
                              "from the world's target"}),
          describe(pose.reason));
}

}  // namespace

const char* describe(LostReason reason) {
  switch (reason) {
    case LostReason::kNoDetail:
      return "The picture shows too little detail. Add light, uncover the lens, or aim at something with texture.";
    case LostReason::kNoTarget:
      return "The target is not in view. Bring it closer, face all of it to the camera, and hold it still.";
    case LostReason::kOtherTarget:
      return "The first target that was seen is the world, and only others are in view. Show it again.";
    case LostReason::kUnknownView:
      return "This view is not recognised. Turn back slowly to something seen before, or start again.";
    case LostReason::kNoLink:
      return "The target was never seen against this scene. Show it with some of the background around it.";
    case LostReason::kNoFit:
      return "Too little of this frame fits the others: it is blurred, nearly blank, or filled by things that move.";
    case LostReason::kMirrored:
      return "The target is in view, but the picture is mirrored. Turn that off in the camera, or flip the video back.";
    default:
      return "";
  }
}

void FrameExplainer::after_frame(const FrameState& now, int targets, DecisionLog& log) {
  for (int i = 0; i < targets; ++i) explain_target(i, before_.targets[i], now.targets[i], refusals_.at(i), log);
  explain_plan(before_.plan, now.plan, log);
  if (now.plan.tracks_rotation) explain_rotation(before_.rotation, now.rotation, log);
  explain_frontend(before_.slam, now.slam, log);
  explain_camera(before_.intrinsics, now.intrinsics, log);
  explain_pose(before_, now, log);
}

}  // namespace orrery
