#include <csignal>

#include "bench/bench.hpp"
#include "calibrate/calibrate.hpp"
#include "pnp.hpp"
#include "report.hpp"
#include "run.hpp"
#include "target/target.hpp"

int main(int count, char** arguments) {
  using namespace orrery::app;
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe is then a failed write, and the other outputs are still finished.
  try {
    const Command command = parse_command_line({arguments + 1, arguments + count});
    if (const auto* options = std::get_if<PnpOptions>(&command)) return run(*options) ? 0 : 1;
    if (const auto* options = std::get_if<BenchOptions>(&command)) run(*options);
    if (const auto* options = std::get_if<CalibrateOptions>(&command)) run(*options);
    if (const auto* options = std::get_if<TargetOptions>(&command)) run(*options);
    if (const auto* options = std::get_if<RunOptions>(&command)) run(*options);
    return 0;
  } catch (const UsageError& error) {
    say(std::string(error.what()) + " (see --help)");
    return 2;
  } catch (const std::bad_alloc&) {
    say("out of memory");
    return 1;
  } catch (const std::exception& error) {
    say(error.what());
    return 1;
  }
}
