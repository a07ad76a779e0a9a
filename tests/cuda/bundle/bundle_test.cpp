// Bundle adjustment, on made-up bundles whose truth is known.
#include <doctest/doctest.h>

#include "bench/bundle_problems.hpp"
#include "bench/ceres_bundle.hpp"
#include "bundle/reprojection.hpp"
#include "support/backends.hpp"
#include "support/environment.hpp"
#include "support/geometry.hpp"

namespace orrery::test {
namespace {

const app::WalkRecipe kShortWalk{.views = 24, .points_per_view = 100};

BundleFreedom with_free_lens(BundleFreedom freedom = {}) {
  freedom.lens = {{{std::log(kShortWalk.lens.camera.fx), 1}, {0, 1}, {0, 1}}};
  return freedom;
}

AdjustmentSummary adjust_on_backend(Bundle& bundle, const BundleFreedom& freedom) {
  return BundleAdjuster(*make_device()).adjust(bundle, {freedom, 50, 1e-5F});
}

}  // namespace

TEST_CASE("a reprojection's gradients are those of its miss" * doctest::test_suite("math")) {
  BundleFreedom freedom{.zooms = true};
  freedom.lens.fill({0, 1});
  SUBCASE("with the principal point") {}
  SUBCASE("with the readout") { freedom.lens[BundleLens::kCentreX] = freedom.lens[BundleLens::kCentreY] = {}; }
  const BundleView view{{turned(20, 10), {0.3F, -0.2F, 0.1F}}, 1.2F};
  const BundlePoint point{{0.1F, 0, 0}, normalized(Vec3{0.7F, 0.1F, 1}), 0.4F};
  const BundleObservation seen{0, 0, {500, 100}, {300, -200}, 2, 1e6F, {0.3F, 0.6F}};
  for (const Lens& model : {Lens{.k1 = -0.1F, .k2 = 0.02F}, Lens::of(FisheyeLens{0.05F, -0.01F, 0, 0})}) {
    const BundleLens lens{{640, 360, 400, 410, 320, 180, 0, model}, {0.01F, 0.02F}};
    const std::array<GradientRow, 2> rows = Reprojection(lens, view, point, seen).linearise(freedom);
    for (int column = 0; column < GradientRow::kMiss; ++column) {
      constexpr float kStep = 3e-3F;
      const auto miss_after = [&](float size) {
        std::array<float, GradientRow::kSize> step{};
        step.at(column) = size;
        const float* of_point = &step[GradientRow::kPoint];
        return seen.counted(Reprojection(stepped(lens, &step[GradientRow::kLens], freedom),
                                         stepped(view, step.data(), freedom),
                                         stepped(point, {of_point[0], of_point[1], of_point[2]}), seen)
                                .miss());
      };
      const Vec2 slope = (seen.weight / (2 * kStep)) * (miss_after(-kStep) - miss_after(kStep));
      CAPTURE(column);
      CHECK(norm(slope - Vec2{rows[0].values.at(column), rows[1].values.at(column)}) < 0.05F + 1e-3F * norm(slope));
    }
  }
}

TEST_SUITE_BEGIN("bundle");

TEST_CASE("a bundle adjustment reaches Ceres's cost, and repeats") {
  const BundleFreedom freedom = with_free_lens();
  const Bundle start = app::disturbed(app::make_walk(kShortWalk, 1), freedom, 1);
  const AdjustmentSummary oracle = app::adjust_by_ceres(start, {freedom, 50, 1e-5F}, 1).summary;
  Bundle bundle = start;
  const AdjustmentSummary ours = adjust_on_backend(bundle, freedom);
  CHECK(ours.converged);
  CHECK(ours.initial_cost == doctest::Approx(oracle.initial_cost).epsilon(1e-4));
  CHECK(ours.final_cost == doctest::Approx(oracle.final_cost).epsilon(1e-3));
  CHECK(ours.final_cost < 0.5 * ours.initial_cost);
  CHECK(norm(bundle.views[0].world_from_camera.translation) == 0);
  if (backend() == "shuffled") return;
  Bundle again = start;
  CHECK(adjust_on_backend(again, freedom).final_cost == ours.final_cost);
}

TEST_CASE("a bundle adjustment finds a zoom, a fisheye and a rolling shutter, on a walk and in a pan") {
  for (const bool travels : {true, false}) {
    CAPTURE(travels);
    app::WalkRecipe recipe = kShortWalk;
    recipe.noise_px = 0.1F;
    recipe.zoom_step = 0.01F;
    recipe.travels = travels;
    recipe.lens.camera.lens = Lens::of(FisheyeLens{0.05F, 0, 0, 0});
    recipe.lens.readout.y = 0.02F;
    const Bundle truth = app::make_walk(recipe, 2);
    BundleFreedom freedom = with_free_lens({travels, true});
    freedom.lens[BundleLens::kReadoutX] = freedom.lens[BundleLens::kReadoutY] = {0, 1};
    Bundle bundle = app::disturbed(truth, freedom, 2);
    bundle.lens.camera.lens.k1 = 0.04F;
    bundle.lens.readout = {};
    adjust_on_backend(bundle, freedom);
    CHECK(bundle.lens.camera.fx == doctest::Approx(truth.lens.camera.fx).epsilon(2e-3));
    CHECK(std::abs(bundle.lens.camera.lens.k1 - 0.05F) < 0.003F);
    CHECK(norm(bundle.lens.readout - truth.lens.readout) < 2e-4F);
    CHECK(bundle.views.back().zoom == doctest::Approx(truth.views.back().zoom).epsilon(2e-3));
    CHECK(degrees_between(bundle.views.back().world_from_camera.rotation,
                          truth.views.back().world_from_camera.rotation) < 0.1F);
  }
}

TEST_CASE("a bundle adjustment bears views that see nothing, points behind their cameras, and points that are held") {
  Bundle bundle = app::disturbed(app::make_walk(kShortWalk, 3), {}, 3);
  bundle.views.emplace_back();
  bundle.points[0].direction = -bundle.points[0].direction;
  bundle.points[1].held = true;
  const BundlePoint held = bundle.points[1];
  const AdjustmentSummary summary = adjust_on_backend(bundle, {});
  CHECK(summary.final_cost < 0.6 * summary.initial_cost);
  CHECK(norm(bundle.views.back().world_from_camera.translation) == 0);
  CHECK(bundle.points[1].inverse_depth == held.inverse_depth);
  for (const BundlePoint& point : bundle.points) CHECK(point.inverse_depth >= 0);
  Bundle empty;
  CHECK(adjust_on_backend(empty, {}).steps == 0);
}

TEST_SUITE_END();

}  // namespace orrery::test
