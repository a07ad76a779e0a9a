#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <sstream>

#include <algorithm>
#include <charconv>

#include "cli/report.hpp"
#include "files/files.hpp"
#include "formats/calibration.hpp"
#include "media/image_file.hpp"
#include "media/video_outlet.hpp"
#include "target/sheet.hpp"

namespace orrery::app {
namespace {

/// An option that takes one of a few words.
template <class T>
CLI::Option* add_choice(CLI::App& app, const std::string& name, T& value,
                        const std::vector<std::pair<std::string, T>>& choices, const std::string& help) {
  std::string words;
  for (const auto& [word, choice] : choices) words.append(words.empty() ? "" : "|").append(word);
  const auto choose = [=, &value](const std::string& given) {
    const auto found = std::ranges::find(choices, given, &std::pair<std::string, T>::first);
    if (found == choices.end()) throw CLI::ValidationError(name, "'" + given + "' is not one of " + words);
    value = found->second;
  };
  return app.add_option_function<std::string>(name, choose, help)->type_name(words);
}

/// Unlike CLI::Range, it refuses what is not a number.
CLI::Validator between(double low, double high) {
  const auto check = [=](const std::string& text) {
    double value = 0;
    if (CLI::detail::lexical_cast(text, value) && value >= low && value <= high) return std::string();
    std::ostringstream message;
    message << "'" << text << "' is not a number from " << low << " to " << high;
    return message.str();
  };
  return {check, ""};
}

void add_backend(CLI::App& app, BackendKind& backend) {
  add_choice(app, "--backend", backend,
             {{"auto", BackendKind::kAuto}, {"cuda", BackendKind::kCuda}, {"cpu", BackendKind::kCpu}},
             "Where the vision runs (auto)");
}

void add_seed(CLI::App& app, std::uint64_t& seed) {
  app.add_option("--seed", seed, "The same input, seed and back end give the same output (0)")->type_name("N");
}

void add_mode(CLI::App& app, ModeWish& mode) {
  const auto take_size = [&mode](const std::string& text) {
    std::istringstream words(text);
    auto& [width, height] = mode.size.emplace();
    char sign = 0;
    if (!(words >> width >> sign >> height) || !words.eof() || (sign != 'x' && sign != 'X') ||
        std::min(width, height) < kMinImageSide || std::max(width, height) > kMaxImageSide)
      throw CLI::ValidationError("--size", "'" + text + "' is not a size such as 1280x720");
  };
  app.add_option_function<std::string>("--size", take_size, "Of a camera's frames; orrery doctor lists its modes")
      ->type_name("WxH");
  app.add_option("--fps", mode.rate, "Frames a second, of a camera or a folder (30)")
      ->type_name("N")
      ->check(between(0.01, 1000));
}

void add_overwrite(CLI::App& app, bool& overwrite) {
  app.add_flag("--overwrite", overwrite, "Allow replacing files that Orrery did not write");
}

void add_vulkan_device(CLI::App& app, std::string& name) {
  app.add_option("--vulkan-device", name, "Draw on the device whose name contains this")->type_name("NAME");
}

AnchorChoice parse_frame_pixel(const std::string& option, const std::string& text) {
  std::istringstream parts(text);
  AnchorChoice place{};
  char colon = 0;
  char comma = 0;
  parts >> place.frame >> colon >> place.pixel.x >> comma >> place.pixel.y;
  if (!parts || !(parts >> std::ws).eof() || colon != ':' || comma != ',' || place.frame < 0)
    throw UsageError(option + " " + text + ": give a frame, counted from 0, and a pixel, as in 45:320,240");
  return place;
}

WorldMark parse_mark(const std::string& option, const std::string& text) {
  const auto [frame, pixel] = parse_frame_pixel(option, text);
  return {frame, pixel};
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
  app.add_option("SOURCE", o.source,
                 "demo (the default), a camera (0 or /dev/video0), a video, an image, a folder of images, a URL, or - "
                 "for stdin")
      ->type_name("");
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
  app.add_option("--mask", o.mask, "A picture of the frames' shape. What is black in it is not tracked")
      ->type_name("IMAGE");
  app.add_option("--map", o.map, "Start from a saved map, with its frame, its units and its anchors")
      ->type_name("FILE");
  app.add_option("--target", o.targets,
                 "A picture to track and its width in metres (0.2), chessboard:9x6:0.025, aruco:4x4_50:7:0.05 or "
                 "apriltag:36h11:all:0.1. Repeatable")
      ->type_name("IMAGE[:WIDTH]")
      ->allow_extra_args(false);
  app.add_option("--model", o.models,
                 "glTF, GLB, an image, a video, or none. Repeatable: one per target, the last serving the rest")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option_function<std::vector<std::string>>(
         "--anchor",
         [&o](const std::vector<std::string>& texts) {
           for (const std::string& text : texts) o.anchors.push_back(parse_frame_pixel("--anchor", text));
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
  static const std::map<std::string, Upright> kUprights{
      {"wall", Upright::kWall}, {"floor", Upright::kFloor}, {"none", Upright::kNone}};
  app.add_option_function<std::vector<std::string>>(
         "--upright",
         [&o](const std::vector<std::string>& words) {
           for (const std::string& word : words) o.uprights.push_back(kUprights.at(word));
         },
         "Stands a model upright before a wall, or an image or a video on a floor. Repeatable, as --model is")
      ->check(CLI::IsMember(kUprights))
      ->allow_extra_args(false);
  app.add_flag("--no-shadow", o.no_shadow, "Models cast no shadow");
  app.add_flag_callback(
      "--no-occlusion", [&o] { o.settings.occlusion = false; }, "Real things do not hide the models");
  add_choice(app, "--track", o.track,
             {{"auto", TrackMode::kAuto},
              {"target", TrackMode::kTarget},
              {"rotation", TrackMode::kRotation},
              {"world", TrackMode::kWorld}},
             "What to track (auto: a target if one is in view, else a map of the world, else the rotation)");
  app.add_option("--threshold", o.max_error_px, "RANSAC's inlier threshold (4)")
      ->type_name("PX")
      ->check(between(0.5, 50));
  app.add_option("--max-frames", o.max_frames, "Stop after so many frames")->type_name("N")->check(between(1, 1e15));
  add_seed(app, o.seed);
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
  app.add_option("--panorama", o.outputs.panorama, "Write the panorama as JPEG or PNG")->type_name("FILE");
  app.add_option("--panorama-width", o.panorama_width, "Pixels in a full turn (4096)")
      ->type_name("N")
      ->check(between(64, 16384));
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

void check_together(const RunOptions& o) {
  const auto marker_sets = std::ranges::count_if(o.targets, names_markers);
  if (std::ssize(o.targets) - marker_sets > kMaxTargets)
    throw UsageError("--target: at most " + std::to_string(kMaxTargets) + " pictures can be tracked");
  if (marker_sets > kMaxMarkerSets)
    throw UsageError("--target: markers can be named " + std::to_string(kMaxMarkerSets) +
                     " times; give a range, or all");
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
  if (o.track == TrackMode::kTarget && !o.outputs.panorama.empty())
    throw UsageError("--panorama needs the rotation, which --track target turns off");
  for (const auto& [option, path] :
       {std::pair{"--export-colmap", o.outputs.colmap}, {"--save-map", o.outputs.map}, {"--map", o.map}}) {
    if ((o.track == TrackMode::kTarget || o.track == TrackMode::kRotation) && !path.empty())
      throw UsageError(std::string(option) + " needs the map, which only --track auto and --track world build");
  }
  if (const std::string type = lower_case_extension(o.outputs.gltf);
      !o.outputs.gltf.empty() && type != ".glb" && type != ".gltf")
    throw UsageError(o.outputs.gltf + ": the name of a scene to export must end in .glb or .gltf");
  if (!o.outputs.blender.empty() && lower_case_extension(o.outputs.blender) != ".py")
    throw UsageError(o.outputs.blender + ": the name of a script for Blender must end in .py");
  if (o.benchmark && o.outputs.record == "/dev/stdout")
    throw UsageError("--record - and --benchmark would both write to stdout");
  if (o.panorama_width % 2 != 0) throw UsageError("--panorama-width must be even, since a sphere is half as high");
  for (const std::string& image : {o.outputs.panorama, o.outputs.screenshot}) {
    if (!image.empty()) image_type_of(image);
  }
}

/// False if it printed the help or the version instead.
bool parse(CLI::App& app, std::vector<std::string> arguments) {
  app.set_version_flag("--version", "orrery " ORRERY_VERSION);
  app.get_formatter()->column_width(38);
  if (std::ranges::count(arguments, "") > 0) throw UsageError("an argument is empty");
  std::ranges::reverse(arguments);  // As CLI11 takes them.
  try {
    app.parse(arguments);
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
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
  if (!parse(app, arguments)) return {};
  for (std::string* text : {&options.outputs.record, &options.outputs.log, &options.outputs.final_log,
                            &options.outputs.trajectory, &options.outputs.camera}) {
    if (*text == "-") *text = "/dev/stdout";
  }
  if (is_real_time(outlet_kind(options.outputs.record))) options.one_pass = options.paced = true;
  check_together(options);
  return options;
}

Command parse_pnp(const std::vector<std::string>& arguments) {
  PnpOptions o;
  CLI::App app("Finds a camera's pose from each table of matches, and prints it as a line of JSON.", "orrery pnp");
  app.add_option("FILE", o.files, "Points and their pixels, in the columns x,y,z,u,v")->type_name("")->required();
  app.add_option("--camera", o.camera, "Calibration")->type_name("FILE[:CAMERA]")->required();
  app.add_option("--threshold", o.ransac.max_error_px, "The inlier threshold (4)")
      ->type_name("PX")
      ->check(between(0.01, 1000));
  app.add_option("--confidence", o.ransac.confidence, "Stop at this chance of a sample without outliers (0.9999)")
      ->type_name("P")
      ->check(between(0.5, 1));
  app.add_option("--max-samples", o.ransac.max_samples, "Stop after so many samples (1048576)")
      ->type_name("N")
      ->check(between(1, 2e9));
  app.add_flag("--mask", o.mask, "Also print which rows are inliers");
  add_backend(app, o.backend);
  add_seed(app, o.ransac.seed);
  return parse(app, arguments) ? Command(o) : Command();
}

Command parse_bench(const std::vector<std::string>& arguments) {
  BenchOptions o;
  std::vector<std::string> peers;
  CLI::App app("Times the kernels and the whole frame, beside this machine's limits.", "orrery bench");
  app.add_flag("--json", o.json, "Print one line of JSON for each figure");
  add_choice(app, "--only", o.only,
             {{"pnp", BenchPart::kPnp},
              {"warp", BenchPart::kWarp},
              {"svd", BenchPart::kSvd},
              {"points", BenchPart::kPoints},
              {"bundle", BenchPart::kBundle},
              {"frame", BenchPart::kFrame}},
             "Time only this part");
  app.add_option("--peer", peers, "Also time a shell command that takes the arguments of orrery pnp. Repeatable")
      ->type_name("NAME=COMMAND")
      ->allow_extra_args(false);
  add_backend(app, o.backend);
  if (!parse(app, arguments)) return {};
  for (const std::string& peer : peers) {
    const std::size_t sign = peer.find('=');
    if (sign == 0 || sign >= peer.size() - 1) throw UsageError("--peer: '" + peer + "' is not NAME=COMMAND");
    o.peers.push_back({peer.substr(0, sign), peer.substr(sign + 1)});
  }
  return o;
}

Command parse_calibrate(const std::vector<std::string>& arguments) {
  CalibrateOptions o;
  CLI::App app("Measures a camera and its lens from views of a chessboard or a ChArUco board.", "orrery calibrate");
  app.footer("For a board to print: orrery target chessboard:9x6:0.025 --print board.pdf");
  app.add_option("SOURCE", o.source, "A camera (0 or /dev/video0), a video, a folder of images, a URL, or - for stdin")
      ->type_name("")
      ->required();
  app.add_option("--board", o.board, "Inner corners across and down, and a square's side in metres")
      ->type_name("9x6:0.025")
      ->required();
  app.add_option("-o,--output", o.output, "The calibration to write, as OpenCV's YAML")->type_name("FILE")->required();
  add_choice(
      app, "--lens", o.lens,
      {{"pinhole", LensOption::kPinhole}, {"rational", LensOption::kRational}, {"fisheye", LensOption::kFisheye}},
      "The model: 5 coefficients (the default), 8 for wide lenses, or a fisheye's 4");
  add_mode(app, o.mode);
  add_overwrite(app, o.overwrite);
  if (!parse(app, arguments)) return {};
  if (o.output == "-") throw UsageError("--output needs a file, since the report goes to stdout");
  return o;
}

Command parse_target(const std::vector<std::string>& arguments) {
  TargetOptions o;
  CLI::App app("Says how well a picture will track, and why. It can also make a target to print.", "orrery target");
  app.add_option("TARGET", o.target,
                 "IMAGE[:WIDTH], builtin[:WIDTH], chessboard:9x6:0.025, aruco:4x4_50:7:0.05 or apriltag:36h11:0:0.1, "
                 "in metres")
      ->type_name("")
      ->required();
  CLI::Option* print = app.add_option("--print", o.print, "Write it at its true size")->type_name("FILE.pdf");
  std::vector<std::pair<std::string, std::size_t>> papers;
  papers.reserve(kPapers.size());
  for (const Paper& paper : kPapers) papers.emplace_back(paper.name, papers.size());
  add_choice(app, "--paper", o.paper, papers, "To print on (a4)")->needs(print);
  add_overwrite(app, o.overwrite);
  if (!parse(app, arguments)) return {};
  if (!o.print.empty() && lower_case_extension(o.print) != ".pdf")
    throw UsageError(o.print + ": the name of a sheet to print must end in .pdf");
  return o;
}

Command parse_doctor(const std::vector<std::string>& arguments) {
  DoctorOptions o;
  CLI::App app("Lists the Vulkan and CUDA devices and the cameras, sends frames through them, and says what to fix.",
               "orrery doctor");
  add_backend(app, o.backend);
  add_vulkan_device(app, o.vulkan_device);
  return parse(app, arguments) ? Command(o) : Command();
}

}  // namespace

Command parse_command_line(std::vector<std::string> arguments) {
  const auto take = [&](const char* command) {
    const bool given = !arguments.empty() && arguments.front() == command;
    if (given) arguments.erase(arguments.begin());
    return given;
  };
  if (take("pnp")) return parse_pnp(arguments);
  if (take("bench")) return parse_bench(arguments);
  if (take("calibrate")) return parse_calibrate(arguments);
  if (take("target")) return parse_target(arguments);
  if (take("doctor")) return parse_doctor(arguments);
  take("run");
  return parse_run(arguments);
}

}  // namespace orrery::app
