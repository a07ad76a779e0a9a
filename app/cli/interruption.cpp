#include "cli/interruption.hpp"

#include <atomic>
#include <csignal>
#include <ctime>
#include <initializer_list>

namespace orrery::app {
namespace {

std::atomic<long> signalled_at_ms = -1;
std::atomic<int> requests = 0;
std::atomic<int> borne = 1;  ///< One more ends the program.

/// One request often comes twice: timeout(1) signals both its child and its group.
void note_signal(int signal) {
  constexpr long kSameRequestMs = 300;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const long now_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  long last_ms = -1;
  if (!signalled_at_ms.compare_exchange_strong(last_ms, now_ms)) {
    if (signal == SIGHUP || now_ms - last_ms < kSameRequestMs) return;
    signalled_at_ms = now_ms;
  }
  if (++requests <= borne) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void catch_signals() {
  struct sigaction action {};
  sigaction(SIGHUP, nullptr, &action);
  const bool under_nohup = action.sa_handler == SIG_IGN;
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  if (!under_nohup) sigaction(SIGHUP, &action, nullptr);
}

bool interrupted() { return signalled_at_ms >= 0; }

NextInterruption::NextInterruption() : before_(requests) { borne = before_ + 1; }
NextInterruption::~NextInterruption() { borne = 1; }
bool NextInterruption::came() const { return requests > before_; }

}  // namespace orrery::app
