// The functions of orrery::vision. The caller gives the arrays for their results.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include <bit>

#include "math/rigid.hpp"
#include "python/arrays.hpp"
#include "python/gil.hpp"

namespace orrery::python {
namespace {

using Triple = std::array<float, 3>;
using Rotation = std::array<float, 9>;

/// It serves one thread.
struct Kernels {
  explicit Kernels(Card own) : card(own), context(make_context(own)) {}

  /// Without the GIL, and until it is done.
  template <class Function, class... Arguments>
  void run(Function function, Arguments&&... arguments) {
    without_gil([&] {
      const OnCard current(card);
      function(context, std::forward<Arguments>(arguments)...);
      context.wait();
    });
  }

  Card card;
  Context context;
};

std::span<const Vec3> points_of(const Array& points) { return rows_of<const Vec3, float>("points", points, {3}); }
std::span<const Vec2> pixels_of(const Array& pixels) { return rows_of<const Vec2, float>("pixels", pixels, {2}); }

Rigid rigid_of(const Rotation& rotation, const Triple& translation) {
  return {std::bit_cast<Mat3>(rotation), std::bit_cast<Vec3>(translation)};
}

WarpSurface surface_of(int projection, float scale, const Triple& translation) {
  return {static_cast<Projection>(projection), scale, std::bit_cast<Vec3>(translation)};
}

nb::dict solve_pnp(Kernels& kernels, nb::handle camera, const Array& points, const Array& pixels, float max_error_px,
                   float confidence, int max_samples, std::uint64_t seed, const Array& mask) {
  PnpResult result;
  kernels.run([&](auto&&... arguments) { result = solve_pnp_ransac(arguments...); }, to_calibration(camera),
              rows_of<const Vec3d, double>("points", points, {3}), pixels_of(pixels),
              RansacOptions{max_error_px, confidence, max_samples, seed},
              rows_of<std::uint8_t, std::uint8_t>("mask", mask, {}));
  const Quaternion<double> q = to_quaternion(result.world_from_camera.rotation);
  nb::dict fields;
  fields["reason"] = result.status == PnpStatus::kOk ? "" : describe(result.status);
  fields["position"] = std::bit_cast<std::array<double, 3>>(result.world_from_camera.translation);
  fields["orientation"] = std::array{q.xyz.x, q.xyz.y, q.xyz.z, q.w};
  fields["covariance"] = result.covariance;
  fields["inliers"] = result.inliers;
  fields["rms_px"] = result.rms_px;
  return fields;
}

void bind_points(nb::class_<Kernels>& type) {
  type.def("transform_points", [](Kernels& kernels, const Rotation& rotation, const Triple& translation,
                                  const Array& points, const Array& moved) {
    kernels.run(transform_points, rigid_of(rotation, translation), points_of(points),
                rows_of<Vec3, float>("moved", moved, {3}));
  });
  type.def("project_points", [](Kernels& kernels, nb::handle camera, const Rotation& rotation,
                                const Triple& translation, const Array& points, const Array& pixels) {
    kernels.run(project_points, to_calibration(camera), rigid_of(rotation, translation), points_of(points),
                rows_of<Vec2, float>("pixels", pixels, {2}));
  });
  type.def("score_poses", [](Kernels& kernels, nb::handle camera, const Array& poses, const Array& points,
                             const Array& pixels, float max_error_px, const Array& inliers) {
    kernels.run(score_poses, to_calibration(camera), rows_of<const Rigid, float>("poses", poses, {4, 3}),
                points_of(points), pixels_of(pixels), max_error_px, rows_of<int, int>("inliers", inliers, {}));
  });
  type.def("solve_pnp", solve_pnp);
}

void bind_warp(nb::module_& module, nb::class_<Kernels>& type) {
  module.def("warp_bounds", [](nb::handle camera, const Rotation& rotation, int projection, float scale,
                               const Triple& shift) {
    const std::optional<PixelRect> bounds =
        warp_bounds(to_calibration(camera), std::bit_cast<Mat3>(rotation), surface_of(projection, scale, shift));
    return bounds ? std::optional(std::tuple{bounds->left, bounds->top, bounds->width, bounds->height}) : std::nullopt;
  });
  type.def("build_warp_maps",
           [](Kernels& kernels, nb::handle camera, const Rotation& rotation, int projection, float scale,
              const Triple& shift, float left, float top, const Array& x, const Array& y) {
             kernels.run(build_warp_maps, to_calibration(camera), std::bit_cast<Mat3>(rotation),
                         surface_of(projection, scale, shift), Vec2{left, top}, image_of<float>("map_x", x),
                         image_of<float>("map_y", y));
           });
  type.def("remap", [](Kernels& kernels, const Array& image, const Array& x, const Array& y, const Array& warped) {
    kernels.run(remap, image_of<const std::uint8_t>("image", image), image_of<const float>("map_x", x),
                image_of<const float>("map_y", y), image_of<std::uint8_t>("warped", warped));
  });
}

TrajectoryStore store_of(const Array& store, int parameters) {
  const int columns = TrajectoryStore{nullptr, parameters}.columns();
  void* data = checked_data("store", store, nb::dtype<float>(), {columns, kAnySize});
  return {static_cast<float*>(data), parameters, static_cast<int>(store.shape(1))};
}

template <class T>
std::span<T> numbers_of(const char* name, const Array& array, const std::vector<int>& inner) {
  return {rows_of<T, float>(name, array, inner).data(), array.size()};
}

template <class T>
void bind_svd(nb::class_<Kernels>& type, const std::string& suffix) {
  type.def(("svd3x3_" + suffix).c_str(), [](Kernels& kernels, const Array& matrices, const Array& parts) {
    kernels.run([](auto&&... arguments) { svd3x3(arguments...); },
                rows_of<const Matrix3<T>, T>("matrices", matrices, {3, 3}),
                rows_of<Svd3<T>, T>("parts", parts, {7, 3}));
  });
  type.def(("solve3x3_" + suffix).c_str(), [](Kernels& kernels, const Array& a, const Array& b, const Array& x) {
    kernels.run([](auto&&... arguments) { solve3x3(arguments...); }, rows_of<const Matrix3<T>, T>("a", a, {3, 3}),
                rows_of<const Vector3<T>, T>("b", b, {3}), rows_of<Vector3<T>, T>("x", x, {3}));
  });
}

void bind_store(nb::class_<Kernels>& type) {
  type.def("write_states",
           [](Kernels& kernels, const Array& store, int size, const Array& states, const Array& covariances) {
             kernels.run([](auto&&... arguments) { write_states(arguments...); }, store_of(store, size), 0,
                         numbers_of<const float>("states", states, {size}),
                         numbers_of<const float>("covariances", covariances, {size, size}));
           });
  type.def("read_states",
           [](Kernels& kernels, const Array& store, int size, const Array& states, const Array& covariances) {
             kernels.run([](auto&&... arguments) { read_states(arguments...); }, store_of(store, size), 0,
                         numbers_of<float>("states", states, {size}),
                         numbers_of<float>("covariances", covariances, {size, size}));
           });
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<Kernels> type(module, "Kernels");
  type.def(nb::init<Card>(), nb::arg("card").none());
  bind_points(type);
  bind_warp(module, type);
  bind_store(type);
  bind_svd<float>(type, "float32");
  bind_svd<double>(type, "float64");
}

}  // namespace orrery::python
