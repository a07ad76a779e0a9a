// What stands behind a Tracker and its Display: it sends each frame through the stages on the device, and between
// frames gives the mappers their turn. It decides nothing itself, and trusts its arguments.
#pragma once

#include "display/display_stages.hpp"
#include "orrery/tracker.hpp"
#include "solve/final_solution.hpp"
#include "system/tuning.hpp"
#include "tracker/frame_explainer.hpp"

namespace orrery {

/// The public functions are those of Tracker and Display.
class Pipeline {
 public:
  Pipeline(const TrackerOptions& options, MakeDevice make_device, const Tuning& tuning = {});

  static Pipeline& of(Tracker& tracker) { return *tracker.pipeline_; }
  static Tracker wrap(std::unique_ptr<Pipeline> pipeline) { return Tracker(std::move(pipeline)); }

  const TrackerOptions& options() const { return options_; }
  Device& device() const { return *device_; }
  /// As of the last `wait`.
  const FrameState& state() const { return host_->output.state; }
  const Trajectory& trajectory() const { return trajectory_; }
  const TargetTracker& targets() const { return tracking_.targets(); }
  int target_count() const { return targets().count(); }

  void add_target(const Target& target);
  void set_max_error_px(float max_error_px) { options_.max_error_px = max_error_px; }
  // Before `submit`.
  void search_markers(const Frame& frame);
  FiducialCorners detect_fiducials(const Frame& frame);
  void submit(const Frame& frame, const FiducialCorners& corners);
  /// Ends the frame that is under way, if any. All else that needs the state calls it first.
  void wait();
  TrackingResult result() const;
  std::vector<Rgba> read_frame();
  void forget_history();
  void reset();

  bool place_anchor(int index, Vec2 pixel, std::span<const PixelDepth> depths = {});
  AnchorResult surface_at(Vec2 pixel);

  Atlas copy_atlas() const { return mapper_ ? mapper_->copy_atlas() : Atlas{}; }
  /// Finishes the map's job, and the rotation's keyframes.
  RotationMap finish_camera();
  Solution solve(SolveFor wanted);
  Solution unrefined();
  bool stitch(const PanoramaOptions& options, const WritePanorama& write);
  /// Until the results of all jobs are ready. It takes none.
  void await_mapping();
  bool pause_mapping();
  std::future<Solution> solve_async();
  std::future<Panorama> stitch_async(const PanoramaOptions& options, WritePanorama write);

  void attach(const DisplayRing& ring, const DisplayOptions& options, std::span<const Target> targets);
  bool has_display() const { return display_ != nullptr; }
  void prepare(const DisplaySettings& settings, const Handover& handover);
  void refresh();
  void pass_on(const Frame& frame);
  DisplayResult display_result();
  bool view_is_behind();
  void catch_up_view();
  void show(const Frame& frame);
  void use_solution(const Solution* solution, std::size_t frame);
  std::vector<std::size_t> missing_views(const Solution& solution, std::size_t frame);
  void add_view(const Solution& solution, std::size_t frame, const Frame& picture);
  DepthMap read_depth();

 private:
  /// It goes to the device whole at the start of a frame, and its output comes back at the end. So between frames the
  /// host's copy is the one that counts.
  struct Exchange {
    struct Output {
      FrameState state;
      DisplayResult display;
      PartSpans spans;
    };

    FrameInput frame;
    DisplayInput display;
    Output output;
  };

  IntrinsicsEstimator first_intrinsics() const;
  /// Sets what a saved map bears on.
  void start_afresh();
  std::optional<TargetSearch> last_search();
  /// In host memory, with no gaps.
  const std::uint8_t* packed_pixels(const Frame& frame);
  void upload(const Frame& frame);
  void copy_frame(void* to, const Frame& frame) const;
  /// It also shows the frame, if there is a display.
  void run(FrameWork work);
  void conclude_frame();
  FrameSummary summarise() const;
  std::vector<MarkerResult> marker_results() const;
  void follow(const std::optional<RotationMap>& adjusted);
  void resume_mapping();
  void keep_up_view(bool wait);
  /// Whether depth may be needed, and is to be found from the frames as they are tracked.
  bool finds_live_depth() const;
  void prepare_depth(FrameWork work);
  /// After each frame.
  void offer_view();
  std::span<const KeyframePose> keyframe_poses() const;
  /// Whether the last frame adds to a panorama of the map's keyframes: the end of a pan is seldom a keyframe.
  bool last_frame_adds(const RotationMap& map) const;
  void record(double seconds);
  SolveInput solve_input(RotationMap rotations) const;
  void tell_decisions();

  /// Whether the last frame has a pose in the map.
  bool maps_frame() const;
  bool put_anchor(int index, Vec2 pixel, bool upright, std::span<const PixelDepth> depths = {});
  void remove_anchor(int index);
  /// After each frame.
  void keep_automatic_anchor();
  std::vector<AnchorResult> anchor_results() const;

  TrackerOptions options_;
  Tuning tuning_;
  DecisionLog log_;
  MakeDevice make_device_;
  std::unique_ptr<Device> device_;
  Arena arena_{*device_};
  Exchange* host_ = arena_.make_pinned<Exchange>();
  Exchange* on_device_ = arena_.make<Exchange>();
  FrameState& state_ = host_->output.state;
  FrameExplainer explainer_;
  std::uint8_t* held_picture_ = nullptr;    ///< For a stitch beside the frames.
  std::vector<std::uint8_t> packed_frame_;  ///< For what is searched for on the host.

  FiducialDetector fiducials_{options_.format};
  MarkerSearch marker_search_{options_, tuning_.marker_search};
  TrackingStages tracking_;
  std::unique_ptr<DisplayStages> display_;
  // After the stages, whose memory their jobs use. Null if the mode has none.
  std::unique_ptr<RotationMapper> rotation_mapper_;
  std::unique_ptr<PanoramaBuilder> panorama_;
  std::unique_ptr<Mapper> mapper_;
  bool keeps_history_ = false;
  Trajectory trajectory_;
  std::optional<Solution> solution_;  ///< Of that trajectory, once it has been asked for.

  Handover handover_;
  enum class Anchoring { kNone, kAutomatic, kChosen } anchoring_ = Anchoring::kNone;
  int anchors_ = 0;                    ///< One more than the last index.
  std::optional<double> posed_since_;  ///< Seconds.
  std::array<float, kStageNames.size()> stage_ms_{};
  float turn_gap_ = 0;
  std::uint64_t frames_ = 0, frames_without_target_ = 0;  ///< Since the last reset.
  long frames_ever_ = 0;
  enum class UnderWay { kNothing, kFrame, kShowing } under_way_ = UnderWay::kNothing;
};

}  // namespace orrery
