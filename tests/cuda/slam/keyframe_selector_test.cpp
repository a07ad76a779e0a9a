// Each cause of a keyframe, alone.
#include <doctest/doctest.h>

#include <functional>

#include "slam/keyframe_selector.hpp"
#include "support/scenes.hpp"

namespace orrery::test {
TEST_CASE("a frame becomes a keyframe for a named cause, and otherwise does not" * doctest::test_suite("math")) {
  const FrontendState first{.tracked = true, .submap = 0, .has_position = true};
  const std::vector<KeyframePose> keyframes(1);
  const auto judge = [&](const std::function<void(FrontendState&)>& change, MapperLoad load = {}) {
    KeyframeSelector selector({}, 1000);
    selector.note_keyframe(0, first);
    FrontendState frame = first;
    frame.map_from_camera.translation.x = 1;  // The map is no longer young.
    selector.judge(frame, keyframes, load);
    frame = first;
    change(frame);
    return selector.judge(frame, keyframes, load);
  };
  const auto step = [](float x) { return [x](FrontendState& frame) { frame.map_from_camera.translation.x = x; }; };
  CHECK_FALSE(judge(step(0.03F)));
  CHECK(judge(step(0.04F)) == KeyframeCause::kNewView);
  CHECK_FALSE(judge(step(0.04F), {.standby = true}));
  CHECK_FALSE(judge(step(0.04F), {.full = true}));
  CHECK(judge([](FrontendState& frame) { frame.map_from_camera.rotation = turned(8); }) == KeyframeCause::kNewView);
  CHECK(judge([](FrontendState& frame) { frame.submap = 1; }, {.full = true}) == KeyframeCause::kNewSubmap);
  CHECK(judge([](FrontendState& frame) { frame.has_position = false; }) == KeyframeCause::kDepthChanged);
  CHECK_FALSE(judge([](FrontendState& frame) { frame.unmapped = 0.3F; }));
  CHECK(judge([](FrontendState& frame) { frame.unmapped = 0.6F; }) == KeyframeCause::kNewTracks);
  CHECK(judge([](FrontendState& frame) { frame = {.tracked = true, .submap = 0, .miss_px = 0.5F}; }) ==
        KeyframeCause::kUnexplainedFlow);

  // A map that has only begun takes its keyframes closer.
  KeyframeSelector selector({}, 1000);
  selector.note_keyframe(0, first);
  FrontendState frame = first;
  step(0.002F)(frame);
  CHECK_FALSE(selector.judge(frame, keyframes, {}));
  step(0.004F)(frame);
  CHECK(selector.judge(frame, keyframes, {}) == KeyframeCause::kNewView);
}

}  // namespace orrery::test
