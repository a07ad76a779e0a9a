#include "outputs/blender_export.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/blender_script.hpp"
#include "formats/gltf_scene.hpp"
#include "outputs/encoders.hpp"
#include "outputs/exports.hpp"
#include "outputs/plates.hpp"
#include "outputs/shot_frames.hpp"
#include "outputs/staging.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;

struct Sequence {
  const char *folder, *extension;

  fs::path file(long frame) const { return fs::path(folder) / fmt::format("{:06}{}", frame, extension); }
};

constexpr Sequence kFootageSequence{"frames", ".jpg"};
constexpr Sequence kPlateSequence{"plates", ".jpg"};
constexpr Sequence kStMapSequence{"st-maps", ".png"};

/// It takes a backslash for a slash.
bool blender_opens(const fs::path& path) { return resolved(path).string().find('\\') == std::string::npos; }

/// Blender finds a movie's frames by an even rate. And its versions differ on a rotation tag, and on HDR.
bool blender_plays(const Shot& shot) {
  constexpr std::array kSeekable{".mp4", ".m4v", ".mov", ".mkv", ".webm"};
  constexpr double kEven = 0.2;  // Of a frame.
  const SourceInfo& source = shot.setup.source;
  double number = 0;
  return shot.journal.is_straight() && source.plain && !source.turn.needed() &&
         source.format.layout != PixelLayout::kRgba && blender_opens(shot.setup.file) &&
         std::ranges::count(kSeekable, lower_case_extension(shot.setup.file)) > 0 &&
         std::ranges::all_of(shot.solution.frames, [&](const FrameSolution& frame) {
           return std::abs(frame.time * source.frame_rate - number++) < kEven;
         });
}

class BlenderExport {
 public:
  BlenderExport(const fs::path& script, const Shot& shot)
      : shot_(shot),
        script_(script),
        files_(blender_files_of(script)),
        built_{.rate = shot.setup.source.frame_rate, .folder = resolved(blender_folder_of(script))} {}

  /// Returns what it has to say of the footage.
  std::string write() {
    shot_.setup.reopen ? take_clip() : take_live();
    built_.camera = to_calibration(lens_.camera_for(to_camera(shot_.solution.camera)));
    const ShotScene scene = stage_shot(shot_);
    warn_of_stills(script_, scene);
    make_folder(built_.folder);
    for (const Stand& stand : scene.stands) {
      if (stand.model) files_.write(built_.folder / model_file_of(stand), format_stand_model(stand));
    }
    files_.write(script_, format_blender_script(built_, scene));
    files_.commit();
    const char* footage = built_.plates.empty() ? "" : ", with undistorted plates";
    return fmt::format("{} frames, of which {} have a pose{}", built_.frames, built_.keys.size(),
                       built_.footage.empty() ? "; a live source leaves no footage for the background" : footage);
  }

 private:
  void add_key(long frame, std::size_t solved) {
    const FrameSolution& own = shot_.solution.frames[solved];
    built_.frames = frame;
    if (own.state == TrackingState::kLost || own.map != 0) return;
    if (!built_.keys.empty() && built_.keys.back().frame == frame) built_.keys.pop_back();
    built_.keys.push_back({frame, solved, own.world_from_camera, lens_.scale * own.focal_px});
  }

  /// By time, as a recording of it would run.
  void take_live() {
    const std::vector<FrameSolution>& frames = shot_.solution.frames;
    for (std::size_t i = 0; i < frames.size(); ++i)
      add_key(1 + std::lround((frames[i].time - frames.front().time) * built_.rate), i);
  }

  void choose_plates() {
    constexpr float kUnnoticedPx = 0.25F;
    std::vector<ExposureGeometry> frames;
    frames.reserve(shot_.solution.frames.size());
    for (std::size_t i = 0; i < shot_.solution.frames.size(); ++i) frames.emplace_back(shot_.solution, i);
    lens_ = PlateLens::around(frames);
    const std::vector<Vec2> first = sample_displacements(frames.front(), lens_);
    for (const ExposureGeometry& frame : frames) {
      const std::vector<Vec2> own = sample_displacements(frame, lens_);
      for (std::size_t i = 0; i < own.size(); ++i) {
        if (norm(own[i]) > kUnnoticedPx) built_.plates = kPlateSequence.file(1);
        built_.st_map_varies = built_.st_map_varies || norm(own[i] - first[i]) > kUnnoticedPx;
      }
    }
    if (!built_.plates.empty()) built_.st_map = kStMapSequence.file(1);
    if (lens_.scale == PlateLens::kLeastScale)
      warn(script_.string() +
           ": the lens is wider than Blender's camera can be, so nothing is rendered near the edges");
  }

  void write_images(long frame, const Picture& picture, const ExposureGeometry& geometry, bool copies) {
    const auto put = [&](const Sequence& sequence, const std::string& bytes) {
      make_folder(built_.folder / sequence.folder);
      files_.write(built_.folder / sequence.file(frame), bytes);
    };
    const auto jpeg = [](const Picture& own) { return encode_image(own.view(), ImageType::kJpeg, Alpha::kDrop); };
    if (copies) put(kFootageSequence, jpeg(picture));
    if (built_.plates.empty()) return;
    put(kPlateSequence, jpeg(make_plate(picture, geometry, lens_)));
    if (frame == 1 || built_.st_map_varies) put(kStMapSequence, make_st_map(geometry, lens_));
  }

  void take_clip() {
    constexpr double kSameRate = 0.01;
    choose_plates();
    const bool copies = !blender_plays(shot_);
    built_.footage = copies ? kFootageSequence.file(1) : fs::relative(shot_.setup.file, built_.folder);
    if (!copies && built_.plates.empty()) {
      for (std::size_t i = 0; i < shot_.solution.frames.size(); ++i) add_key(static_cast<long>(i) + 1, i);
      return;
    }
    double seconds = 0;
    Encoders encoders;
    ShotFrames(shot_).visit([&](const ShotFrame& frame) {
      seconds = frame.seconds;
      if (frame.solved) add_key(frame.number + 1, *frame.solved);
      encoders.start([this, copies, number = frame.number + 1, picture = frame.picture(),
                      geometry = ExposureGeometry(shot_.solution, frame.solved)] {
        write_images(number, picture, geometry, copies);
      });
    });
    encoders.finish();
    if (const double mean = static_cast<double>(built_.frames - 1) / seconds;
        copies && seconds > 0 && std::abs(mean / built_.rate - 1) > kSameRate)
      built_.rate = mean;
  }

  Shot shot_;
  fs::path script_;
  NewFileSet files_;
  BlenderShot built_;
  PlateLens lens_;
};

}  // namespace

fs::path blender_folder_of(const fs::path& script) { return fs::path(script).replace_extension().concat("_files"); }

std::vector<fs::path> blender_files_of(const fs::path& script) {
  const fs::path folder = blender_folder_of(script);
  std::vector<fs::path> files = files_in(folder);
  std::erase_if(files, [](const fs::path& file) {
    const std::string name = file.filename();
    return file.extension() != ".glb" || !(name.starts_with("anchor-") || name.starts_with("target-"));
  });
  for (const Sequence& sequence : {kFootageSequence, kPlateSequence, kStMapSequence})
    std::ranges::move(numbered_files_in(folder / sequence.folder, sequence.extension), std::back_inserter(files));
  files.push_back(script);
  return files;
}

void prepare_blender(const std::string& script) {
  if (!blender_opens(script)) throw FileError(script, "Blender cannot open files whose path has a backslash");
  require_writable(script);
}

std::string export_blender(const std::string& script, const Shot& shot) {
  if (shot.solution.poses.empty()) throw FileError(script, "there is nothing to export: no frame has a pose");
  prepare_blender(script);
  return script + ": " + BlenderExport(script, shot).write();
}

}  // namespace orrery::app
