// The whole frame in the demo's room.
#include <algorithm>

#include "bench/frame_timing.hpp"
#include "bench/replayed_demo.hpp"
#include "demo/mosaic.hpp"
#include "target/target_file.hpp"

namespace orrery::app {
namespace {

/// Adds targets up to the most there can be. If `in_view`, they lie around the poster.
void add_cards(Setup& setup, std::vector<Board>& room, bool in_view) {
  constexpr float kWidthM = 0.1F;
  constexpr float kPitchM = 0.105F;
  for (int i = 0; i < kMaxTargets - 1; ++i) {
    const Picture card = mosaic(i);
    const Target target{"a card", card.width, card.height, card.rgba, kWidthM};
    setup.targets.push_back(target);
    // They stand in rows behind the poster.
    const Vec2 place = kPitchM * to_vec2(i % 8 - 4, i / 8 + 1);
    if (in_view) room.push_back({card, {place.x, -0.16F, -0.8F * place.y}, {kWidthM, 0, 0}, {0, 0, target.height_m()}});
  }
}

constexpr int kBenchMarkers = 16;

/// All of a dictionary are looked for, and these lie where the cards would.
void add_markers(Setup& setup, std::vector<Board>& room) {
  constexpr float kSideM = 0.056F;
  constexpr Mat3 kLying{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}};
  setup.targets = {marker_target({"6x6_250", 0, 249}, kSideM)};
  for (int id = 0; id < kBenchMarkers; ++id) {
    const Vec2 place = 1.5F * kSideM * to_vec2(id % 8 - 4, id / 8 + 1);
    room.push_back(printed_marker(marker_target({"6x6_250", id, id}, kSideM), {kLying, {place.x, -0.16F, -place.y}}));
  }
}

enum class Targets { kUnnamed, kOne, kAllInView, kOneInView, kMarkers };

struct Scenario {
  FrameTiming timing;
  Targets targets = Targets::kOne;
  int poster_every = 1;  ///< Frames. With zero it never shows.
  int height = 1080;
};

template <int kCount>
bool sees(const TrackingResult& state) {
  return std::ranges::count(state.targets, true, &TargetResult::seen) == kCount;
}

bool sees_markers(const TrackingResult& state) { return state.markers.size() == kBenchMarkers; }
bool is_in_world(const TrackingResult& state) { return state.state == TrackingState::kWorld; }
bool detects(const TrackingResult& state) { return state.targets[0].seen && !state.targets[0].followed; }

constexpr int kForgotten = 17;  // Frames after which a target is no longer looked for where it was.

constexpr std::array kScenarios{
    Scenario{{"16 targets in view, ", "on the targets", sees<kMaxTargets>}, Targets::kAllInView},
    Scenario{{"1 of 16 in view, ", "on the target", sees<1>}, Targets::kOneInView},
    Scenario{{"16 markers in view, ", "on the markers", sees_markers}, Targets::kMarkers},
    Scenario{{"4K frame, ", "on the target", sees<1>}, Targets::kOne, 1, 2160},
    Scenario{{"world, ", "in the world state", is_in_world}, Targets::kUnnamed, 0},
    Scenario{{"search in vain, ", "in the world state", is_in_world}, Targets::kOne, 0},
    Scenario{{"search and find, ", "with a detection", detects}, Targets::kOne, kForgotten},
    Scenario{{"1080p frame, ", "on the target", sees<1>}},
};

void time_scenario(BackendKind backend, const Scenario& scenario, const Report& report) {
  RunOptions options{.backend = backend, .headless = true, .benchmark = true};
  options.max_frames = BackendChoice(backend).cuda.usable ? 300 : (scenario.poster_every == 1 ? 15 : 36);
  Setup setup = read_setup(options);
  std::vector<Board> room = demo_room();
  if (scenario.targets != Targets::kUnnamed) setup.targets.push_back(built_in_target(kDemoPosterWidthM));
  if (scenario.targets == Targets::kAllInView || scenario.targets == Targets::kOneInView)
    add_cards(setup, room, scenario.targets == Targets::kAllInView);
  if (scenario.targets == Targets::kMarkers) add_markers(setup, room);
  FrameLoop loop(options, std::move(setup),
                 replay_demo(demo_camera(scenario.height * 16 / 9, scenario.height), room, scenario.poster_every));
  time_frames(loop, scenario.timing, report);
}

}  // namespace

void bench_frame(BackendKind backend, const Report& report) {
  for (const Scenario& scenario : kScenarios) time_scenario(backend, scenario, report);
}

}  // namespace orrery::app
