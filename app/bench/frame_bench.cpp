// The whole frame, as `--benchmark` times it, in the demo's room filmed at 1080p.
#include <fmt/format.h>

#include <algorithm>

#include "bench/benchmarks.hpp"
#include "demo/demo.hpp"
#include "demo/mosaic.hpp"
#include "run.hpp"
#include "target/target_file.hpp"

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
  ReplayedDemo(const Camera& camera, std::vector<Board> room) {
    constexpr int kFilmed = 20;
    info_.format = {camera.width, camera.height, PixelLayout::kNv12, 0.299F, 0.114F, true};
    Film film(std::move(room));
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

/// Adds targets up to the most there can be. If `in_view`, they lie around the poster.
void add_cards(Setup& setup, std::vector<Board>& room, bool in_view) {
  constexpr float kWidthM = 0.1F;
  constexpr float kPitchM = 0.105F;
  setup.targets.push_back({built_in_target(kDemoPosterWidthM)});
  for (int i = 0; i < kMaxTargets - 1; ++i) {
    const Picture card = mosaic(i);
    const TargetPicture target{"a card", card.width, card.height, card.rgba, kWidthM};
    setup.targets.push_back({target});
    // They stand in rows behind the poster.
    const Vec2 place = kPitchM * to_vec2(i % 8 - 4, i / 8 + 1);
    if (in_view) room.push_back({card, {place.x, -0.16F, -0.8F * place.y}, {kWidthM, 0, 0}, {0, 0, target.height_m()}});
  }
}

enum class Targets { kOne, kAllInView, kOneInView };

struct FrameTimes {
  std::vector<StageTime> medians;  ///< The whole frame comes last.
  std::string note;
};

FrameTimes time_frames(BackendOption backend, Targets targets) {
  RunOptions options;
  options.backend = backend;
  options.headless = options.benchmark = true;
  options.panorama_width = 8192;
  options.max_frames = BackendChoice(backend).cuda.usable ? 300 : 15;
  Setup setup = read_setup(options);
  std::vector<Board> room = demo_room();
  if (targets != Targets::kOne) add_cards(setup, room, targets == Targets::kAllInView);
  FrameLoop loop(options, std::move(setup), std::make_unique<ReplayedDemo>(demo_camera(1920, 1080), std::move(room)));
  Settings settings;
  Notices notices;
  Desk desk(loop, settings, notices);
  Panels panels(desk);
  Timings timings;
  const int in_view = targets == Targets::kAllInView ? kMaxTargets : 1;
  int on_target = 0;
  while (!loop.must_stop()) {
    const std::optional<Frame> frame = loop.queue().next(100ms);
    if (!frame) continue;
    timings.add(time_frame(loop, panels, *frame));
    on_target += std::ranges::count(loop.result().tracker.targets, true, &TargetSighting::seen) == in_view ? 1 : 0;
  }
  return {timings.medians(),
          fmt::format("{} of {} frames on the target{}", on_target, loop.tally().frames, in_view > 1 ? "s" : "")};
}

}  // namespace

void bench_frame(BackendOption backend, const Report& report) {
  for (const auto& [name, targets] : {std::pair{"16 targets in view, ", Targets::kAllInView},
                                      {"1 of 16 in view, ", Targets::kOneInView},
                                      {"1080p frame, ", Targets::kOne}}) {
    const FrameTimes times = time_frames(backend, targets);
    for (const StageTime& stage : times.medians) {
      const bool whole = &stage == &times.medians.back();
      report({std::string(name) + stage.name, static_cast<double>(stage.ms), "", 0, whole ? times.note : ""});
    }
  }
}

}  // namespace orrery::app
