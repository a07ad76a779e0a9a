// Bundle adjustment from host memory to host memory, beside Ceres on the same problems.
#include <fmt/format.h>

#include "bench/benchmarks.hpp"
#include "bench/bundle_problems.hpp"
#include "bench/ceres_bundle.hpp"
#include "exec/thread_pool.hpp"
#include "math/samples.hpp"
#include "session/timings.hpp"

namespace orrery::app {

void bench_bundle(const BackendChoice& backend, const Report& report) {
  constexpr int kMostViewsForRepeats = 200;
  const std::unique_ptr<Device> device = backend.cuda.usable ? make_cuda_device() : make_cpu_device();
  BundleAdjuster adjuster(*device);
  for (const int views : {50, 200, 500, 2000}) {
    const WalkRecipe recipe{.views = views};
    const AdjustmentOptions options{{.lens = {{{std::log(recipe.lens.camera.fx), 3}, {0, 10}, {0, 10}}}}, 50, 1e-5F};
    const Bundle start = disturbed(make_walk(recipe, 0), options.freedom, 0);
    AdjustmentSummary ours;
    CeresRun theirs{};
    std::vector<double> times;
    std::vector<double> ceres_times;
    for (int pass = -1; pass < 3; ++pass) {
      Bundle bundle = start;
      const double ms = milliseconds_of([&] { ours = adjuster.adjust(bundle, options); });
      if (pass >= 0) times.push_back(ms);
    }
    for (int pass = 0; pass < (views <= kMostViewsForRepeats ? 3 : 1); ++pass) {
      theirs = adjust_by_ceres(start, options, usable_cores());
      ceres_times.push_back(theirs.ms);
    }
    report({fmt::format("bundle, {} cameras", views), median(times), "Ceres", median(ceres_times),
            fmt::format("{} observations; {} steps, against {} on {} cores; the final cost is {:.6f} of Ceres's",
                        start.observations.size(), ours.steps, theirs.summary.steps, usable_cores(),
                        ours.final_cost / theirs.summary.final_cost)});
  }
}

}  // namespace orrery::app
