#include "cli/command_line.hpp"

#include "cli/option_kinds.hpp"
#include "cli/run_options.hpp"
#include "files/files.hpp"
#include "target/sheet.hpp"

namespace orrery::app {
namespace {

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
  add_seed(app, [&o](std::uint64_t seed) { o.ransac.seed = seed; });
  return parse_arguments(app, arguments) ? Command(o) : Command();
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
  app.add_option("CLIP", o.clip, "Time only this video: its whole solve, and its frames with models on anchors")
      ->type_name("")
      ->excludes("--only", "--peer");
  add_backend(app, o.backend);
  if (!parse_arguments(app, arguments)) return {};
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
  if (!parse_arguments(app, arguments)) return {};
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
  if (!parse_arguments(app, arguments)) return {};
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
  return parse_arguments(app, arguments) ? Command(o) : Command();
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
