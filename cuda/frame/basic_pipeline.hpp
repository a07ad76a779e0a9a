// The frame, written once. Each back end compiles it with its own executor.
#pragma once

#include "features/extractor.hpp"
#include "frame/content.hpp"
#include "frame/markers.hpp"
#include "frame/pipeline.hpp"
#include "frame/trail.hpp"
#include "interop/display_link.hpp"
#include "panorama/blend.hpp"
#include "panorama/live_sphere.hpp"
#include "panorama/live_view.hpp"
#include "tracking/world.hpp"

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
        trail_(Trail::allocate(arena_)),
        sphere_(arena_, config.panorama_width) {
    if (config.track_scene)
      scene_.emplace(arena_, Keyframes::allocate(arena_, config.format, config.most_frames), state_, &input_->ransac,
                     targets_.views().targets, extractor_.features());
    reset();
  }

  std::uint8_t* allocate_frame() override { return arena_.make_pinned<std::uint8_t>(config_.format.bytes()); }

  void attach(const Display& display) override {
    if constexpr (std::is_convertible_v<Executor*, CudaDevice*>) {
      if (display.written_semaphore >= 0) link_ = link_by_sharing(executor_, display);
    }
    if (!link_) link_ = link_by_copy(executor_, display);
    const DisplayMemory& view = display.slots.front().panorama;
    if (view.width > 0 && scene_) view_.emplace(arena_, sphere_.image(), view.width, view.height);
  }

  void submit(const InputFrame& frame, const FrameSettings& settings, const Handover& handover) override {
    executor_.mark(0);
    executor_.copy(picture_, frame.pixels, config_.format.bytes());
    FrameFacts& facts = host_->input.facts;
    facts.seconds = frame.seconds;
    for (int i = 0; i < targets_.count(); ++i) {
      const std::vector<Vec2>& corners = frame.board_corners.at(i);
      const int count = lesser(static_cast<int>(corners.size()), kMaxFeatures);
      std::copy_n(corners.begin(), count, board_corners_[i].begin());
      facts.boards.at(i) = {board_corners_[i].data(), count};
    }
    ++frames_;
    run(2 * handover.slot, settings, handover, [this] { enqueue_tracking(); });
  }

  void refresh(const FrameSettings& settings, const Handover& handover) override {
    executor_.mark(0);
    run(2 * handover.slot + 1, settings, handover, [this] {
      for (int stage = 1; stage < kStages; ++stage) executor_.mark(stage);
    });
  }

  FrameResult finish() override {
    executor_.wait();
    FrameResult result{host_->state, {}};
    for (int i = 0; i < kStages; ++i) result.stage_ms[i] = executor_.milliseconds_between(i, i + 1);
    return result;
  }

  void reset() override {
    constexpr float kGuessDeviation = 0.3F;
    TrackerState state;
    state.camera = config_.camera;
    state.focal.guess = {config_.camera.fx, config_.camera.fy};
    state.focal.information = config_.estimate_focal ? 1 / square(kGuessDeviation) : 0;
    sphere_.clear(executor_);
    executor_.clear(trail_.written, sizeof(*trail_.written));
    executor_.clear(targets_.views().memory, sizeof(TargetMemory) * config_.targets.size());
    if (scene_) executor_.clear(scene_->views().memory, sizeof(SceneMemory));
    executor_.write(state_, state);
    frames_ = 0;
  }

  std::optional<Panorama> blend(Projection projection) override {
    const TrackerState state = executor_.read(state_);
    if (!scene_ || state.scene.keyframes == 0) return std::nullopt;
    const Keyframes& keyframes = scene_->views().keyframes;
    std::vector<BlendSource> sources;
    for (const Orientation& orientation : executor_.read(keyframes.orientations, state.scene.keyframes)) {
      sources.push_back({keyframes.picture(static_cast<int>(sources.size())), orientation.at(state.focal.widening)});
    }
    // The end of a pan is seldom a keyframe.
    if (state.scene.tracked) sources.push_back({picture_, state.scene.orientation.at(state.focal.widening)});
    return blend_panorama(executor_, projection, config_.panorama_width, state.camera, config_.format, sources);
  }

 private:
  static constexpr int kSmallestLevel = 48;

  struct Input {
    RansacOptions ransac;
    FrameSettings settings;
    FrameFacts facts;
  };

  /// All that passes between host and device in a frame, besides the picture.
  struct Exchange {
    Input input;
    TrackerState state;
  };

  /// Queues `enqueue_body`, then the display, as the graph `key`.
  template <class Body>
  void run(int key, const FrameSettings& settings, const Handover& handover, Body enqueue_body) {
    host_->input.settings = settings;
    host_->input.ransac = {settings.max_error_px};
    host_->input.ransac.seed = Random(config_.seed, frames_).bits();
    if (link_) link_->acquire(handover);
    executor_.replay(key, [&] {
      executor_.copy(input_, &host_->input, sizeof(Input));
      enqueue_body();
      if (link_) enqueue_display(link_->views(handover.slot));
    });
    if (link_) link_->release(handover);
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
    if (scene_) scene_->enqueue(executor_, picture_);
    executor_.launch(1, ConcludeWorld{targets_.views(), features, targets_.count(), scene_.has_value()});
    executor_.launch(1, ExtendTrail{targets_.views(), trail_});
    executor_.mark(7);
    if (view_) sphere_.enqueue(executor_, state_, colour_);
    executor_.mark(8);
  }

  void enqueue_display(const SlotViews& slot) {
    executor_.launch(teams_for_rows(colour_.height), WriteCameraImage{colour_, slot.camera});
    executor_.launch(1, WritePlacement{state_, config_.hanging_width_m.has_value(), world_from_hanging(), slot.frame});
    executor_.launch(
        1, WriteMarkers{state_, targets_.views().targets, targets_.count(), targets_.views().alignments,
                        targets_.views().patches, scene_ ? scene_->views().memory : nullptr,
                        scene_ ? scene_->ransac().tables() : nullptr, scene_ ? scene_->ransac().fits() : nullptr,
                        &input_->ransac, &input_->settings.show_matches, slot.frame});
    executor_.launch(1, WriteTrail{targets_.views(), trail_, &slot.frame->trail});
    if (view_)
      view_->enqueue(executor_, state_, scene_->views().keyframes, &input_->settings.projection, slot.panorama);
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
  Pyramid pyramid_;
  ColourImage colour_;
  FeatureExtractor extractor_;
  TargetTracker targets_;
  std::array<Vec2, kMaxFeatures>* board_corners_;  ///< Pinned, for each target.
  Trail trail_;
  LiveSphere sphere_;
  std::optional<SceneTracker> scene_;
  std::optional<LiveView> view_;
  std::unique_ptr<DisplayLink> link_;
  std::uint64_t frames_ = 0;
};

}  // namespace orrery
