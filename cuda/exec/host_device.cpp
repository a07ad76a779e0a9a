#include "exec/host_device.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace orrery {

Allocation HostDevice::allocate(std::size_t bytes) {
  // calloc leaves large blocks untouched, so capacity that is never used costs no memory.
  Allocation memory(std::calloc(std::max<std::size_t>(bytes, 1), 1), std::free);
  if (!memory) throw std::bad_alloc();
  return memory;
}

void HostDevice::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) std::memcpy(to, from, bytes);
}

void HostDevice::copy_rows(void* to, std::size_t to_step, const void* from, std::size_t from_step, std::size_t bytes,
                           std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row)
    copy(static_cast<char*>(to) + row * to_step, static_cast<const char*>(from) + row * from_step, bytes);
}

void HostDevice::clear(void* memory, std::size_t bytes) { std::memset(memory, 0, bytes); }

void HostDevice::mark(int index) { marks_.at(index) = std::chrono::steady_clock::now(); }

float HostDevice::milliseconds_between(int first, int last) {
  return std::chrono::duration<float, std::milli>(marks_.at(last) - marks_.at(first)).count();
}

void HostDevice::side_by_side(std::initializer_list<Enqueue> branches) {
  for (const Enqueue& branch : branches) branch();
}

void HostDevice::only_if(const bool* flag, const Enqueue& body) {
  if (*flag) body();
}

void HostDevice::timed(TimeSpan* span, const Enqueue& body) {
  const auto now = [] { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); };
  span->begin = now();
  body();
  span->end = now();
}

}  // namespace orrery
