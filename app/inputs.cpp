#include "inputs.hpp"

#include "assets.hpp"
#include "demo/demo.hpp"
#include "formats/calibration.hpp"
#include "formats/files.hpp"
#include "model/gltf.hpp"
#include "report.hpp"
#include "target/target_file.hpp"

namespace orrery::app {
namespace {

constexpr float kGuessedFieldOfView = 65 * kPi / 180;  // Along the longer side: a usual webcam's or phone's.
/// Of a focal length, relative. A photo's tags are rounded, and know nothing of its focus or of a slight crop.
constexpr float kGuessDeviation = 0.3F;
constexpr float kTagDeviation = 0.05F;
constexpr std::size_t kMaxModelBytes = std::size_t{1} << 30;

void read_targets(const RunOptions& options, Inputs& inputs) {
  std::vector<TargetPicture>& targets = inputs.vision.targets;
  for (const std::string& text : options.targets) {
    const std::string option = "--target " + text;
    std::optional<Chessboard>& board = inputs.boards.emplace_back();
    if (names_chessboard(text)) board = parse_chessboard(text.substr(kChessboardPrefix.size()), option);
    const TargetPicture& target =
        targets.emplace_back(board ? chessboard_target(*board) : read_target_picture(text, option));
    require_size(target.name, target.width, target.height);
  }
  if (targets.empty())
    targets.push_back(built_in_target(options.source == kDemoName ? kDemoPosterWidthM : kDefaultTargetWidthM));
}

std::shared_ptr<const render::Model> read_model(const std::filesystem::path& path) {
  if (path == "none") return nullptr;
  const std::string bytes = read_file(path, kMaxModelBytes);
  try {
    auto model =
        std::make_shared<const render::Model>(render::parse_gltf(std::as_bytes(std::span(bytes)), path.parent_path()));
    for (const std::string& warning : model->warnings) warn(path.string() + ": " + warning);
    return model;
  } catch (const std::exception& error) {
    throw FileError(path, error.what());
  }
}

std::vector<render::Content> read_contents(const RunOptions& options, const std::vector<TargetPicture>& targets) {
  std::shared_ptr<const render::Model> model;
  if (options.models.empty())
    model = std::make_shared<const render::Model>(render::parse_gltf(assets::orrery_glb(), {}));
  std::vector<render::Content> contents;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (i < options.models.size()) model = read_model(options.models[i]);
    render::Content& content = contents.emplace_back(render::Content{model});
    if (model)
      content.target_from_model =
          render::target_from_model(*model, {targets[i].width_m, targets[i].height_m()}, options.model_scale);
  }
  return contents;
}

void choose_camera(const RunOptions& options, const SourceInfo& source, PipelineConfig& vision) {
  const int width = vision.format.width;
  const int height = vision.format.height;
  if (!options.camera.empty()) {
    vision.camera = read_calibration(options.camera, width, height);
  } else if (options.fov_degrees) {
    vision.camera = Camera::from_field_of_view(width, height, *options.fov_degrees * kPi / 180);
    vision.unknowns = {0, true};
  } else if (options.source == kDemoName) {
    vision.camera = demo_camera();
  } else {
    const float share = static_cast<float>(width) / static_cast<float>(std::max(width, height));
    vision.camera = Camera::from_field_of_view(width, height, 2 * std::atan(share * std::tan(kGuessedFieldOfView / 2)));
    vision.unknowns = {kGuessDeviation, true};
    Camera tagged = vision.camera;
    tagged.fx = tagged.fy = source.focal_px;
    if (source.focal_px > 0 && field_of_view(tagged) > kMinFieldOfView && field_of_view(tagged) < kMaxFieldOfView) {
      vision.camera = tagged;
      vision.unknowns.focal_deviation = kTagDeviation;
    }
  }
  if (options.camera.empty()) vision.camera.fy *= static_cast<float>(source.pixel_aspect);
}

}  // namespace

Inputs open_inputs(const RunOptions& options) {
  Inputs inputs;
  PipelineConfig& vision = inputs.vision;
  read_targets(options, inputs);
  inputs.source = options.source == kDemoName ? open_demo(!options.headless) : open_source(options.source);
  vision.format = inputs.source->info().format;
  require_size(options.source, vision.format.width, vision.format.height);
  choose_camera(options, inputs.source->info(), vision);
  if (const std::size_t photos = inputs.source->info().images.size(); photos > 0) vision.photos = photos;
  vision.live = inputs.source->info().live;
  inputs.contents = read_contents(options, vision.targets);

  inputs.files = inputs.source->info().images;
  inputs.files.insert(inputs.files.end(), options.models.begin(), options.models.end());
  inputs.files.insert(inputs.files.end(), {options.source, options.camera});
  for (const TargetPicture& target : vision.targets) inputs.files.push_back(target.name);

  if (options.targets.empty() || options.track == TrackMode::kRotation)
    vision.hanging_width_m = vision.targets.front().width_m;
  if (options.track == TrackMode::kRotation || (options.track == TrackMode::kWorld && options.targets.empty())) {
    vision.targets.clear();
    inputs.boards.clear();
  }
  vision.track_scene = options.track != TrackMode::kTarget;
  vision.track_map = options.track == TrackMode::kAuto || options.track == TrackMode::kWorld;
  vision.panorama_width = options.panorama_width;
  vision.seed = options.seed;
  return inputs;
}

}  // namespace orrery::app
