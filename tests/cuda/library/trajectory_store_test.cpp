#include <doctest/doctest.h>

#include <algorithm>

#include "support/library.hpp"

namespace orrery::test {

TEST_SUITE_BEGIN("library");

TEST_CASE("a store has a column for each parameter, then for the upper triangle row by row") {
  CHECK(TrajectoryStore{nullptr, 5, 10}.columns() == 5 + 15);
  std::vector<float> data(18);
  const TrajectoryStore store{data.data(), 3, 2};
  REQUIRE(store.floats() == data.size());
  const std::array<double, 3> state{1, 2, 3};
  const std::array<double, 9> covariance{4, 5, 6, -1, 7, 8, -1, -1, 9};
  store.write(1, state.data(), covariance.data());
  CHECK(data == std::vector<float>{0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7, 0, 8, 0, 9});
  CHECK(store.covariance(1, 2, 1) == 8);
}

TEST_CASE("a state is built from two independent blocks, with one parameter scaled") {
  std::vector<float> data(20);
  const TrajectoryStore store{data.data(), 5, 1};
  const std::array<float, 3> circle{1, 2, 3};
  const std::array<float, 9> circle_covariance{1, 2, 3, 2, 4, 5, 3, 5, 6};
  const std::array<float, 2> line{4, 5};
  const std::array<float, 4> line_covariance{7, 8, 8, 9};
  const auto build = [&](int scaled) {
    std::ranges::fill(data, -1.0F);
    store.write_blocks<float>(0, {3, circle.data(), circle_covariance.data()}, {2, line.data(), line_covariance.data()},
                              scaled, 10);
    return data;
  };
  CHECK(build(2) == std::vector<float>{1, 2, 30, 4, 5, 1, 2, 30, 0, 0, 4, 50, 0, 0, 600, 0, 0, 7, 8, 9});
  CHECK(build(3) == std::vector<float>{1, 2, 3, 40, 5, 1, 2, 3, 0, 0, 4, 5, 0, 0, 6, 0, 0, 700, 80, 9});
}

TEST_CASE_TEMPLATE("states survive a round trip through a store on the host or the device", T, float, double) {
  constexpr int kCount = 300;
  Workbench bench;
  for (const int parameters : {1, 5, 13}) {
    std::vector<T> states;
    std::vector<T> covariances;
    for (int i = 0; i < kCount * parameters; ++i) {
      states.push_back(static_cast<T>(i));
      const int index = i / parameters;
      for (int column = 0; column < parameters; ++column)
        covariances.push_back(static_cast<T>(1000 * index + (i % parameters + 1) * (column + 1)));
    }
    TrajectoryStore store{nullptr, parameters, kCount + 9};
    std::vector<float> on_host(store.floats(), -1);
    const std::span<float> on_device = bench.upload(on_host);
    for (float* data : {on_host.data(), on_device.data()}) {
      store.data = data;
      write_states(bench.context, store, 7, states, covariances);
      std::vector<T> read(states.size());
      std::vector<T> read_covariances(covariances.size());
      read_states(bench.context, store, 7, read, read_covariances);
      CHECK(read == states);
      CHECK(read_covariances == covariances);
    }
    CHECK(bench.download(on_device) == on_host);
    CHECK(std::ranges::count(on_host, -1.0F) == 9 * store.columns());
    CHECK(on_host[8] == static_cast<float>(parameters));
    CHECK_THROWS_WITH(write_states(bench.context, store, 10, states, covariances),
                      "write_states: the states do not fit the store's capacity");
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
