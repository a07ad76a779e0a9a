#include "interruption.hpp"

#include <atomic>
#include <csignal>

namespace orrery::app {
namespace {

std::atomic<bool> signalled = false;

}  // namespace

void catch_signals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { signalled = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool interrupted() { return signalled; }

}  // namespace orrery::app
