#include "cli/doctor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "devices.hpp"
#include "exec/cuda_probe.hpp"
#include "math/image.hpp"
#include "media/v4l2_device.hpp"
#include "media/webcam.hpp"
#include "session/engine.hpp"

namespace orrery::app {
namespace {

class Examination {
 public:
  void section(const char* title, const std::function<void()>& examine) {
    print(fmt::format("{}\n", title));
    try {
      examine();
    } catch (const std::exception& error) {
      fault(describe_failure(error));
    }
  }

  static void fact(const std::string& text) { print("  " + one_line(text) + "\n"); }
  static void note(const std::string& text) { fact("Note: " + text); }

  void fault(const std::string& text) {
    fact("To fix: " + text);
    ++faults_;
  }

  int faults() const { return faults_; }

 private:
  int faults_ = 0;
};

void examine_cuda(Examination& report) {
  for (const std::string& card : describe_cuda_cards()) Examination::fact(card);
  const CudaProbe probe = probe_cuda();
  if (probe.usable) return Examination::fact("Tracking runs on " + probe.text);
  std::error_code ignored;
  if (!std::filesystem::exists("/proc/driver/nvidia/version", ignored))
    return Examination::note("tracking runs on the CPU, since " + probe.text);
  report.fault("this machine has NVIDIA's driver, but tracking runs on the CPU: " + probe.text +
               ". It needs a build with nvcc 12.4 or newer, a driver as new as that, and a card of sm_75 or newer");
}

/// Frames of different patterns go in as a camera's do, and must come out of the renderer as they were.
void try_round_trip(const DoctorOptions& doctor) {
  constexpr int kWidth = 320;
  constexpr int kHeight = 240;
  constexpr int kFrames = 4;  // Each slot is used twice.
  const RunOptions options{.backend = doctor.backend, .vulkan_device = doctor.vulkan_device};
  const Camera camera = Camera::from_field_of_view(kWidth, kHeight, 1);
  const Plan plan{
      {{.format = {kWidth, kHeight}, .camera = CameraPrior{to_calibration(camera)}, .mode = TrackingMode::kTargets},
       camera}};
  Engine engine(options, plan, render::RendererConfig{.contents = std::vector<render::Content>(1)});
  engine.attach_display(plan.display, {});
  Examination::fact(engine.description());
  const std::shared_ptr<void> memory = engine.tracker().allocate_frame();
  const std::span sent(static_cast<Rgba*>(memory.get()), std::size_t{kWidth} * kHeight);
  long wrong = 0;
  for (int frame = 0; frame < kFrames; ++frame) {
    for (int i = 0; i < std::ssize(sent); ++i) sent[i] = pack_rgba((i + 60 * frame) % 251, i / kWidth, 7 * i % 256);
    const Frame input{static_cast<const std::uint8_t*>(memory.get()), frame / 30.0};
    engine.start(&input, {});
    engine.finish(render::Drawing{.read_view = true});
    const Rgba* drawn = engine.renderer().view_pixels().rgba;
    for (std::size_t i = 0; i < sent.size(); ++i) {
      const auto differs = [&](int k) { return std::abs(channel(drawn[i], k) - channel(sent[i], k)) > 1; };
      wrong += differs(0) || differs(1) || differs(2) ? 1 : 0;
    }
  }
  if (wrong > 0)
    throw std::runtime_error(
        fmt::format("{} pixels came back wrong; try --no-sharing, or another --vulkan-device", wrong));
  Examination::fact(fmt::format("{} frames came back with no wrong pixel", kFrames));
  if (engine.backend() == "cuda" && !engine.renderer().shares_memory())
    Examination::note("NVIDIA's Vulkan driver (nvidia-vulkan-icd on Debian) would spare those copies");
}

void examine_cameras(Examination& report) {
  const std::vector<Webcam> webcams = list_webcams();
  if (webcams.empty()) Examination::note("no camera was found");
  for (const Webcam& webcam : webcams) {
    const V4l2Device device(webcam.device);
    if (device.error() != 0) {
      report.fault(webcam.device + ": " + explain_webcam_error(device.error()));
      continue;
    }
    const std::vector<WebcamMode> modes = device.modes();
    const std::optional<WebcamMode> usual = choose_mode(modes, {});
    Examination::fact(fmt::format("{}: {}; {}", webcam.device, webcam.name,
                                  usual ? "without --size and --fps, " + describe_mode(*usual) : "it lists no modes"));
    for (const std::string& text : describe_modes(modes)) Examination::fact("  " + text);
  }
}

void examine_display() {
  for (const char* variable : {"WAYLAND_DISPLAY", "DISPLAY"}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != 0)
      return Examination::fact(fmt::format("{} is {}", variable, value));
  }
  Examination::note("there is none, so use --headless");
}

}  // namespace

bool run(const DoctorOptions& options) {
  Examination report;
  report.section("Vulkan", [] { std::ranges::for_each(render::describe_devices(), Examination::fact); });
  const bool has_vulkan = report.faults() == 0;
  if (options.backend != BackendKind::kCpu) report.section("CUDA", [&] { examine_cuda(report); });
  if (has_vulkan) report.section("Round trip", [&] { try_round_trip(options); });
  report.section("Cameras", [&] { examine_cameras(report); });
  report.section("Display", examine_display);
  if (report.faults() == 0) print("Nothing needs fixing.\n");
  if (report.faults() > 0) say(fmt::format("doctor: {} to fix", report.faults()));
  return report.faults() == 0;
}

}  // namespace orrery::app
