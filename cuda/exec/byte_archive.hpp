// Values as little-endian bytes. A writer and a reader have the same calls, so one function states a layout for both.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace orrery {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they lie in memory");

struct ByteWriter {
  /// Their types must have no padding.
  template <class... T>
  void numbers(const T&... values) {
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof(T)), ...);
  }

  template <class... T>
  void flags(T... values) {
    numbers(static_cast<std::uint8_t>(values ? 1 : 0)...);
  }

  /// An enumeration, in one byte.
  template <class T>
  void choice(T value, T /*last*/) {
    numbers(static_cast<std::uint8_t>(value));
  }

  template <class T, class Visit>
  void list(const std::vector<T>& values, std::size_t /*most*/, Visit visit) {
    numbers(static_cast<std::uint32_t>(values.size()));
    for (const T& value : values) visit(value);
  }

  template <class T, class Visit>
  void optional(const std::optional<T>& value, Visit visit) {
    flags(value.has_value());
    if (value) visit(*value);
  }

  std::string bytes;
};

/// It throws std::invalid_argument.
struct ByteReader {
  template <class T, class... More>
  void numbers(T& value, More&... more) {
    if (rest.size() < sizeof(T)) throw std::invalid_argument("it ends within a list");
    std::memcpy(&value, rest.data(), sizeof(T));
    rest.remove_prefix(sizeof(T));
    if constexpr (sizeof...(More) > 0) numbers(more...);
  }

  template <class... T>
  void flags(T&... values) {
    ((values = byte() != 0), ...);
  }

  template <class T>
  void choice(T& value, T last) {
    const std::uint8_t index = byte();
    if (index > static_cast<std::uint8_t>(last)) throw std::invalid_argument("a choice is not known");
    value = static_cast<T>(index);
  }

  /// It grows as it is read, so a wrong count takes no memory.
  template <class T, class Visit>
  void list(std::vector<T>& values, std::size_t most, Visit visit) {
    std::uint32_t count = 0;
    numbers(count);
    if (count > most) throw std::invalid_argument("a list is longer than any can be");
    while (values.size() < count) visit(values.emplace_back());
  }

  template <class T, class Visit>
  void optional(std::optional<T>& value, Visit visit) {
    if (byte() != 0) visit(value.emplace());
  }

  std::uint8_t byte() {
    std::uint8_t value = 0;
    numbers(value);
    return value;
  }

  void require_end() const {
    if (!rest.empty()) throw std::invalid_argument("there is more after its end");
  }

  std::string_view rest;
};

}  // namespace orrery
