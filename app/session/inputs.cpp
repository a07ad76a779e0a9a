#include "session/inputs.hpp"

#include "assets.hpp"
#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "demo/demo.hpp"
#include "files/files.hpp"
#include "formats/map_file.hpp"
#include "media/model_file.hpp"
#include "media/picture_file.hpp"
#include "target/target_file.hpp"

namespace orrery::app {
namespace {

constexpr std::size_t kMaxModelBytes = std::size_t{1} << 30;

/// For every model that has it, which one must.
void choose_animation(const std::string& wanted, std::span<ModelChoice> models) {
  std::string names;
  bool found = wanted.empty() || wanted == "none";
  for (ModelChoice& choice : models) {
    if (!choice.model) continue;
    const std::optional<int> index = wanted.empty() ? 0 : find_animation(*choice.model, wanted);
    choice.animation = index.value_or(0);
    found = found || index;
    for (std::size_t i = 0; i < choice.model->animations.size(); ++i) {
      const std::string& name = choice.model->animations[i].name;
      names += (name.empty() ? std::to_string(i) : name) + ", ";
    }
  }
  if (!found) throw UsageError("--animation: '" + wanted + "' is not one of " + names + "none");
}

/// The models that get value `index` of an option with `count` values. The last serves the rest.
std::span<ModelChoice> served_by(std::size_t index, std::size_t count, std::vector<ModelChoice>& models) {
  return std::span(models).subspan(index, index + 1 < count ? 1 : std::dynamic_extent);
}

/// What would be wrong usage on the command line is a fault of the scene, if the setup is one's.
auto naming_scene(const Setup& setup, const auto& work) {
  try {
    return work();
  } catch (const UsageError& error) {
    if (setup.scene.empty()) throw;
    throw FileError(setup.scene, error.what());
  }
}

TrackingPlan plan_checked(const TrackingChoice& choice, const SourceInfo& source) {
  const auto marker_sets =
      std::ranges::count_if(choice.targets, [](const Target& own) { return own.markers.has_value(); });
  check_target_counts(std::ssize(choice.targets) - marker_sets, marker_sets);
  if (choice.map && !builds_map(choice.track)) throw UsageError("its map needs the track auto or world");
  return plan_tracking(choice, source);
}

}  // namespace

std::optional<int> find_animation(const render::Model& model, const std::string& wanted) {
  if (wanted == "none") return render::kNoAnimation;
  for (const bool by_name : {true, false}) {
    for (int i = 0; i < std::ssize(model.animations); ++i) {
      if ((by_name ? model.animations[i].name : std::to_string(i)) == wanted) return i;
    }
  }
  return wanted == "all" ? std::optional(render::kAllAnimations) : std::nullopt;
}

std::string animation_name(const render::Model& model, int animation) {
  if (model.animations.empty()) return "";
  if (animation < 0) return animation == render::kAllAnimations ? "all" : "none";
  const std::string& name = model.animations.at(animation).name;
  return !name.empty() && find_animation(model, name) == animation ? name : std::to_string(animation);
}

ModelChoice read_model(const std::string& path) {
  if (!is_gltf_file(path)) return {path, std::make_shared<const render::Model>(read_picture_model(path))};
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

void apply_switches(const RunOptions& options, Setup& setup) {
  setup.seed = options.seed.value_or(setup.seed);
  setup.max_error_px = options.max_error_px.value_or(setup.max_error_px);
  setup.shadows = setup.shadows && !options.no_shadow;
  setup.occlusion = setup.occlusion && !options.no_occlusion;
  setup.loops = setup.loops || options.loop;
}

Setup read_setup(const RunOptions& options) {
  Setup setup{{.source = options.source,
               .camera = options.camera,
               .mask = options.mask,
               .fov_degrees = options.fov_degrees,
               .anchors = options.anchors,
               .world = options.world,
               .track = options.track},
              options.mode};
  setup.true_to_scale = options.model_scale.has_value();
  apply_switches(options, setup);
  for (const std::string& text : options.targets) setup.targets.push_back(read_target(text));
  for (const std::string& path : options.models)
    setup.models.push_back(path == "none" ? ModelChoice{} : read_model(path));
  if (setup.models.empty()) setup.models.push_back(built_in_model());
  for (ModelChoice& choice : setup.models) choice.metres_per_unit = options.model_scale;
  const std::size_t animations = options.animations.size();
  const std::size_t uprights = options.uprights.size();
  setup.models.resize(std::max({setup.models.size(), animations, uprights}), ModelChoice(setup.models.back()));
  for (std::size_t i = 0; i < animations; ++i)
    choose_animation(options.animations[i], served_by(i, animations, setup.models));
  for (std::size_t i = 0; i < uprights; ++i) {
    for (ModelChoice& choice : served_by(i, uprights, setup.models)) choice.upright = options.uprights[i];
  }
  if (!options.map.empty()) setup.map = read_map(options.map);
  return setup;
}

std::unique_ptr<Source> open_run_source(const Setup& setup, const RunOptions& options) {
  constexpr double kHeadlessPatienceS = 30;
  SourceOptions wanted{setup.mode, options.reconnect_s};
  if (options.headless && !wanted.reconnect_s) wanted.reconnect_s = kHeadlessPatienceS;
  return naming_scene(setup, [&] {
    if (setup.source != kDemoName) return open_source(setup.source, wanted);
    refuse_wish(wanted.mode);
    return open_demo(!options.headless || options.loop);
  });
}

bool is_clip(const std::string& name, const SourceInfo& source) {
  std::error_code ignored;
  const std::string file = file_named(name);
  return name != kDemoName && name != "-" && !source.live &&
         (std::filesystem::is_regular_file(file, ignored) || std::filesystem::is_directory(file, ignored));
}

Plan plan_run(const RunOptions& options, const Setup& setup, const SourceInfo& source) {
  TrackingChoice choice = setup;
  if (setup.source == kDemoName) {
    choice.known_camera = to_calibration(demo_camera(source.format.width, source.format.height));
    choice.built_in_width_m = kDemoPosterWidthM;
  }
  Plan plan{naming_scene(setup, [&] { return plan_checked(choice, source); }), {}};
  if (options.panorama_width > 0) plan.display.panorama_width = options.panorama_width / 2 * 2;
  plan.tracker.max_error_px = setup.max_error_px;

  plan.files = source.images;
  plan.files.insert(plan.files.end(), {file_named(setup.source), calibration_file(setup.camera), setup.mask});
  // A map may be extended in place, and a scene saved again.
  for (const auto& [input, output] :
       {std::pair{options.map, options.outputs.map}, {setup.scene, options.outputs.scene}}) {
    if (std::error_code ignored; !std::filesystem::equivalent(input, output, ignored)) plan.files.push_back(input);
  }
  for (const ModelChoice& own : setup.models) {
    plan.files.push_back(own.name);
    if (own.model) plan.files.insert(plan.files.end(), own.model->files.begin(), own.model->files.end());
  }
  for (const Target& target : setup.targets) plan.files.push_back(target.name);

  const bool loose = choice.is_loose();
  plan.anchor_size_m = loose ? plan.target_sizes_m.front() : Vec2{kDefaultTargetWidthM, kDefaultTargetWidthM};
  plan.display.first_anchor_content = loose ? 0 : static_cast<int>(plan.targets.size());
  plan.display.anchor_content_width_m = plan.anchor_size_m.x;
  plan.display.true_to_scale = setup.true_to_scale;
  return plan;
}

}  // namespace orrery::app
