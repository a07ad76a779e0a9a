#include "python/gil.hpp"

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace orrery::python {
namespace {

std::atomic<std::thread::id> exiting_thread;
std::atomic<int> working = 0;

}  // namespace

bool python_exits() {
  const std::thread::id exiting = exiting_thread;
  return exiting != std::thread::id() && exiting != std::this_thread::get_id();
}

void without_gil(const std::function<void()>& work) {
  std::exception_ptr failure;
  ++working;
  {
    const nanobind::gil_scoped_release released;
    try {
      if (!python_exits()) work();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    if (python_exits()) {
      --working;
      for (;;) pause();
    }
  }
  --working;
  if (failure) std::rethrow_exception(failure);
}

void prepare_exit() {
  using namespace std::chrono_literals;
  exiting_thread = std::this_thread::get_id();
  const nanobind::gil_scoped_release released;
  for (const auto end = std::chrono::steady_clock::now() + 20s; working > 0 && std::chrono::steady_clock::now() < end;)
    std::this_thread::sleep_for(5ms);
}

}  // namespace orrery::python
