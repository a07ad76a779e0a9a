#include "cli/run_options.hpp"

#include <sstream>

#include <charconv>

#include "cli/option_kinds.hpp"
#include "files/files.hpp"
#include "formats/calibration.hpp"
#include "formats/panorama_file.hpp"
#include "media/image_file.hpp"
#include "media/pipe_writer.hpp"
#include "media/video_outlet.hpp"
#include "target/markers.hpp"

namespace orrery::app {
namespace {

/// For an enumeration that has a name for each of its values.
template <class T, std::size_t kCount>
std::vector<std::pair<std::string, T>> named_values(const std::array<const char*, kCount>& names) {
  std::vector<std::pair<std::string, T>> values;
  values.reserve(kCount);
  for (const char* name : names) values.emplace_back(name, static_cast<T>(values.size()));
  return values;
}

WorldMark parse_mark(const std::string& option, const std::string& text) {
  std::istringstream parts(text);
  WorldMark place{};
  char colon = 0;
  char comma = 0;
  parts >> place.frame >> colon >> place.pixel.x >> comma >> place.pixel.y;
  if (!parts || !(parts >> std::ws).eof() || colon != ':' || comma != ',' || place.frame < 0)
    throw UsageError(option + " " + text + ": give a frame, counted from 0, and a pixel, as in 45:320,240");
  return place;
}

void add_world(CLI::App& app, WorldMarks& world) {
  const auto take_floor = [&world](const std::vector<std::string>& texts) {
    world.level = true;
    if (texts == std::vector<std::string>{"auto"}) return;
    for (const std::string& text : texts) world.floor.push_back(parse_mark("--floor", text));
    if (texts.size() != 1 && texts.size() != 3) throw UsageError("--floor takes one pixel of the floor, or three");
  };
  app.add_option_function<std::vector<std::string>>(
         "--floor", take_floor, "Level the solution on the floor that is found, or at this pixel, or through three")
      ->type_name("auto|FRAME:X,Y")
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
         "--origin", [&world](const std::string& text) { world.origin = {parse_mark("--origin", text)}; },
         "Put the solution's origin on the surface at this pixel")
      ->type_name("FRAME:X,Y");
  const auto take_scale = [&world](const std::tuple<std::string, std::string, std::string>& texts) {
    const auto& [from, to, metres] = texts;
    world.scale = {parse_mark("--scale", from), parse_mark("--scale", to)};
    if (const std::string fault = between(1e-6, 1e6)(metres); !fault.empty()) throw UsageError("--scale: " + fault);
    world.metres = std::stof(metres);
  };
  app.add_option_function<std::tuple<std::string, std::string, std::string>>(
         "--scale", take_scale, "Give the solution metres, by two points and their distance")
      ->type_name("FRAME:X,Y FRAME:X,Y METRES");
}

void add_inputs(CLI::App& app, RunOptions& o) {
  app.add_option_function<std::vector<std::string>>(
         "SOURCE",
         [&o](const std::vector<std::string>& names) {
           if (names.size() == 1) o.source = names[0];
           if (names.size() > 1) o.photos = names;
         },
         "demo (the default), a camera (0 or /dev/video0), a video, an image, a folder of images, a URL, - for stdin, "
         "or a scene (.orrery). Or several photos, for a panorama")
      ->type_name("");
  app.add_option("--source", o.other_source, "With a scene: this source, in place of its own")->type_name("SOURCE");
  app.add_flag("--allow-network", o.allow_network, "With a scene: open its source even if that is a network address");
  app.add_flag("--loop", o.loop, "Play a file again and again");
  add_mode(app, o.mode);
  app.add_option("--reconnect", o.reconnect_s,
                 "How long to wait for a camera or a stream to return (30 if headless, else for ever)")
      ->type_name("SECONDS")
      ->check(between(0, 1e9));
  CLI::Option* camera =
      app.add_option("--camera", o.camera, "Calibration. Without this or --fov, the focal length is estimated")
          ->type_name("FILE[:CAMERA]");
  app.add_option("--fov", o.fov_degrees, "Horizontal field of view")
      ->type_name("DEG")
      ->check(between(kMinFieldOfView, kMaxFieldOfView))
      ->excludes(camera);
  app.add_option("--mask", o.mask, "A picture of the frames' shape. What is dark or transparent in it is not tracked")
      ->type_name("IMAGE");
  app.add_option("--map", o.map, "Start from a saved map, with its frame, its units and its anchors")
      ->type_name("FILE");
  app.add_option("--target", o.targets,
                 "A picture to track and its width in metres (0.2), chessboard:9x6:0.025, aruco:4x4_50:7:0.05 or "
                 "apriltag:36h11:all:0.1. Repeatable")
      ->type_name("IMAGE[:WIDTH]")
      ->allow_extra_args(false);
  app.add_option("--model", o.models,
                 "glTF, GLB, an image, a video, or none. Repeatable: for the targets and then the anchors, the last "
                 "serving the rest")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option_function<std::vector<std::string>>(
         "--anchor",
         [&o](const std::vector<std::string>& texts) {
           for (const std::string& text : texts) {
             const WorldMark mark = parse_mark("--anchor", text);
             o.anchors.push_back({mark.frame, mark.pixel});
           }
         },
         "A place for a model, on the surface that this frame shows at this pixel. Repeatable")
      ->type_name("FRAME:X,Y")
      ->allow_extra_args(false);
  app.add_option("--model-scale", o.model_scale, "Metres per model unit; turns off fitting and centring")
      ->type_name("S")
      ->check(between(1e-9, 1e9));
  app.add_option(
         "--animation", o.animations,
         "The model's animation to play: its name, its number from 0, all, or none (0). Repeatable, as --model is")
      ->type_name("NAME")
      ->allow_extra_args(false);
  static const std::vector<std::pair<std::string, Upright>> kUprights = named_values<Upright>(kUprightNames);
  app.add_option_function<std::vector<std::string>>(
         "--upright",
         [&o](const std::vector<std::string>& words) {
           for (const std::string& word : words)
             o.uprights.push_back(std::ranges::find(kUprights, word, &std::pair<std::string, Upright>::first)->second);
         },
         "Stands a model upright before a wall, or an image or a video on a floor. Repeatable, as --model is")
      ->check(CLI::IsMember(kUprights))
      ->allow_extra_args(false);
  app.add_flag("--no-shadow", o.no_shadow, "Models cast no shadow");
  app.add_flag("--no-occlusion", o.no_occlusion, "Real things do not hide the models");
  add_choice(app, "--track", o.track, named_values<TrackMode>(kTrackModeNames),
             "What to track (auto: a target if one is in view, else a map of the world, else the rotation; flat: a "
             "camera that moves over a plane, for a mosaic)");
  app.add_option("--threshold", o.max_error_px, "RANSAC's inlier threshold (4)")
      ->type_name("PX")
      ->check(between(kMinThresholdPx, kMaxThresholdPx));
  app.add_option("--max-frames", o.max_frames, "Stop after so many frames")->type_name("N")->check(between(1, 1e15));
  add_seed(app, [&o](std::uint64_t seed) { o.seed = seed; });
}

void add_outputs(CLI::App& app, RunOptions& o) {
  app.add_flag("--headless", o.headless, "No window");
  app.add_option("--frames", o.outputs.frames, "Write the AR view as 000000.png, ...")->type_name("DIR");
  app.add_option(
         "--record", o.outputs.record,
         "Write the AR view as a video: to a file, a pipe (- for stdout), a stream's URL or a v4l2loopback device")
      ->type_name("FILE|URL");
  app.add_flag("--one-pass", o.one_pass,
               "--frames, --record and --export-depth show a file as it was tracked, not as it was solved");
  app.add_option("--log", o.outputs.log, "Write one JSON line per frame")->type_name("FILE");
  app.add_option("--final-log", o.outputs.final_log, "Write the same lines as they are known at the end")
      ->type_name("FILE");
  app.add_option("--trajectory", o.outputs.trajectory, "Write the camera's path in TUM format")->type_name("FILE");
  app.add_option("--save-camera", o.outputs.camera, "Write the calibration of the final solution")->type_name("FILE");
  app.add_option("--save-map", o.outputs.map, "Write the map with its anchors, for --map")->type_name("FILE");
  app.add_option("--save-scene", o.outputs.scene, "Write the whole set-up, with its map or its solve, to open again")
      ->type_name("FILE.orrery");
  app.add_option("--export-blender", o.outputs.blender, "Write a script that builds the whole shot in Blender")
      ->type_name("FILE.py");
  app.add_option("--export-gltf", o.outputs.gltf, "Write the animated camera, the models and the map as .glb or .gltf")
      ->type_name("FILE");
  app.add_option("--export-depth", o.outputs.depth, "Write each frame's depth as a 16-bit PNG, with its scale")
      ->type_name("DIR");
  app.add_option("--export-colmap", o.outputs.colmap,
                 "Write a COLMAP model with undistorted images, for splats and NeRFs")
      ->type_name("DIR");
  app.add_option("--colmap-images", o.colmap.images, "How many frames that takes (150)")
      ->type_name("N")
      ->check(between(2, 1e9));
  app.add_flag("--colmap-raw", o.colmap.raw, "Its images keep their distortion, and its cameras have the lens");
  CLI::Option* panorama =
      app.add_option("--panorama", o.outputs.panorama, "Write the panorama as JPEG, PNG or TIFF")->type_name("FILE");
  app.add_option("--panorama-width", o.panorama_width,
                 "Pixels in a full turn, or across a mosaic (as detailed as the source)")
      ->type_name("N")
      ->check(between(kMinTurnWidth, kMaxTurnWidth));
  app.add_flag("--crop", o.crop, "Cut the panorama to its largest full rectangle");
  app.add_flag("--all-panoramas", o.all_panoramas, "If the photos hold several, write each: FILE, then FILE-2, ...")
      ->needs(panorama);
  add_choice(app, "--projection", o.settings.projection,
             {{"sphere", Projection::kSphere}, {"cylinder", Projection::kCylinder}, {"plane", Projection::kPlane}},
             "Of the panorama (sphere)");
  app.add_option("--screenshot", o.outputs.screenshot,
                 "Write the window, panels included, as it is at the end. Works headless too")
      ->type_name("FILE");
  add_overwrite(app, o.overwrite);
}

Endpoint parse_endpoint(const std::string& option, const std::string& text) {
  const std::size_t colon = text.rfind(':');
  Endpoint endpoint{text, text.substr(0, colon)};
  const bool bracketed = endpoint.host.starts_with('[') && endpoint.host.ends_with(']');
  if (bracketed) endpoint.host = endpoint.host.substr(1, endpoint.host.size() - 2);
  if (colon == std::string::npos || endpoint.host.empty() ||
      endpoint.host.find_first_of(bracketed ? "[]/" : "[]/:") != std::string::npos)
    throw UsageError(option + " " + text + ": give a host and a port, as in 127.0.0.1:9000 or [::1]:9000");
  const char* last = text.data() + text.size();
  if (std::from_chars(text.data() + colon + 1, last, endpoint.port).ptr != last || endpoint.port == 0)
    throw UsageError(option + " " + text + ": the port must be a number from 1 to 65535");
  return endpoint;
}

void add_receivers(CLI::App& app, PoseReceivers& receivers) {
  const auto add = [&app](const std::string& option, std::optional<Endpoint>& receiver, const std::string& help) {
    const auto take = [option, &receiver](const std::string& text) { receiver = parse_endpoint(option, text); };
    return app.add_option_function<std::string>(option, take, help)->type_name("HOST:PORT");
  };
  add("--osc", receivers.osc, "Send each frame's pose by UDP, as OSC");
  CLI::Option* freed = add("--freed", receivers.freed, "Send each frame's pose by UDP, as FreeD");
  app.add_flag("--freed-flat", receivers.freed_flat, "For FreeD, the target lies on the floor, and is not upright")
      ->needs(freed);
}

void add_window(CLI::App& app, RunOptions& o) {
  app.add_flag("--fullscreen", o.fullscreen, "Start with the AR view alone on the whole screen; F11 or Esc leaves it");
  add_choice(app, "--view", o.view,
             {{"ar", View::kAr},
              {"panorama", View::kPanorama},
              {"outside", View::kOutside},
              {"side", View::kSideBySide},
              {"depth", View::kDepth}},
             "What the window starts with (as it was left)");
  app.add_option("--ui-scale", o.ui_scale, "Of the window's text and controls (the desktop's)")
      ->type_name("S")
      ->check(between(0.5, 4));
  add_choice(app, "--swapchain", o.srgb_swapchain, {{"unorm", false}, {"srgb", true}},
             "The window's format, if it is offered (unorm)");
  app.add_flag("--show-matches", o.settings.show_matches, "Start with the matches shown in the window");
  app.add_flag("--show-trail", o.show_trail, "Start with the camera's trail and the map shown in the window");
}

void add_devices(CLI::App& app, RunOptions& o) {
  add_backend(app, o.backend);
  add_vulkan_device(app, o.vulkan_device);
  add_choice(app, "--decoder", o.decoder,
             {{"auto", BackendKind::kAuto}, {"cuda", BackendKind::kCuda}, {"cpu", BackendKind::kCpu}},
             "Where a video file is decoded (auto: on the CPU, which can tell if it is damaged)");
  app.add_flag("--no-sharing", o.no_sharing, "Copy frames from CUDA to Vulkan through the host");
  app.add_flag("--verbose", o.verbose, "Say what the tracker decides, and why");
  app.add_flag("--validate", o.validate, "Run Vulkan's validation layer, and fail on any message");
  app.add_flag("--benchmark", o.benchmark, "Draw the whole window for every frame, offscreen, and print the times")
      ->needs("--headless");
  app.add_flag("--paced", o.paced, "Play a file no faster than it was filmed, as the window does")->needs("--headless");
}

void require_map_for(const std::string& option, const std::string& path, TrackMode track) {
  if (!path.empty() && !builds_map(track))
    throw UsageError(option + " needs the map, which --track rotation and --track target do not build");
}

void check_together(const RunOptions& o) {
  const auto marker_sets = std::ranges::count_if(o.targets, names_markers);
  check_target_counts(std::ssize(o.targets) - marker_sets, marker_sets);
  if (o.anchors.size() > kMaxAnchors) throw UsageError("--anchor: there can be at most " + std::to_string(kMaxAnchors));
  if (o.track == TrackMode::kTarget && !o.anchors.empty())
    throw UsageError("--anchor needs the scene, which --track target does not follow");
  const std::size_t places = o.map.empty() ? std::max<std::size_t>(o.targets.size() + o.anchors.size(), 1) : SIZE_MAX;
  if (o.models.size() > places) throw UsageError("--model: there are more models than targets and anchors");
  for (const auto& [option, count] :
       {std::pair{"--animation", o.animations.size()}, {"--upright", o.uprights.size()}}) {
    if (count > places)
      throw UsageError(std::string(option) + ": it is given more often than there are targets and anchors");
  }
  if (o.track == TrackMode::kRotation && !o.targets.empty()) warn("--track rotation does not look for the target");
  check_tracked_for(o.outputs, o.track);
  require_map_for("--map", o.map, o.track);
  if (!o.outputs.scene.empty() && !names_scene(o.outputs.scene))
    throw UsageError(o.outputs.scene + ": the name of a scene must end in .orrery");
  if (const std::string type = lower_case_extension(o.outputs.gltf);
      !o.outputs.gltf.empty() && type != ".glb" && type != ".gltf")
    throw UsageError(o.outputs.gltf + ": the name of a scene to export must end in .glb or .gltf");
  if (!o.outputs.blender.empty() && lower_case_extension(o.outputs.blender) != ".py")
    throw UsageError(o.outputs.blender + ": the name of a script for Blender must end in .py");
  if (o.benchmark && o.outputs.record == kStandardOutput)
    throw UsageError("--record - and --benchmark would both write to stdout");
  if (o.panorama_width % 2 != 0 && o.track != TrackMode::kFlat)
    throw UsageError("--panorama-width must be even, since a sphere is half as high");
  if (!o.outputs.panorama.empty()) max_side_of_panorama(o.outputs.panorama);
  if (!o.outputs.screenshot.empty()) image_type_of(o.outputs.screenshot);
  for (const std::string& photo : o.photos) {
    if (!names_image(photo))
      throw UsageError(photo + ": there can be one source, or else several photos, and this is no photo");
  }
}

void check_beside_scene(const CLI::App& app, const RunOptions& o) {
  if (!names_scene(o.source)) {
    if (!o.other_source.empty()) throw UsageError("--source replaces a scene's source, and no scene is named");
    return;
  }
  for (const char* held : {"--mask", "--map", "--target", "--model", "--anchor", "--model-scale", "--animation",
                           "--upright", "--track", "--floor", "--origin", "--scale"}) {
    if (app.count(held) > 0) throw UsageError(std::string(held) + " cannot be given with a scene, which holds that");
  }
}

}  // namespace

bool names_scene(const std::string& path) {
  std::error_code ignored;
  return lower_case_extension(path) == kSceneExtension && !file_named(path).empty() &&
         !std::filesystem::is_directory(path, ignored);
}

void check_tracked_for(const OutputPaths& outputs, TrackMode track) {
  if (track == TrackMode::kTarget && !outputs.panorama.empty())
    throw UsageError("--panorama needs the rotation, which --track target turns off");
  require_map_for("--export-colmap", outputs.colmap, track);
  require_map_for("--save-map", outputs.map, track);
}

Command parse_run(const std::vector<std::string>& arguments) {
  RunOptions options;
  CLI::App app("Tracks a camera, draws 3D content over its picture, and builds a live panorama.", "orrery [run]");
  app.footer(
      "Other commands, each with its own --help:\n"
      "  orrery calibrate  Measures a camera and its lens from views of a chessboard\n"
      "  orrery target     Says how well a picture will track, and makes targets to print\n"
      "  orrery pnp        Finds a camera's pose from a table of matches\n"
      "  orrery bench      Times the kernels and the whole frame\n"
      "  orrery doctor     Lists devices and cameras, tries them, and says what to fix");
  add_inputs(app, options);
  add_world(app, options.world);
  add_outputs(app, options);
  add_receivers(app, options.receivers);
  add_window(app, options);
  add_devices(app, options);
  if (!parse_arguments(app, arguments)) return {};
  for (std::string* text : {&options.outputs.record, &options.outputs.log, &options.outputs.final_log,
                            &options.outputs.trajectory, &options.outputs.camera}) {
    if (*text == "-") *text = kStandardOutput;
  }
  if (is_real_time(outlet_kind(options.outputs.record))) options.paced = true;
  check_beside_scene(app, options);
  check_together(options);
  return options;
}

}  // namespace orrery::app
