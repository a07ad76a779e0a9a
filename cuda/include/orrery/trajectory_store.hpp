// Many states with their covariances, as a structure of arrays.
#pragma once

#include <cstddef>
#include <span>

#include "orrery/context.hpp"
#include "orrery/geometry.hpp"

namespace orrery {

/// A state of `size` parameters, and its covariance as `size` rows of `size` numbers. T is float or double.
template <class T>
struct DenseState {
  int size;
  const T* state;
  const T* covariance;
};

/// A view of `floats()` numbers that the caller owns. They form columns of `capacity` numbers: one for each parameter,
/// then one for each entry of the covariance's upper triangle, row by row.
///
/// The members work wherever that memory can be reached, in host code or in one thread of a kernel. They do not check
/// their arguments.
struct TrajectoryStore {
  float* data = nullptr;
  int parameters = 0;
  int capacity = 0;

  ORRERY_HD int columns() const { return parameters + parameters * (parameters + 1) / 2; }
  ORRERY_HD std::size_t floats() const { return offset(columns(), 0); }

  ORRERY_HD float& parameter(int index, int which) const { return data[offset(which, index)]; }

  /// In either triangle.
  ORRERY_HD float& covariance(int index, int row, int column) const {
    const int low = row < column ? row : column;
    const int high = row + column - low;
    return data[offset(parameters + low * (2 * parameters - low - 1) / 2 + high, index)];
  }

  /// Takes the upper triangle of `dense_covariance`.
  template <class T>
  ORRERY_HD void write(int index, const T* state, const T* dense_covariance) const {
    write_blocks<T>(index, {parameters, state, dense_covariance}, {}, 0, 1);
  }

  /// Writes the state that is `first` and then `second`, which are independent and together have all the parameters.
  /// The parameter `scaled` is multiplied by `factor`, its covariances too, and its variance by the square.
  template <class T>
  ORRERY_HD void write_blocks(int index, const DenseState<T>& first, const DenseState<T>& second, int scaled,
                              T factor) const {
    for (int row = 0; row < parameters; ++row) {
      const DenseState<T>& block = row < first.size ? first : second;
      const int start = row < first.size ? 0 : first.size;
      const T row_factor = row == scaled ? factor : 1;
      parameter(index, row) = static_cast<float>(row_factor * block.state[row - start]);
      for (int column = row; column < parameters; ++column) {
        const T entry = column - start < block.size ? block.covariance[(row - start) * block.size + column - start] : 0;
        covariance(index, row, column) = static_cast<float>(row_factor * (column == scaled ? factor : 1) * entry);
      }
    }
  }

  template <class T>
  ORRERY_HD void read(int index, T* state, T* dense_covariance) const {
    for (int row = 0; row < parameters; ++row) {
      state[row] = static_cast<T>(parameter(index, row));
      for (int column = 0; column < parameters; ++column)
        dense_covariance[row * parameters + column] = static_cast<T>(covariance(index, row, column));
    }
  }

 private:
  ORRERY_HD std::size_t offset(int column, int index) const {
    return static_cast<std::size_t>(column) * static_cast<std::size_t>(capacity) + static_cast<std::size_t>(index);
  }
};

/// `TrajectoryStore::write` for the states from index `first` on. They lie one after another, as do their covariances.
void write_states(Context& context, const TrajectoryStore& store, int first, std::span<const float> states,
                  std::span<const float> covariances);
void write_states(Context& context, const TrajectoryStore& store, int first, std::span<const double> states,
                  std::span<const double> covariances);

/// The reverse.
void read_states(Context& context, const TrajectoryStore& store, int first, std::span<float> states,
                 std::span<float> covariances);
void read_states(Context& context, const TrajectoryStore& store, int first, std::span<double> states,
                 std::span<double> covariances);

}  // namespace orrery
