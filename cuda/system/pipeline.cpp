#include "system/pipeline.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "camera/calibrations.hpp"

namespace orrery {

Pipeline::Pipeline(const TrackerOptions& options, MakeDevice make_device, const Tuning& tuning)
    : options_(options),
      tuning_(tuning),
      log_(options.on_decision != nullptr),
      make_device_(make_device),
      device_(make_device()),
      tracking_(*device_, options, first_intrinsics().estimated(), tuning.tracking, &on_device_->frame,
                &on_device_->output.state, &on_device_->output.spans) {
  *host_ = {};
  start_afresh();
  if (const RotationTracker* rotation = tracking_.rotation()) {
    const KeyframeStore& keyframes = rotation->keyframes();
    auto matcher = std::make_unique<PairMatcher>(make_device, keyframes, tracking_.feature_pixel_size(),
                                                 tuning.view_graph, options.seed);
    rotation_mapper_ = std::make_unique<RotationMapper>(*device_, keyframes, state_.rotation, state_.intrinsics,
                                                        std::move(matcher), tuning.view_graph, options.live, log_);
    panorama_ = std::make_unique<PanoramaBuilder>(make_device, options.format, keyframes);
  }
  if (const Frontend* frontend = tracking_.frontend())
    mapper_ = std::make_unique<Mapper>(*device_, frontend->views(), state_.slam, state_.intrinsics, tuning.mapper,
                                       options, log_);
  tracking_.reset();
}

IntrinsicsEstimator Pipeline::first_intrinsics() const {
  const CameraPrior prior =
      options_.camera.value_or(CameraPrior::unknown(options_.format.width, options_.format.height));
  return {to_camera(prior.calibration), {prior.focal_deviation, prior.estimate_distortion}, tuning_.intrinsics};
}

void Pipeline::forget_history() {
  wait();
  keeps_history_ = false;
  trajectory_ = Trajectory(options_.saved_map);
  solution_.reset();
}

void Pipeline::reset() {
  wait();
  resume_mapping();
  if (rotation_mapper_) rotation_mapper_->reset();
  if (panorama_) panorama_->reset();
  if (mapper_) mapper_->reset();
  if (display_) display_->reset();
  tracking_.reset();
  marker_search_.reset(tracking_.targets().marker_slots());
  start_afresh();
  solution_.reset();
  turn_gap_ = 0;
  frames_ = 0;
  host_->frame.turned_anchors = {};
  posed_since_.reset();
}

void Pipeline::start_afresh() {
  const SavedMap* saved = options_.saved_map.get();
  host_->output = {{.intrinsics = first_intrinsics(), .world = WorldFrame(saved != nullptr)}};
  keeps_history_ = options_.keep_history;
  trajectory_ = Trajectory(options_.saved_map);
  anchors_ = saved != nullptr ? static_cast<int>(saved->anchors.size()) : 0;
  anchoring_ =
      anchors_ == 0 ? Anchoring::kNone : (saved->automatic_anchor ? Anchoring::kAutomatic : Anchoring::kChosen);
}

void Pipeline::add_target(const Target& target) {
  wait();
  tracking_.targets().add(target);
  fiducials_.add(target);
  if (target.markers) marker_search_.add(target_count() - 1, *target.markers);
  solution_.reset();
  device_->forget_replays();
}

const std::uint8_t* Pipeline::packed_pixels(const Frame& frame) {
  if (frame.row_bytes == 0 && (device_->kind() != ExecutorKind::kCuda || !device_->holds(frame.pixels)))
    return frame.pixels;
  packed_frame_.resize(options_.format.bytes());
  copy_frame(packed_frame_.data(), frame);
  device_->wait();
  return packed_frame_.data();
}

void Pipeline::search_markers(const Frame& frame) {
  wait();
  marker_search_.before_frame(tracking_.targets().marker_slots(), [&] { return packed_pixels(frame); });
}

FiducialCorners Pipeline::detect_fiducials(const Frame& frame) {
  wait();
  return fiducials_.detect(state_.targets, [&] { return packed_pixels(frame); });
}

void Pipeline::submit(const Frame& frame, const FiducialCorners& corners) {
  wait();
  if (mapper_) mapper_->before_frame();
  if (rotation_mapper_) {
    if (state_.plan.tracks_rotation || frames_ == 0) follow(rotation_mapper_->keep_up());
    tracking_.rotation()->make_room(state_.rotation.keyframes);
  }
  keep_up_view(false);
  upload(frame);
  const double last = host_->frame.targets.seconds;
  const double seconds = frames_ == 0 || frame.seconds > last ? frame.seconds : last + 1 / 30.0;
  host_->frame.targets = tracking_.targets().make_input(seconds, last_search(), corners);
  if (log_.enabled()) explainer_.before_frame(state_);
  ++frames_;
  run(FrameWork::kTrack);
}

/// Once for each frame.
std::optional<TargetSearch> Pipeline::last_search() {
  frames_without_target_ = state_.targets.first_seen() >= 0 ? 0 : frames_without_target_ + 1;
  const LazySearchOptions& lazy = tuning_.lazy_search;
  const bool due = frames_ % lazy.frames_per_search == 0;
  if (!options_.search_lazily) return due || options_.photos ? TargetSearch::kRare : TargetSearch::kCommon;
  const bool eager = state_.world.target() < 0
                         ? !state_.slam.has_depth
                         : state_.pose.state == TrackingState::kLost || frames_without_target_ <= lazy.eager_frames;
  return due || eager ? std::optional(TargetSearch::kCommon) : std::nullopt;
}

void Pipeline::copy_frame(void* to, const Frame& frame) const {
  const FrameFormat& format = options_.format;
  if (frame.row_bytes == 0) return device_->copy(to, frame.pixels, format.bytes());
  device_->copy_rows(to, format.row_bytes(), frame.pixels, frame.row_bytes, format.row_bytes(),
                     format.bytes() / format.row_bytes());
}

void Pipeline::upload(const Frame& frame) {
  if (display_) device_->wake();
  device_->mark(0);
  copy_frame(tracking_.picture(), frame);
  device_->mark(1);
}

void Pipeline::run(FrameWork work) {
  const bool fresh = work == FrameWork::kTrack;
  host_->frame.map = mapper_ ? mapper_->snapshot() : MapSnapshot{};
  host_->frame.ransac = {.max_error_px = options_.max_error_px, .seed = Random(options_.seed, frames_).bits()};
  if (display_ && display_->panorama() != nullptr) host_->display.panorama = display_->panorama()->input();
  host_->display.anchors_chosen = anchoring_ == Anchoring::kChosen;
  if (display_) prepare_depth(work);
  host_->output.spans = {};
  under_way_ = fresh ? UnderWay::kFrame : UnderWay::kShowing;
  const int slot = handover_.slot;
  const bool walks = fresh && state_.walks();
  device_->replay(4 * slot + (walks ? 3 : static_cast<int>(work)), [&] {
    device_->copy(on_device_, host_, sizeof(Exchange));
    if (!display_) return tracking_.enqueue(walks, nullptr);
    const Enqueue show_colour = [&] { display_->enqueue_colour(slot); };
    if (work == FrameWork::kShow) tracking_.enqueue_picture();
    fresh ? tracking_.enqueue(walks, show_colour) : show_colour();
    display_->enqueue(slot, work);
  });
  if (display_) display_->release(handover_, host_->display.settings.view_width, host_->display.settings.view_height);
  // After the release: drawing does not wait for it.
  device_->copy(&host_->output, &on_device_->output, sizeof(Exchange::Output));
}

void Pipeline::wait() {
  if (under_way_ == UnderWay::kNothing) return;
  device_->wait();
  if (std::exchange(under_way_, UnderWay::kNothing) == UnderWay::kFrame) conclude_frame();
}

void Pipeline::conclude_frame() {
  ++frames_ever_;
  if (log_.enabled()) explainer_.after_frame(state_, target_count(), log_);
  const FrameSummary frame = summarise();
  if (mapper_) mapper_->after_frame(frame);
  keep_automatic_anchor();
  offer_view();
  if (keeps_history_) record(frame.seconds);
  solution_.reset();
  stage_ms_ = {device_->milliseconds_between(0, 1)};
  for (int part = 0; part < kParts; ++part) {
    const auto* stage = std::ranges::find(kStageNames, std::string_view(kStageOfPart.at(part)));
    stage_ms_.at(stage - kStageNames.begin()) += host_->output.spans.at(part).milliseconds();
  }
  tell_decisions();
}

void Pipeline::record(double seconds) {
  FrameMeasurements measured{.seconds = seconds,
                             .tracked = mapper_ && !state_.plan.skipped,
                             .samples = tracking_.targets().samples(),
                             .markers = marker_results()};
  if (measured.tracked) {
    measured.found = tracking_.frontend()->found();
    measured.born = tracking_.frontend()->born();
    measured.anchors = tracking_.frontend()->anchor_sightings();
    measured.keyframe = mapper_->status().new_keyframe;
  }
  trajectory_.add(state_, measured, target_count());
  if (measured.tracked) trajectory_.add_thumbnail(mapper_->new_thumbnail());
}

FrameSummary Pipeline::summarise() const {
  const FramePose& pose = state_.pose;
  FrameSummary frame{host_->frame.targets.seconds, state_.plan.skipped, state_.world.target()};
  if (pose.state != TrackingState::kLost) frame.world_from_camera = pose.world_from_camera;
  if (maps_frame()) frame.anchors = tracking_.frontend()->anchor_sightings();
  frame.markers = sights_of(targets().markers());
  frame.number = pose.map;
  frame.lens = state_.lens();
  frame.pose_from_map = pose.state == TrackingState::kWorld || pose.partly_seen;
  if (pose.state == TrackingState::kTarget && !pose.partly_seen)
    frame.target = {pose.world_from_camera, pose.target.half_size, pose.inliers};
  return frame;
}

std::vector<MarkerResult> Pipeline::marker_results() const {
  std::vector<MarkerResult> markers = targets().markers();
  for (MarkerResult& marker : markers) {
    const TargetResult& lead = state_.reported_target(marker.target);
    if (lead.marker == marker.marker) marker = {lead, marker.target};
  }
  return markers;
}

TrackingResult Pipeline::result() const {
  const FramePose& pose = state_.pose;
  const RotationState& rotation = state_.rotation;
  const bool own_camera = pose.by_map && host_->frame.map.has_own_camera;
  TrackingResult result{
      .state = pose.state,
      .reason = pose.reason,
      .world_from_camera = pose.world_from_camera,
      .world_target = state_.world.target(),
      .inliers = pose.inliers,
      .metric = pose.metric,
      .parallax = pose.state == TrackingState::kRotation &&
                  (state_.slam.has_depth ? state_.slam.many_outliers : rotation.parallax),
      .camera = to_calibration(state_.lens().camera),
      .focal_source = own_camera && state_.intrinsics.estimated() ? FocalSource::kMap : state_.intrinsics.source(),
      .focal_deviation = state_.intrinsics.relative_deviation(),
      .panorama = {rotation.keyframes, rotation.full, rotation.closed, turn_gap_},
      .map = mapper_ ? mapper_->status() : MapStatus{},
      .stage_ms = stage_ms_,
      .frame_of_reference = pose.map,
      .readout = state_.lens().readout,
      .anchors = anchor_results(),
      .markers = marker_results()};
  for (int i = 0; i < target_count(); ++i)
    result.targets.push_back(static_cast<const TargetResult&>(state_.reported_target(i)));
  return result;
}

std::vector<Rgba> Pipeline::read_frame() { return device_->read(tracking_.colour().pixels, tracking_.colour().size()); }

void Pipeline::follow(const std::optional<RotationMap>& adjusted) {
  if (!adjusted) return;
  state_.world.follow(*adjusted);
  for (std::optional<TurnedAnchor>& anchor : host_->frame.turned_anchors) {
    if (anchor) anchor->in_scene = adjusted->resolve(anchor->relative_rotation);
  }
  // Parallax too makes a turn miss its start.
  const bool on_the_spot = !state_.intrinsics.camera_travels() && (adjusted->closed || !state_.slam.has_depth);
  turn_gap_ = on_the_spot ? rotation_mapper_->turn_gap() : 0;
}

void Pipeline::tell_decisions() {
  for (DecisionLog::Entry& entry : log_.take())
    options_.on_decision({frames_ever_ - 1, entry.stage, std::move(entry.text)});
}

}  // namespace orrery
