// A failed kernel leaves CUDA useless for the whole process, so this suite has one to itself.
#include <algorithm>

#include "session/frame_loop.hpp"
#include "support/footage.hpp"

namespace orrery::test {

void fail_on_the_card();

TEST_SUITE_BEGIN("lost-card");

TEST_CASE_FIXTURE(Footage, "when CUDA fails, the run still writes what the host has") {
  app::RunOptions options{.source = sandbox / "in",
                          .camera = sandbox / "camera.yml",
                          .targets = {sandbox / "target.png:0.3"},
                          .backend = BackendKind::kCuda,
                          .headless = true};
  options.outputs = {
      .record = sandbox / "view.mp4", .trajectory = sandbox / "path.tum", .camera = sandbox / "saved.yml"};
  options.one_pass = true;
  const app::Setup setup = app::read_setup(options);
  app::FrameLoop loop(options, setup, app::open_run_source(setup, options));
  const auto step = [&] {
    loop.process(loop.queue().next(std::chrono::minutes(1)).value_or(app::SourceFrame{}), std::nullopt);
  };
  for (int i = 0; i < 4; ++i) step();
  fail_on_the_card();
  CHECK_THROWS_WITH(step(), doctest::Contains("CUDA could not"));
  CHECK_THROWS_WITH(loop.finish(), doctest::Contains("path.tum: it was saved as tracked"));
  CHECK(std::ranges::count(sandbox.read("path.tum"), '\n') == 4);
  CHECK(sandbox.read("saved.yml") == sandbox.read("camera.yml"));
  CHECK(sandbox.read_first_frame("view.mp4").width == 640);
}

TEST_SUITE_END();

}  // namespace orrery::test
