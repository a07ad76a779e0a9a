// All that the window works on, and what can be done to it. It knows nothing of how that is shown.
#pragma once

#include "media/webcam.hpp"
#include "session/clip_solver.hpp"
#include "session/playback.hpp"
#include "target/cut.hpp"
#include "ui/calibrator.hpp"
#include "ui/photo_draft.hpp"
#include "ui/saver.hpp"
#include "ui/scene_saver.hpp"

namespace orrery::app {

enum class FileKind { kAny, kSource, kPicture, kModel, kCalibration, kScene, kSaveFolder, kSceneToSave, kPhotoFolder };

/// By its name alone. What is no picture, model, calibration or scene is a source.
FileKind kind_of_file(const std::string& path);

/// A target that is being marked in the frozen frame.
struct TargetDraft {
  Quad corners;
  float width_cm = 20;
  std::optional<float> height_cm;  ///< Unless it was typed, it is measured from the view.
};

struct CalibrationDraft {
  int columns = 9, rows = 6;
  float square_mm = 25;
  LensOption lens = LensOption::kPinhole;
  std::unique_ptr<Calibrator> calibrator;  ///< Once it has started.
  bool ended = false;                      ///< The file has no more frames.

  /// Throws unless the numbers make one.
  Chessboard board() const;
};

/// While the floor, the origin or the scale is being marked.
struct WorldDraft {
  enum class Part { kFloor, kOrigin, kScale };

  Part part = Part::kFloor;
  std::vector<WorldMark> clicks;  ///< For that part.
};

/// As an anchor would stand on it.
struct Surface {
  Camera camera;
  Rigid camera_from_anchor;
  float width;
};

/// One frame, for the plots.
struct Reading {
  float frame_ms, inliers, error_px;
};

/// What the user must answer before the desk goes on.
struct Question {
  enum class Kind { kSave, kReplace, kNetwork };

  Kind kind;
  std::string subject;  ///< The scene's file, if it has one; the file to replace; or the address.
  std::function<void()> then;
};

/// The commands return at once. They take effect in `poll`, and their failures become notices.
class Desk {
 public:
  static constexpr std::size_t kReadings = 240;

  /// If it `solves_clips`, each file is also solved in the background.
  Desk(FrameLoop& run, Settings& remembered, Notices& news, bool solves_clips);

  /// As by `kind`. A picture first needs its width, so it only joins `pictures`.
  void open(const std::string& path, FileKind kind = FileKind::kAny);
  /// In place of the targets, or `beside` them.
  void open_target(const std::string& path, float width_m, bool beside = false);
  /// As `--target` names them.
  void add_markers(const std::string& text);
  void choose_model(bool built_in);
  /// The built-in one is then looked for.
  void forget_targets();
  void forget_calibration();
  void forget_saved_map();
  void start_again();
  void set_lock(Lock lock, bool held);
  void print_built_in_target();

  /// Empty until the scene is opened from a file, or saved to one.
  const std::string& scene_path() const { return scene_path_; }
  bool has_unsaved_changes() const;
  /// These also answer the question whether to save. The second adds the extension, and asks before it replaces a file.
  void save_scene(const std::string& path);
  void save_scene_as(std::string path);
  /// Null unless the scene is being saved.
  const SceneSaver* scene_saver() const { return scene_saver_.get(); }
  /// It first asks whether to save changes.
  void quit();
  /// Answers the question: without saving, or by replacing the file, or by opening the address.
  void go_on();

  /// The selected anchor, or `another`, goes on the surface at this pixel of the frame that is shown.
  void place_anchor(Vec2 pixel, bool another);
  /// Whether that does anything.
  bool places_anchor(bool another) const;
  /// What it would find there.
  std::optional<Surface> surface_at(Vec2 pixel);

  /// As a set for a panorama, or as more of the one that is open.
  void open_photos(std::vector<std::string> paths);
  void save_photos();
  void close_photos();

  void begin_world();
  /// A click for the draft's part, in the frame that is shown.
  void mark_world(Vec2 pixel);
  /// They stay as they were if the clip's solution does not tell these.
  void choose_world(const WorldMarks& marks);

  /// The share that is done of the clip's solve, while that runs.
  std::optional<float> solving() const;
  /// The frame that is shown becomes the first, or the last, of those to render.
  void mark(bool last);
  void render_clip();

  void begin_target();
  float draft_height_cm() const;
  void make_target();
  void save_target();

  void begin_calibration();
  void start_calibrator();
  void print_board();
  /// Whichever draft there is.
  void cancel_draft();

  /// The AR view, or the whole window.
  void screenshot(bool window) { (window ? window_shot_ : view_shot_) = true; }

  /// Between frames: runs the commands. Returns whether there were any.
  bool poll();
  /// What the commands that wait will do, if that takes a moment. The window can say so before `poll`.
  const std::string& doing() const { return doing_; }
  /// If one is due, and all who need every frame are ready for it. A source that fails gives none.
  std::optional<SourceFrame> due_frame();
  /// As the loop's, and counted in the frame's reading.
  void start(const SourceFrame& frame);
  /// Tracks the frame if there is one, and draws the window if there is one.
  void show(const std::optional<SourceFrame>& frame, std::optional<render::WindowDrawing> window, bool refresh);
  /// Waits for all files. Throws the first failure of what the command line named.
  void finish();

  std::size_t model_index() const { return std::min(selected_model, loop.models().size() - 1); }
  PlacedModel& model() { return loop.models()[model_index()]; }
  /// Whether the selected model is a target's.
  bool on_target() const;
  bool drafting() const { return target_draft || calibration_draft; }
  View view() const { return drafting() || fullscreen ? View::kAr : settings.view; }
  bool mirrored() const { return settings.mirror && loop.source().live; }
  bool awaits_webcam() const { return is_webcam_ && webcam_.empty(); }
  /// Over the last second or so. Zero while no frames come.
  float frames_per_second() const;

  FrameLoop& loop;
  Settings& settings;
  Notices& notices;
  Saver saver;
  Playback playback;
  std::size_t selected_model = 0;
  std::size_t in_point = 0, out_point = SIZE_MAX;  ///< The first and the last frame of a solved clip to render.
  std::deque<std::string> pictures;                ///< Or videos, that wait to be told what they are for.
  std::optional<TargetDraft> target_draft;
  std::optional<CalibrationDraft> calibration_draft;
  std::optional<WorldDraft> world_draft;
  std::unique_ptr<PhotoDraft> photo_draft;
  MosaicPreview mosaic_preview;
  std::optional<Question> question;
  std::unique_ptr<WebcamLocks> locks;           ///< Null unless the source is a webcam.
  std::string source_failure;                   ///< Why it has stopped, if it failed.
  std::deque<Reading> readings;                 ///< The oldest first.
  bool fullscreen = loop.options().fullscreen;  ///< The AR view is alone on the screen.
  bool quits = false;

 private:
  using Clock = std::chrono::steady_clock;

  void later(std::string doing, std::function<void()> command);
  void change(Setup setup, std::unique_ptr<Source> source = nullptr);
  void open_source(const std::string& name);
  void use_target(Target target, bool beside = false);
  /// The first `kept` of them were there before, and keep their models. So do the anchors.
  void use_targets(std::vector<Target> targets, std::size_t kept);
  void use_model(ModelChoice choice);
  void use_calibration(const std::string& path);
  void take_source();
  void follow_webcam();
  void poll_calibrator();
  /// Returns whether they have anything new to show.
  bool poll_previews();
  bool has_target() const;   ///< As the world.
  bool has_anchors() const;  ///< That were chosen.
  void solve_clip();
  /// Returns whether a solution has come.
  bool poll_solver();
  /// Starts the command line's second pass, if that still waits.
  void hand_over_second_pass(const ClipRendering& rendering, const std::shared_ptr<const SolvedClip>& solved,
                             const WorldMarks& world);
  void take_reading(std::chrono::duration<float, std::milli> spent);

  Setup current_setup() const;
  /// With the anchors that were placed in the window.
  Setup setup_to_save() const;
  /// The loop's setup, as one that has no changes.
  void take_scene();
  void open_scene_file(const std::string& path);
  /// Once the scene is saved, or the user does not want that.
  void leave(std::function<void()> then);
  /// Turns what waits for the save into a question, if there are changes.
  void offer_to_save();
  void start_saving(const std::string& path);
  /// Once the file is first written.
  void take_saved(const Setup& written);
  void poll_scene();
  /// For a moment.
  void wait_for_scene();
  /// Before the tracker forgets its frames.
  void flush_savers();
  /// Of `--save-scene`, unless that was done.
  void save_named_scene();
  void finish_scene();
  void limit_history();

  /// An anchor that was placed in the window, for each new solution of the clip.
  struct Click {
    double seconds;
    Vec2 pixel;
    std::vector<PixelDepth> depths;  ///< About it, over its frame's typical distance. Only if the clip was solved.
  };
  using Clicks = std::map<int, Click>;  ///< By anchor.

  static std::shared_ptr<SolvedClip> with_clicks(const SolvedClip& clip, const Clicks& clicks);
  /// It warns of a world that cannot be set.
  static std::shared_ptr<const SolvedClip> with_choices(const SolvedClip& clip, const Clicks& clicks,
                                                        const WorldMarks& world);
  void use_world(const WorldMarks& marks);

  bool solves_clips_;
  std::shared_ptr<ClipSolver> solver_;           ///< Until its solution is taken.
  std::shared_ptr<const SolvedClip> as_solved_;  ///< Without the clicks and the chosen world.
  bool solve_failed_ = false;                    ///< So that is of an earlier setup.
  std::list<std::future<void>> ending_solvers_;
  Clicks clicks_;
  Setup first_setup_;  ///< Of the command line or the scene.
  std::string scene_path_, saved_outline_;
  std::optional<Setup> being_saved_;  ///< Until it is first written.
  bool saves_at_end_ = !loop.options().outputs.scene.empty();
  std::unique_ptr<SceneSaver> scene_saver_;
  std::function<void()> after_save_;
  double history_checked_at_ = 0;  ///< By the tracker's clock.
  std::vector<std::function<void()>> commands_;
  std::string doing_, webcam_;
  std::deque<Clock::time_point> frame_times_;
  Clock::duration spent_starting_{};
  bool view_shot_ = false, window_shot_ = false;
  bool first_source_ = true, is_webcam_ = false;
  std::exception_ptr failure_;
};

}  // namespace orrery::app
