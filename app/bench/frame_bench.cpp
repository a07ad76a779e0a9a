// The whole frame, as `--benchmark` times it, on the demo's poster filmed at 1080p.
#include <fmt/core.h>

#include <algorithm>

#include "bench/benchmarks.hpp"
#include "demo/demo.hpp"
#include "run.hpp"

namespace orrery::app {
namespace {

using namespace std::chrono_literals;

/// As a video decoder leaves it: NV12, here in BT.601's full range.
std::vector<std::uint8_t> to_nv12(const ColourImage& image) {
  std::vector<std::uint8_t> bytes(image.size());
  std::transform(image.pixels, image.pixels + image.size(), bytes.begin(), luma);
  for (int y = 0; y < image.height; y += 2) {
    for (int x = 0; x < image.width; x += 2) {
      const Rgba colour = image(x, y);
      bytes.push_back(static_cast<std::uint8_t>(128 + (channel(colour, 2) - luma(colour)) * 144 / 256));
      bytes.push_back(static_cast<std::uint8_t>(128 + (channel(colour, 0) - luma(colour)) * 182 / 256));
    }
  }
  return bytes;
}

/// Filmed beforehand, so that filming takes no time from the frame, and played back and forth.
class ReplayedDemo final : public Source {
 public:
  explicit ReplayedDemo(const Camera& camera) {
    constexpr int kFilmed = 20;
    info_.format = {camera.width, camera.height, PixelLayout::kNv12, 0.299F, 0.114F, true};
    Film film(demo_room());
    std::vector<Rgba> pixels(ColourImage{nullptr, camera.width, camera.height}.size());
    const ColourImage image{pixels.data(), camera.width, camera.height};
    for (int i = 0; i < kFilmed; ++i) {
      film.photograph(camera, demo_world_from_camera(2 + i / info_.frame_rate), image);
      frames_.push_back(to_nv12(image));
    }
  }

  std::optional<double> read(std::uint8_t* pixels) override {
    const long last = std::ssize(frames_) - 1;
    std::ranges::copy(frames_[last - std::abs(next_ % (2 * last) - last)], pixels);
    return static_cast<double>(next_++) / info_.frame_rate;
  }

 private:
  std::vector<std::vector<std::uint8_t>> frames_;
  long next_ = 0;
};

}  // namespace

void bench_frame(BackendOption backend, const Report& report) {
  RunOptions options;
  options.backend = backend;
  options.headless = options.benchmark = true;
  options.max_frames = BackendChoice(backend).cuda.usable ? 300 : 15;
  Inputs inputs = open_inputs(options);
  inputs.vision.camera = demo_camera(1920, 1080);
  inputs.source = std::make_unique<ReplayedDemo>(inputs.vision.camera);
  inputs.vision.format = inputs.source->info().format;
  Panels panels;
  FrameLoop loop(options, std::move(inputs), {});
  Timings timings;
  int on_target = 0;
  while (!loop.must_stop()) {
    const std::optional<Frame> frame = loop.next_frame(100ms);
    if (!frame) continue;
    timings.add(time_frame(loop, panels, *frame));
    on_target += loop.result().tracker.state == TrackingState::kTarget ? 1 : 0;
  }
  std::vector<StageTime> medians = timings.medians();
  for (const StageTime& stage : medians) {
    const bool whole = &stage == &medians.back();
    report({std::string("1080p frame, ") + stage.name, static_cast<double>(stage.ms), "", 0,
            whole ? fmt::format("{} of {} frames on the target", on_target, loop.frames()) : ""});
  }
}

}  // namespace orrery::app
