#include "session/scene_parts.hpp"

#include <fmt/format.h>

#include <map>

#include "cli/report.hpp"
#include "demo/demo.hpp"
#include "files/files.hpp"
#include "media/photo.hpp"
#include "target/markers.hpp"

namespace orrery::app {
namespace {

namespace fs = std::filesystem;

constexpr double kDegreesInRadian = 180 / static_cast<double>(kPi);

std::string absolute_or_empty(const std::string& path) { return path.empty() ? "" : fs::absolute(path).string(); }

/// Without its user, its password and its query. Empty if another part may hold one of those, or a key.
std::string shareable_url(const std::string& url) {
  constexpr std::size_t kShortestKey = 12;
  const std::size_t start = url.find("://") + 3;
  const std::size_t path = std::min(url.find_first_of("/?#", start), url.size());
  const std::size_t at = url.rfind('@');
  if (at != std::string::npos && (at < start || at > path)) return "";
  const std::size_t host = at == std::string::npos ? start : at + 1;
  const std::string rest = url.substr(host, url.find_first_of("?#", host) - host);
  for (std::size_t slash = rest.find('/'); slash != std::string::npos; slash = rest.find('/', slash + 1)) {
    if (std::min(rest.find('/', slash + 1), rest.size()) - slash > kShortestKey) return "";
  }
  return rest.find_first_of("=&; ") == std::string::npos ? url.substr(0, start) + rest : "";
}

SceneFile::Source describe_source(const std::string& name, const ModeWish& mode) {
  if (name == kDemoName) return {.built_in = kDemoName};
  SceneFile::Source source{.fps = mode.rate};
  if (mode.size) std::tie(source.width, source.height) = *mode.size;
  std::error_code ignored;
  const std::string file = file_named(name);
  const std::string camera = fs::is_directory(name, ignored) ? "" : webcam_named(name);
  if (!camera.empty()) {
    source.camera = camera.starts_with("/dev/v4l/") ? fs::path(camera).lexically_normal() : resolved(camera);
  } else if (file.empty()) {
    source.stream = shareable_url(name);
    if (source.stream != name)
      warn("the scene does not hold the parts of the stream's address that may be secret; --source gives them");
    if (source.stream.empty()) return {};
  } else if (name == "-" || fs::is_other(file, ignored)) {
    warn("a scene cannot hold a pipe, so it has no source; --source gives it one");
    return {};
  } else {
    source.file = fs::absolute(file);
  }
  return source;
}

SceneFile::Target describe_target(const Target& target) {
  if (target.markers) return {.markers = format_markers({*target.markers, target.width_m})};
  if (target.chessboard) return {.chessboard = format_chessboard(*target.chessboard)};
  SceneFile::Target described{.width_m = target.width_m};
  if (std::error_code ignored; fs::is_regular_file(target.name, ignored)) {
    described.picture = fs::absolute(target.name);
  } else if (target.name == kBuiltInName) {
    described.built_in = "target";
  } else {
    described.png = encode_image({target.width, target.height, target.rgba.data()}, ImageType::kPng, Alpha::kDrop);
  }
  return described;
}

Target read_described_target(const SceneFile::Target& target) {
  if (!target.markers.empty()) {
    const NamedMarkers markers = parse_markers(target.markers, "its markers");
    return marker_target(markers.set, markers.side_m);
  }
  if (!target.chessboard.empty()) return chessboard_target(parse_chessboard(target.chessboard, "its chessboard"));
  const float width_m = target.width_m.value_or(kDefaultTargetWidthM);
  if (!target.built_in.empty()) return built_in_target(width_m);
  const bool held = target.picture.empty();
  const std::string name = held ? kMadeTargetName : target.picture;
  const std::string bytes = held ? target.png : read_photo_file(name);
  const PhotoHeader header = read_photo_header(name, std::as_bytes(std::span(bytes)));
  require_size(name, header.width, header.height);
  return to_target(name, decode_photo(name, std::as_bytes(std::span(bytes))), width_m);
}

SceneFile::Model describe_model(const ModelChoice& choice) {
  const Placement& placement = choice.placement;
  return {.file = absolute_or_empty(choice.name),
          .built_in = choice.model ? SceneFile::BuiltIn::kOrrery : SceneFile::BuiltIn::kNone,
          .metres_per_unit = choice.metres_per_unit,
          .animation = choice.model ? animation_name(*choice.model, choice.animation) : "",
          .upright = choice.upright,
          .shift_m = placement.shift_m,
          .turn_deg = static_cast<float>(static_cast<double>(placement.turn) * kDegreesInRadian),
          .tilt_deg = static_cast<float>(static_cast<double>(placement.tilt) * kDegreesInRadian),
          .size = placement.size};
}

/// Those that name one file share it.
std::vector<ModelChoice> read_described_models(const std::vector<SceneFile::Model>& models) {
  std::map<std::string, ModelChoice> files;
  std::vector<ModelChoice> choices;
  for (const SceneFile::Model& model : models) {
    const bool none = model.file.empty() && model.built_in == SceneFile::BuiltIn::kNone;
    if (!none && !files.contains(model.file))
      files[model.file] = model.file.empty() ? built_in_model() : read_model(model.file);
    ModelChoice& choice = choices.emplace_back(none ? ModelChoice{} : files[model.file]);
    choice.metres_per_unit = model.metres_per_unit;
    choice.upright = model.upright;
    choice.placement = {model.shift_m, static_cast<float>(static_cast<double>(model.turn_deg) / kDegreesInRadian),
                        static_cast<float>(static_cast<double>(model.tilt_deg) / kDegreesInRadian), model.size};
    if (none || model.animation.empty()) continue;
    const std::optional<int> animation = find_animation(*choice.model, model.animation);
    if (!animation) warn(fmt::format("{}: it has no animation '{}', so none is played", model.file, model.animation));
    choice.animation = animation.value_or(render::kNoAnimation);
  }
  if (choices.empty()) choices.push_back(built_in_model());
  return choices;
}

}  // namespace

SceneFile describe_setup(const Setup& setup) {
  const std::string calibration = calibration_file(setup.camera);
  SceneFile scene{.source = describe_source(setup.source, setup.mode),
                  .calibration = absolute_or_empty(calibration),
                  .calibration_camera = camera_in(setup.camera),
                  .mask = absolute_or_empty(setup.mask),
                  .fov_deg = setup.fov_degrees,
                  .track = setup.track,
                  .seed = setup.seed,
                  .threshold_px = setup.max_error_px,
                  .anchors = setup.anchors,
                  .world = setup.world,
                  .true_to_scale = setup.true_to_scale,
                  .shadows = setup.shadows,
                  .occlusion = setup.occlusion,
                  .loop = setup.loops};
  for (const Target& target : setup.targets) scene.targets.push_back(describe_target(target));
  std::vector<ModelChoice> models = setup.models;
  while (models.size() > 1 && models.back() == models[models.size() - 2].for_next_place()) models.pop_back();
  for (const ModelChoice& choice : models) scene.models.push_back(describe_model(choice));
  if (setup.in_point > 0) scene.in_frame = setup.in_point;
  if (setup.out_point < SIZE_MAX) scene.out_frame = setup.out_point;
  return scene;
}

Setup read_described(const SceneFile& scene) {
  const SceneFile::Source& source = scene.source;
  Setup setup;
  setup.source = source.file + source.camera + source.stream + source.built_in;
  setup.mode.rate = source.fps;
  if (source.width && source.height) setup.mode.size = {*source.width, *source.height};
  setup.camera = scene.calibration + (scene.calibration_camera.empty() ? "" : ":" + scene.calibration_camera);
  setup.mask = scene.mask;
  setup.fov_degrees = scene.fov_deg;
  setup.track = scene.track;
  setup.seed = scene.seed;
  setup.max_error_px = scene.threshold_px;
  for (const SceneFile::Target& target : scene.targets) setup.targets.push_back(read_described_target(target));
  setup.anchors = scene.anchors;
  setup.world = scene.world;
  setup.models = read_described_models(scene.models);
  setup.true_to_scale = scene.true_to_scale;
  setup.shadows = scene.shadows;
  setup.occlusion = scene.occlusion;
  setup.loops = scene.loop;
  setup.in_point = scene.in_frame.value_or(0);
  setup.out_point = scene.out_frame.value_or(SIZE_MAX);
  return setup;
}

}  // namespace orrery::app
