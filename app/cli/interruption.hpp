// Ctrl-C, SIGTERM, and the loss of the terminal.
#pragma once

namespace orrery::app {

/// From now on the first signal only asks the work to end, with its outputs whole; a later one kills it.
void catch_signals();

bool interrupted();

/// While it lives, one more request is only noted, even if an earlier one has ended the source.
class NextInterruption {
 public:
  NextInterruption();
  NextInterruption(const NextInterruption&) = delete;
  NextInterruption& operator=(const NextInterruption&) = delete;
  ~NextInterruption();

  bool came() const;

 private:
  int before_;
};

}  // namespace orrery::app
