#include "session/inputs.hpp"

#include <fmt/format.h>

#include "assets.hpp"
#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "demo/demo.hpp"
#include "files/files.hpp"
#include "media/model_file.hpp"
#include "session/mask.hpp"
#include "target/target_file.hpp"

namespace orrery::app {
namespace {

/// Of a focal length, relative. A photo's tags are rounded, and know nothing of its focus or of a slight crop.
constexpr float kTagDeviation = 0.05F;
constexpr float kVideoTagDeviation = 0.15F;  ///< A video is cropped further, to its shape and for its stabiliser.
constexpr std::size_t kMaxModelBytes = std::size_t{1} << 30;

Target read_target(const std::string& text) {
  const std::string option = "--target " + text;
  Target target = names_chessboard(text)
                      ? chessboard_target(parse_chessboard(text.substr(kChessboardPrefix.size()), option))
                      : read_target_picture(text, option);
  require_size(target.name, target.width, target.height);
  return target;
}

/// By its name, or else by its number.
std::optional<int> find_animation(const render::Model& model, const std::string& wanted) {
  if (wanted == "none") return -1;
  for (const bool by_name : {true, false}) {
    for (int i = 0; i < std::ssize(model.animations); ++i) {
      if ((by_name ? model.animations[i].name : std::to_string(i)) == wanted) return i;
    }
  }
  return std::nullopt;
}

/// For every model that has it, which one must.
void choose_animation(const std::string& wanted, std::vector<ModelChoice>& models) {
  std::string names;
  bool found = false;
  for (ModelChoice& choice : models) {
    if (!choice.model) continue;
    const std::optional<int> index = find_animation(*choice.model, wanted);
    choice.animation = index.value_or(0);
    found = found || index;
    for (std::size_t i = 0; i < choice.model->animations.size(); ++i) {
      const std::string& name = choice.model->animations[i].name;
      names += (name.empty() ? std::to_string(i) : name) + ", ";
    }
  }
  if (!found) throw UsageError("--animation: '" + wanted + "' is not one of " + names + "none");
}

CameraPrior choose_camera(const Setup& setup, const SourceInfo& source) {
  if (!setup.camera.empty()) return {to_calibration(read_calibration(setup.camera, shape_of(source)))};
  const int width = source.format.width;
  const int height = source.format.height;
  CameraPrior prior = CameraPrior::unknown(width, height);
  Camera tagged = to_camera(prior.calibration);
  tagged.fx = tagged.fy = source.focal_px;
  if (setup.fov_degrees) {
    prior = {to_calibration(Camera::from_field_of_view(width, height, *setup.fov_degrees * kPi / 180)), 0, true};
  } else if (setup.source == kDemoName) {
    prior = {to_calibration(demo_camera(width, height))};
  } else if (source.focal_px > 0 && field_of_view(tagged) > kMinFieldOfView &&
             field_of_view(tagged) < kMaxFieldOfView) {
    prior = {to_calibration(tagged), source.images.empty() && source.duration > 0 ? kVideoTagDeviation : kTagDeviation,
             true};
  }
  prior.calibration.fy *= static_cast<float>(source.pixel_aspect);
  return prior;
}

TrackingMode mode_for(TrackMode track) {
  if (track == TrackMode::kTarget) return TrackingMode::kTargets;
  return track == TrackMode::kRotation ? TrackingMode::kRotation : TrackingMode::kSlam;
}

}  // namespace

ModelChoice read_model(const std::string& path) {
  const std::string bytes = read_file(path, kMaxModelBytes);
  try {
    auto model = std::make_shared<const render::Model>(
        parse_model(std::as_bytes(std::span(bytes)), std::filesystem::path(path).parent_path()));
    for (const std::string& warning : model->warnings) warn(std::string(path).append(": ").append(warning));
    return {path, model};
  } catch (const std::exception& error) {
    throw FileError(path, describe_failure(error));
  }
}

ModelChoice built_in_model() {
  return {"", std::make_shared<const render::Model>(parse_model(assets::orrery_glb(), {}))};
}

Setup read_setup(const RunOptions& options) {
  Setup setup{options.source, options.camera, options.fov_degrees};
  for (const std::string& text : options.targets) setup.targets.push_back(read_target(text));
  for (const std::string& path : options.models)
    setup.models.push_back(path == "none" ? ModelChoice{} : read_model(path));
  if (setup.models.empty()) setup.models.push_back(built_in_model());
  for (ModelChoice& choice : setup.models) choice.metres_per_unit = options.model_scale;
  if (!options.animation.empty()) choose_animation(options.animation, setup.models);
  return setup;
}

std::unique_ptr<Source> open_run_source(const std::string& name, const RunOptions& options) {
  constexpr double kHeadlessPatienceS = 30;
  const std::string camera = webcam_named(name);
  const bool named = name == options.source || (!camera.empty() && camera == webcam_named(options.source));
  SourceOptions wanted{named ? options.mode : ModeWish{}, options.reconnect_s};
  if (options.headless && !wanted.reconnect_s) wanted.reconnect_s = kHeadlessPatienceS;
  if (name != kDemoName) return open_source(name, wanted);
  refuse_wish(wanted.mode);
  return open_demo(!options.headless);
}

bool is_clip(const std::string& name, const SourceInfo& source) {
  std::error_code ignored;
  const std::string file = file_named(name);
  return name != kDemoName && name != "-" && !source.live &&
         (std::filesystem::is_regular_file(file, ignored) || std::filesystem::is_directory(file, ignored));
}

FrameShape shape_of(const SourceInfo& source) {
  return {source.format.width, source.format.height, source.turn, source.pixel_aspect};
}

Plan plan_run(const RunOptions& options, const Setup& setup, const SourceInfo& source) {
  require_size(setup.source, source.format.width, source.format.height);
  const CameraPrior camera = choose_camera(setup, source);
  Plan plan{.tracker = {.format = source.format,
                        .camera = camera,
                        .mode = mode_for(options.track),
                        .seed = options.seed,
                        .live = source.live},
            .camera = to_camera(camera.calibration),
            .targets = setup.targets,
            .display = {options.panorama_width}};
  if (!options.mask.empty() && setup.source == options.source)
    plan.tracker.mask = read_mask(options.mask, source.format);
  if (!source.images.empty()) plan.tracker.photos = source.images.size();
  if (setup.targets.empty())
    plan.targets.push_back(built_in_target(setup.source == kDemoName ? kDemoPosterWidthM : kDefaultTargetWidthM));

  plan.files = source.images;
  plan.files.insert(plan.files.end(), {file_named(setup.source), calibration_file(setup.camera), options.mask});
  for (const ModelChoice& choice : setup.models) {
    plan.files.push_back(choice.name);
    if (choice.model) plan.files.insert(plan.files.end(), choice.model->files.begin(), choice.model->files.end());
  }
  for (const Target& target : plan.targets) {
    plan.files.push_back(target.name);
    plan.target_sizes_m.push_back({target.width_m, target.height_m()});
  }

  const bool loose = setup.targets.empty() || options.track == TrackMode::kRotation;
  if (loose) plan.target_sizes_m.resize(1);
  plan.anchor_size_m = loose ? plan.target_sizes_m.front() : Vec2{kDefaultTargetWidthM, kDefaultTargetWidthM};
  plan.display.first_anchor_content = loose ? 0 : static_cast<int>(plan.targets.size());
  plan.display.anchor_content_width_m = plan.anchor_size_m.x;
  plan.display.true_to_scale = options.model_scale.has_value();
  if (setup.source == options.source) plan.anchors = options.anchors;
  for (const AnchorChoice& anchor : plan.anchors) {
    if (!plan.camera.shows(anchor.pixel))
      throw UsageError(fmt::format("--anchor {}:{},{}: that pixel is outside the frame, which is {}x{}", anchor.frame,
                                   anchor.pixel.x, anchor.pixel.y, plan.camera.width, plan.camera.height));
  }
  plan.tracker.expects_anchors = !plan.anchors.empty();
  plan.tracker.automatic_anchor = loose && plan.anchors.empty();
  plan.tracker.search_lazily = setup.targets.empty();
  if (options.track == TrackMode::kRotation || (options.track == TrackMode::kWorld && setup.targets.empty()))
    plan.targets.clear();
  return plan;
}

}  // namespace orrery::app
