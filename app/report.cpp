#include "report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <system_error>

namespace orrery::app {
namespace {

constexpr const char* kClearLine = "\r\033[K";

std::mutex listener_mutex;
std::function<void(const std::string&)> warning_listener;

bool on_terminal() { return isatty(STDERR_FILENO) == 1; }

}  // namespace

void print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) throw FileError("stdout", std::strerror(errno));
}

std::string describe_failure(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  if (system != nullptr && system->code() == std::errc::resource_unavailable_try_again)
    return "out of memory, or of threads";
  return error.what();
}

std::string one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

void say(const std::string& message) {
  std::fprintf(stderr, "%sorrery: %s\n", on_terminal() ? kClearLine : "", one_line(message).c_str());
}

void warn(const std::string& message) {
  say("warning: " + message);
  const std::lock_guard lock(listener_mutex);
  if (warning_listener) warning_listener(message);
}

void listen_to_warnings(std::function<void(const std::string&)> listener) {
  const std::lock_guard lock(listener_mutex);
  warning_listener = std::move(listener);
}

void show_progress(long done, long total, double seconds) {
  constexpr long kWidth = 30;
  if (!on_terminal()) return;
  std::string line = fmt::format("{} frames", done);
  if (total > 0) {
    const long filled = std::min(kWidth, kWidth * done / total);
    line = fmt::format("[{}{}] {}/{} frames", std::string(filled, '#'), std::string(kWidth - filled, '-'), done,
                       std::max(done, total));
  }
  std::fprintf(stderr, "%s%s, %.0f a second", kClearLine, line.c_str(), static_cast<double>(done) / seconds);
}

}  // namespace orrery::app
