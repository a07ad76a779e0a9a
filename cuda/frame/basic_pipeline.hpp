// The frame, written once. Each back end compiles it with its own executor.
#pragma once

#include <utility>

#include "features/colour.hpp"
#include "features/extractor.hpp"
#include "frame/choose_pose.hpp"
#include "frame/content.hpp"
#include "frame/fit_error.hpp"
#include "frame/markers.hpp"
#include "frame/outside_view.hpp"
#include "frame/pipeline.hpp"
#include "frame/room_light.hpp"
#include "interop/display_link.hpp"
#include "panorama/live_panorama.hpp"
#include "scene/pair_matcher.hpp"
#include "scene/scene_tracker.hpp"
#include "tracking/target_tracker.hpp"
#include "world/map_tracker.hpp"
#include "world/world_mapper.hpp"

namespace orrery {

template <class Executor>
class BasicPipeline final : public Pipeline {
 public:
  explicit BasicPipeline(const PipelineConfig& config)
      : config_(config),
        arena_(executor_),
        host_(arena_.make_pinned<Exchange>()),
        input_(arena_.make<Input>()),
        state_(arena_.make<TrackerState>()),
        picture_(arena_.make<std::uint8_t>(Keyframes::stride_for(config.format))),
        pyramid_(Pyramid::allocate(arena_, config.format.width, config.format.height, kSmallestLevel)),
        colour_{arena_.make<Rgba>(pyramid_.levels[0].size()), config.format.width, config.format.height},
        extractor_(arena_, pyramid_),
        targets_(arena_, config.targets, pyramid_, state_, &input_->ransac, &input_->facts),
        board_corners_(arena_.make_pinned<std::array<Vec2, kMaxFeatures>>(config.targets.size())),
        trail_(Trail::allocate(arena_)) {
    if (config.track_scene)
      scene_.emplace(*this, Keyframes::allocate(arena_, config.format, config.photos.value_or(SIZE_MAX)));
    if (config.track_map) map_.emplace(*this);
    reset();
  }

  Allocation allocate_frame() override { return executor_.allocate_pinned(config_.format.bytes()); }

  void attach(const Display& display) override {
    if constexpr (kOnCuda) {
      if (display.written_semaphore >= 0) link_ = link_by_sharing(executor_, display);
    }
    if (!link_) link_ = link_by_copy(executor_, display);
    light_.emplace(arena_);
    const DisplayMemory& view = display.slots.front().panorama;
    const int width = kOnCuda ? config_.panorama_width : lesser(config_.panorama_width, LiveSphere::kMaxWidthOnCpu);
    if (view.width > 0 && scene_) live_.emplace(arena_, width, view.width, view.height);
  }

  void submit(const InputFrame& frame, const FrameSettings& settings, const Handover& handover) override {
    if (map_) map_->mapper.before_frame(host_->state);
    if (scene_) scene_->mapper.keep_up(host_->state);
    keep_up_view(false);
    executor_.mark(0);
    executor_.copy(picture_, frame.pixels, config_.format.bytes());
    FrameFacts& facts = host_->input.facts;
    facts.seconds = frame.seconds;
    facts.searches = needs_search() || frames_ % kFramesPerSearch == 0;
    for (int i = 0; i < targets_.count(); ++i) {
      const std::vector<Vec2>& corners = frame.board_corners.at(i);
      const int count = lesser(static_cast<int>(corners.size()), kMaxFeatures);
      std::copy_n(corners.begin(), count, board_corners_[i].begin());
      facts.boards.at(i) = {board_corners_[i].data(), count};
    }
    ++frames_;
    unfinished_ = true;
    run(2 * handover.slot, settings, handover, [this] { enqueue_tracking(); });
  }

  void refresh(const FrameSettings& settings, const Handover& handover) override {
    keep_up_view(false);
    executor_.mark(0);
    run(2 * handover.slot + 1, settings, handover, [this] {
      for (int stage = 1; stage < kStages; ++stage) executor_.mark(stage);
    });
  }

  FrameResult finish() override {
    executor_.wait();
    if (std::exchange(unfinished_, false) && map_) map_->mapper.after_frame(host_->state, host_->input.facts.seconds);
    FrameResult result{host_->state, {}, live_ ? live_->coverage() : Coverage{}};
    for (int i = 0; i < kStages; ++i) result.stage_ms[i] = executor_.milliseconds_between(i, i + 1);
    return result;
  }

  void reset() override {
    resume();
    if (scene_) {
      scene_->mapper.reset();
      scene_->panorama.reset();
      executor_.clear(scene_->tracker.views().memory, sizeof(SceneMemory));
      const Keyframes& keyframes = scene_->tracker.views().keyframes;
      executor_.write(&keyframes.poses[keyframes.bridge()], Keyframe{});
    }
    if (map_) {
      map_->mapper.reset();
      map_->tracker.reset(executor_);
    }
    if (live_) live_->reset(executor_);
    if (light_) light_->clear(executor_);
    executor_.clear(trail_.count, sizeof(*trail_.count));
    executor_.clear(targets_.views().memory, sizeof(TargetMemory) * config_.targets.size());
    TrackerState& state = host_->state = {};
    state.camera = config_.camera;
    state.focal.guess = {config_.camera.fx, config_.camera.fy};
    if (const float deviation = config_.unknowns.focal_deviation; deviation > 0)
      state.focal.information = 1 / square(deviation);
    executor_.write(state_, state);
    frames_ = 0;
  }

  SceneMap settle() override {
    executor_.wait();
    if (map_) map_->mapper.settle_camera(host_->state);
    if (!scene_) return {host_->state.camera, host_->state.focal.widening};
    scene_->mapper.settle(host_->state);
    return scene_->mapper.read_map(host_->state);
  }

  Survey survey() override {
    settle();
    if (!map_) return {};
    map_->mapper.settle(host_->state);
    return {&map_->mapper.map(), map_->mapper.stations()};
  }

  bool place_content(Vec2 pixel) override { return map_ && map_->mapper.place_content(host_->state, pixel); }

  std::vector<Rgba> read_picture() override { return executor_.read(colour_.pixels, colour_.size()); }

  bool view_is_behind() const override {
    return scene_ && live_ && live_->behind(scene_->panorama, scene_->mapper, host_->state);
  }

  void catch_up_view() override {
    while (view_is_behind()) keep_up_view(true);
    executor_.wait();
  }

  std::optional<Panorama> blend(Projection projection) override {
    const SceneMap map = settle();
    if (!scene_ || map.keyframes.empty()) return std::nullopt;
    std::optional<StitchSource> last;
    if (last_frame_adds(map))
      last = {picture_, host_->state.scene.orientation.at(map.widening), scene_->tracker.views().keyframes.capacity};
    scene_->panorama.wait();
    return scene_->panorama.blend(map, last, projection, config_.panorama_width);
  }

  bool come_to_rest() override {
    const bool map_rests = !map_ || map_->mapper.come_to_rest(host_->state);
    return (!scene_ || scene_->mapper.come_to_rest(host_->state)) && map_rests;
  }

  std::function<FinishedMaps()> copy_maps() override {
    std::function<SceneMap()> scene = [bare = SceneMap{host_->state.camera, host_->state.focal.widening}] {
      return bare;
    };
    std::function<OwnedSurvey()> world = [] { return OwnedSurvey{}; };
    if (scene_) scene = scene_->mapper.copy_map(host_->state);
    if (map_) world = map_->mapper.copy_map(host_->state);
    resume();
    return [scene, world] { return FinishedMaps{scene(), world()}; };
  }

  std::future<Panorama> start_blend(Projection projection) override {
    resume();
    if (!scene_ || host_->state.scene.keyframes == 0) return {};
    if (held_picture_ == nullptr) held_picture_ = arena_.make<std::uint8_t>(Keyframes::stride_for(config_.format));
    executor_.copy(held_picture_, picture_, config_.format.bytes());
    const bool adds = last_frame_adds(scene_->mapper.read_map(host_->state));
    return scene_->panorama.start(
        [this, projection, adds, panorama = &scene_->panorama, bearing = host_->state.scene.bearing,
         slot = scene_->tracker.views().keyframes.capacity, refine = scene_->mapper.copy_map(host_->state)] {
          const SceneMap map = refine();
          std::optional<StitchSource> last;
          if (adds) last = {held_picture_, map.resolve(bearing).at(map.widening), slot};
          return panorama->blend(map, last, projection, config_.panorama_width);
        });
  }

 private:
  static constexpr bool kOnCuda = std::is_convertible_v<Executor*, CudaDevice*>;
  static constexpr int kSmallestLevel = 48;
  static constexpr int kMostSearched = 32;  // Keyframes, in a frame of a video that is lost.
  static constexpr int kFramesPerSearch = 6;
  static constexpr int kEagerFrames = 30;

  struct Input {
    RansacOptions ransac;
    FrameSettings settings;
    FrameFacts facts;
    LiveFacts live;
    MapFacts map;
  };

  /// All that passes between host and device in a frame, besides the picture.
  struct Exchange {
    Input input;
    TrackerState state;
  };

  /// All that a run lacks if it does not track the scene.
  struct Scene {
    Scene(BasicPipeline& owner, const Keyframes& keyframes)
        : tracker(
              owner.arena_,
              {owner.state_, owner.targets_.views().targets, owner.extractor_.features(), &owner.input_->facts.seconds,
               keyframes, owner.config_.photos ? keyframes.capacity : kMostSearched, nullptr},
              &owner.input_->ransac, owner.extractor_.pixel_size()),
          pairs(keyframes, owner.extractor_.pixel_size(), owner.config_.seed),
          mapper(owner.executor_, keyframes, owner.state_, std::bind_front(&PairMatcher<Executor>::find_pairs, &pairs),
                 owner.config_.unknowns, owner.config_.live),
          panorama(&make_stitcher<Executor>, owner.config_.format, keyframes) {}

    SceneTracker tracker;
    PairMatcher<Executor> pairs;
    SceneMapper mapper;
    ScenePanorama panorama;
  };

  /// All that a run lacks if it builds no map.
  struct Map {
    explicit Map(BasicPipeline& owner)
        : tracker(owner.arena_, {owner.state_,
                                 owner.targets_.views().targets,
                                 owner.extractor_.features(),
                                 owner.colour_,
                                 owner.pyramid_,
                                 {},
                                 &owner.input_->facts.seconds,
                                 &owner.input_->ransac,
                                 &owner.input_->map}),
          mapper(owner.executor_, owner.arena_, tracker.views(), owner.config_) {}

    MapTracker tracker;
    WorldMapper mapper;
  };

  /// Once for each frame. The search costs more than the whole map, so a target that nobody asked for is looked for
  /// less often while something else holds the content in place, unless it has only just gone.
  bool needs_search() {
    const TrackerState& last = host_->state;
    frames_without_target_ = last.first_target_in_view() >= 0 ? 0 : frames_without_target_ + 1;
    if (!config_.hanging_width_m) return true;
    if (last.world_target < 0) return !last.map.has_depth;
    return last.state == TrackingState::kLost || frames_without_target_ <= kEagerFrames;
  }

  /// Whether the last frame adds to a panorama of the map's keyframes.
  bool last_frame_adds(const SceneMap& map) {
    if (!scene_) return false;
    const SceneSighting& seen = host_->state.scene;
    const bool is_keyframe = executor_.read(&scene_->tracker.views().memory->store) == std::ssize(map.keyframes) - 1;
    return seen.tracked && !seen.parallax && !is_keyframe && map.keyframes[seen.bearing.keyframe].in_panorama();
  }

  void resume() {
    if (scene_) scene_->mapper.resume();
    if (map_) map_->mapper.resume();
  }

  void keep_up_view(bool wait) {
    if (scene_ && live_) live_->keep_up(executor_, scene_->panorama, scene_->mapper, host_->state, wait);
  }

  /// Queues `enqueue_body`, then the display, as the graph `key`.
  template <class Body>
  void run(int key, const FrameSettings& settings, const Handover& handover, Body enqueue_body) {
    host_->input.settings = settings;
    if (live_) host_->input.live = live_->facts();
    host_->input.map = map_ ? map_->mapper.facts() : MapFacts{};
    host_->input.ransac = {settings.max_error_px};
    host_->input.ransac.seed = Random(config_.seed, frames_).bits();
    if (link_) link_->acquire(handover);
    executor_.replay(key, [&] {
      executor_.copy(input_, &host_->input, sizeof(Input));
      enqueue_body();
      if (link_) enqueue_display(link_->views(handover.slot));
    });
    if (link_) link_->release(handover, settings.view_width, settings.view_height);
    executor_.mark(kStages);
    executor_.copy(&host_->state, state_, sizeof(TrackerState));  // After the release: drawing does not wait for it.
  }

  /// Each mark ends the stage of `kStageNames` before it.
  void enqueue_tracking() {
    const FeatureSet* features = extractor_.features();
    executor_.mark(1);
    executor_.launch(1, BeginFrame{state_});
    enqueue_colour(executor_, config_.format, picture_, colour_, pyramid_.levels[0]);
    enqueue_pyramid(executor_, pyramid_);
    extractor_.enqueue(executor_);
    executor_.mark(2);
    targets_.enqueue_following(executor_);
    executor_.mark(3);
    targets_.enqueue_matches(executor_, features);
    executor_.mark(4);
    targets_.enqueue_detection(executor_);
    executor_.mark(5);
    targets_.enqueue_conclusion(executor_);
    executor_.mark(6);
    if (scene_) scene_->tracker.enqueue(executor_, picture_);
    executor_.mark(7);
    if (map_) map_->tracker.enqueue(executor_);
    executor_.launch(1, ChoosePose{targets_.views(), features, targets_.count(), scene_.has_value(), &input_->map,
                                   pyramid_.levels[0]});
    executor_.launch(
        1, ExtendTrail{targets_.views(), map_ ? map_->tracker.views().memory : nullptr, &input_->map, trail_});
    executor_.mark(8);
    if (live_) live_->sphere().enqueue(executor_, state_, colour_, &input_->live.coat);
    if (light_) light_->enqueue_paint(executor_, state_, colour_);
    executor_.mark(9);
  }

  void enqueue_display(const SlotViews& slot) {
    executor_.launch(teams_for_rows(colour_.height), WriteCameraImage{colour_, slot.camera});
    executor_.launch(
        1, WritePlacement{state_, config_.hanging_width_m.value_or(0), world_from_hanging(), &input_->map, slot.frame});
    if (light_) light_->enqueue_write(executor_, state_, greater(targets_.count(), 1), slot.frame);
    const SceneMemory* scene = scene_ ? scene_->tracker.views().memory : nullptr;
    const RotationBatch rotations = scene_ ? scene_->tracker.ransac().batch() : RotationBatch{};
    const Track* tracks = map_ ? map_->tracker.views().tracks : nullptr;
    const FrameSettings* settings = &input_->settings;
    executor_.launch(1, MeasureFitError{targets_.views(), scene, rotations, tracks});
    executor_.launch(
        1, WriteMarkers{state_, targets_.views().targets, targets_.count(), targets_.views().alignments,
                        targets_.views().patches, scene, rotations, tracks, &settings->show_matches, slot.frame});
    executor_.launch(1, WriteOutsideView{targets_.views(), trail_, map_ ? map_->mapper.cloud() : nullptr, &input_->map,
                                         &settings->orbit, &slot.frame->trail});
    if (!live_) return;
    live_->view().enqueue(executor_, live_->sphere(),
                          {state_, &input_->live.overview, &settings->projection, &settings->viewpoint,
                           &settings->view_width, &settings->view_height, colour_},
                          slot.panorama);
  }

  /// As on a table just below the camera's axis, at the distance at which it spans about half of the frame's height.
  Rigid world_from_hanging() const {
    const float width = config_.hanging_width_m.value_or(0);
    const float distance = 1.4F * width * config_.camera.fx / static_cast<float>(lesser(colour_.width, colour_.height));
    return {rotation_from_vector({-1.15F, 0, 0}), {0, 0.2F * width, distance}};
  }

  PipelineConfig config_;
  Executor executor_;
  Arena arena_;
  Exchange* host_;
  Input* input_;
  TrackerState* state_;
  std::uint8_t* picture_;
  std::uint8_t* held_picture_ = nullptr;  ///< For a blend beside the loop.
  Pyramid pyramid_;
  ColourImage colour_;
  FeatureExtractor extractor_;
  TargetTracker targets_;
  std::array<Vec2, kMaxFeatures>* board_corners_;  ///< Pinned, for each target.
  Trail trail_;
  std::optional<Scene> scene_;
  std::optional<Map> map_;
  std::optional<LivePanorama> live_;
  std::optional<RoomLight> light_;
  std::unique_ptr<DisplayLink> link_;
  std::uint64_t frames_ = 0, frames_without_target_ = 0;
  bool unfinished_ = false;  ///< A frame was submitted.
};

}  // namespace orrery
