#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "bench/problems.hpp"
#include "math/image.hpp"
#include "pose/p3p.hpp"
#include "pose/refine_pose.hpp"
#include "pose/rotation_ransac.hpp"
#include "support/geometry.hpp"
#include "warp/projection.hpp"

namespace orrery::test {
namespace {

/// Checks the gradients of `predict(step)`, where all of `step` is zero but one parameter.
template <std::size_t N, class Predict>
void check_gradients(const std::array<float, N>& x, const std::array<float, N>& y, Predict predict) {
  constexpr float kStep = 2e-3F;
  for (std::size_t i = 0; i < N; ++i) {
    std::array<float, N> ahead{};
    std::array<float, N> back{};
    ahead[i] = kStep;
    back[i] = -kStep;
    const Vec2 numeric = (0.5F / kStep) * (predict(ahead) - predict(back));
    CAPTURE(i);
    CHECK(norm(numeric - Vec2{x[i], y[i]}) < 2e-3F * norm(numeric));
  }
}

}  // namespace

TEST_SUITE_BEGIN("math");

TEST_CASE("unprojection undoes projection over the whole image") {
  Camera camera = wide_camera();
  camera.skew = 2;
  for (int i = 0; i < 64; ++i) {
    const Vec2 pixel = border_pixel(camera, i, 64);
    CHECK(norm(camera.to_pixel(camera.from_pixel(pixel)) - pixel) < 2e-3F);
  }
}

TEST_CASE("points behind the camera or past the lens's fold have no pixel") {
  Camera camera = wide_camera();
  camera.lens = Lens{-0.3F}.with_fold();
  CHECK(camera.shows(camera.to_pixel({1.8F, 0})));  // What the fold would do.
  CHECK_FALSE(project(camera, {1.8F, 0, 1}));
  CHECK_FALSE(project(camera, {0, 0, -1}));
  CHECK_FALSE(project(camera, {0, 0, 0}));
  CHECK(project(camera, {1, 0, 1}));
  CHECK(project_anyway(wide_camera(), {1, 0, -1}).x > 1280);
}

TEST_CASE("the gradients of a pose's pixel") {
  const Camera camera = wide_camera();
  const Rigid pose{turned(20, -10, 30), {0.1F, -0.2F, 2}};
  const Vec3 point{0.6F, -0.3F, 0.2F};
  const PoseGradients d = d_pixel_d_pose(camera, pose, point);
  check_gradients(d.x, d.y, [&](const std::array<float, 7>& s) {
    Camera zoomed = camera;
    zoomed.fx *= 1 + s[6];
    zoomed.fy *= 1 + s[6];
    return project_anyway(zoomed, stepped(pose, {s[0], s[1], s[2], s[3], s[4], s[5]}) * point);
  });
}

TEST_CASE("the gradients of a rotation's prediction") {
  const RotationModel model{turned(20, -10, 5), 1.2F};
  const Vec3 ray{0.3F, -0.2F, 1};
  const RotationGradients d = d_prediction_d_model(model, ray);
  check_gradients(d.x, d.y, [&](const std::array<float, 4>& s) {
    return to_plane(
        RotationModel{rotation_from_vector({s[0], s[1], s[2]}) * model.second_from_first, model.focal_scale + s[3]}
            .predict(ray));
  });
}

TEST_CASE("rotation vectors survive a round trip, up to a half turn about any axis") {
  Random random(1, 0);
  for (int i = 0; i < 300; ++i) {
    const Vec3 direction = normalized(random_vector(random, 1));
    const Vec3 vector = (i % 3 == 0 ? 3.14F : random.uniform(0, 3)) * direction;
    REQUIRE(norm(rotation_to_vector(rotation_from_vector(vector)) - vector) < 1e-5F);
  }
  CHECK(norm(rotation_from_vector({0, 0, kPi / 2}) * Vec3{1, 0, 0} - Vec3{0, 1, 0}) < 1e-6F);
}

TEST_CASE("P3P finds the true pose of a million random triples") { CHECK(app::p3p_success_rate(1'000'000) >= 0.999); }

TEST_CASE("P3P solves a face-on triangle, and refuses a line") {
  const std::array<Vec3d, 3> rays{{{0, 0, 1}, {2, 0, 1}, {0, 2, 1}}};
  int right = 0;
  solve_p3p(rays, {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}, [&](const Rigidd& pose) {
    const bool upright = app::degrees_apart(pose.rotation, Mat3d::identity()) < 1e-5;
    right += upright && norm(pose.translation - Vec3d{0, 0, 0.5}) < 1e-7 ? 1 : 0;
  });
  CHECK(right > 0);
  int any = 0;
  solve_p3p(rays, {{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}}}, [&](const Rigidd& /*pose*/) { ++any; });
  CHECK(any == 0);
}

TEST_CASE("strata pick one number from each run, and know their picks") {
  for (const int total : {5, 256, 257, 1000, 4096}) {
    const Strata strata(total, 256, total);
    std::set<int> picks;
    for (int run = 0; run < strata.count(); ++run) picks.insert(strata.pick(run));
    CHECK(std::ssize(picks) == lesser(total, 256));
    CHECK(*picks.rbegin() < total);
    for (int number = 0; number < total; ++number) REQUIRE(strata.takes(number) == picks.contains(number));
  }
}

TEST_CASE("sampling stays in its image, even at a place that is not a number") {
  const Bilinear corner = Bilinear::at({NAN, INFINITY}, 4, 3);
  CHECK((std::array{corner.x0, corner.x1, corner.y0, corner.y1} == std::array{0, 1, 2, 2}));
  CHECK(norm(corner.fraction) == 0);
}

TEST_CASE("the quick logarithm keeps its precision at every size") {
  for (int i = -2000; i < 2000; ++i) {
    const float x = std::exp(0.01F * static_cast<float>(i));
    REQUIRE(std::abs(quick_log1p(x) / std::log1p(x) - 1) < 3e-4F);
  }
}

TEST_CASE("a sample holds three different indices, and any triple can come") {
  std::set<std::array<int, 3>> seen;
  for (int stream = 0; stream < 500; ++stream) {
    const std::array<int, 3> picks = Random(3, stream).three_below(4);
    REQUIRE(std::set(picks.begin(), picks.end()).size() == 3);
    seen.insert(picks);
  }
  CHECK(seen.size() == 4 * 3 * 2);
}

TEST_CASE("each projection's rays and points are inverses") {
  for (const Projection projection : {Projection::kSphere, Projection::kCylinder, Projection::kPlane}) {
    for (const Vec2 point : {Vec2{0.3F, 0.7F}, Vec2{-2.5F, 2.2F}, Vec2{1.6F, 1.5F}}) {
      const Vec2 column = column_part(projection, point.x);
      const Vec2 row = row_part(projection, point.y);
      CHECK(norm(surface_point(projection, {row.x * column.x, row.y, row.x * column.y}) - point) < 3e-5F);
    }
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
