// CUDA reserves the largest stack of any kernel for every thread that the card can hold: 264 MiB for each KiB on an
// H100.
#include <cuda_runtime_api.h>

#include "session/frame_loop.hpp"
#include "support/footage.hpp"

namespace orrery::test {

TEST_SUITE_BEGIN("cuda-kernels");

TEST_CASE_FIXTURE(Footage, "no kernel of a drawn frame has a large stack") {
  REQUIRE(cudaDeviceSetLimit(cudaLimitStackSize, 0) == cudaSuccess);
  app::RunOptions options{.source = sandbox / "in",
                          .targets = {sandbox / "target.png:0.3"},
                          .backend = BackendKind::kCuda,
                          .headless = true};
  options.outputs = {.record = sandbox / "view.mp4"};
  options.one_pass = true;
  const app::Setup setup = app::read_setup(options);
  app::FrameLoop loop(options, setup, app::open_run_source(setup, options));
  for (int i = 0; i < 4; ++i)
    loop.process(loop.queue().next(std::chrono::minutes(1)).value_or(app::SourceFrame{}), std::nullopt);
  std::size_t bytes = 0;
  REQUIRE(cudaDeviceGetLimit(&bytes, cudaLimitStackSize) == cudaSuccess);
  CHECK(bytes > 0);  // The limit does follow the kernels.
  CHECK(bytes <= 512);
}

TEST_SUITE_END();

}  // namespace orrery::test
