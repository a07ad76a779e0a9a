#include "library/arguments.hpp"
#include "library/backend.hpp"

namespace orrery {
namespace {

constexpr int kMaxParameters = 1024;

/// Dense states of constants are written to the store, and any others are read from it.
template <class T>
void convert(Context& context, const TrajectoryStore& store, int first, std::span<T> states, std::span<T> covariances) {
  constexpr bool kWrites = std::is_const_v<T>;
  const Arguments check(kWrites ? "write_states" : "read_states");
  check.require(store.parameters > 0 && store.parameters <= kMaxParameters, "a state has from 1 to 1024 parameters");
  const int count = check.count(states.size()) / store.parameters;
  const auto parameters = static_cast<std::size_t>(store.parameters);
  check.require(states.size() % parameters == 0, "the last state is not whole");
  check.same_size("covariances", covariances.size(), states.size() * parameters);
  check.count(covariances.size());
  check.require(first >= 0 && std::int64_t{first} + count <= store.capacity,
                "the states do not fit the store's capacity");
  if (count == 0) return;
  check.require(store.data != nullptr, "the store has no memory");

  Backend& backend = Backend::of(context);
  Staging staging = backend.stage();
  // Only these states pass to or from the device, as an image whose rows are the store's columns.
  const auto part = staging.place(ImageView<std::conditional_t<kWrites, float, const float>>{
      store.data + first, count, store.columns(), 1, sizeof(float) * static_cast<std::size_t>(store.capacity)});
  const TrajectoryStore placed{const_cast<float*>(part.data), store.parameters,
                               static_cast<int>(part.row_bytes / sizeof(float))};
  if constexpr (kWrites) {
    backend.write(placed, staging.place(states), staging.place(covariances), count);
  } else {
    backend.read(placed, staging.place(states), staging.place(covariances), count);
  }
  staging.finish();
}

}  // namespace

void write_states(Context& context, const TrajectoryStore& store, int first, std::span<const float> states,
                  std::span<const float> covariances) {
  convert(context, store, first, states, covariances);
}

void write_states(Context& context, const TrajectoryStore& store, int first, std::span<const double> states,
                  std::span<const double> covariances) {
  convert(context, store, first, states, covariances);
}

void read_states(Context& context, const TrajectoryStore& store, int first, std::span<float> states,
                 std::span<float> covariances) {
  convert(context, store, first, states, covariances);
}

void read_states(Context& context, const TrajectoryStore& store, int first, std::span<double> states,
                 std::span<double> covariances) {
  convert(context, store, first, states, covariances);
}

}  // namespace orrery
