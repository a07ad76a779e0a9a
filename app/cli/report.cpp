#include "cli/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <system_error>
#include <utility>

namespace orrery::app {
namespace {

constexpr const char* kClearLine = "\r\033[K";

thread_local const Unwarned* unwarned = nullptr;
std::mutex listener_mutex;
std::function<void(const std::string&)> warning_listener;

bool on_terminal() { return isatty(STDERR_FILENO) == 1; }

std::string bar(double share) {
  constexpr int kWidth = 30;
  const int filled = std::min(kWidth, static_cast<int>(kWidth * share));
  return fmt::format("[{}{}]", std::string(filled, '#'), std::string(kWidth - filled, '-'));
}

}  // namespace

std::string display_name(const std::string& name) {
  constexpr std::size_t kNone = std::string::npos;
  const std::size_t at = name.rfind('@');
  // One whose scheme is left out or mistyped is told from a file's name by what seems to be a password or a query.
  const bool seems_secret = (at != kNone && name.find(':') < at) || name.find('=', name.find_first_of("?&")) != kNone;
  std::error_code ignored;
  const bool is_url = name.find("://") != kNone || (seems_secret && !std::filesystem::exists(name, ignored));
  if (!is_url || name.starts_with("file://")) return name;
  const std::size_t slash = name.find('/');
  const bool has_scheme = slash != kNone && slash > 0 && slash < at && name.find(':') >= slash - 1 &&
                          (name[slash - 1] == ':' || name[slash + 1] == '/');
  const std::size_t start = has_scheme ? std::min(name.find_first_not_of('/', slash), name.size()) : 0;
  const std::string scheme = name.substr(0, start);
  const std::size_t end = std::min(name.find_first_of("/?#&; ", start), name.size());
  if (at != kNone && at > end) return scheme + "...";  // Either side of it may be a password.
  const std::size_t host = at == kNone || at < start ? start : at + 1;
  return scheme + name.substr(host, end - host) + (end + 1 < name.size() ? "/..." : "");
}

std::string without_secrets(std::string message, const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    const std::string value = argument.starts_with("--") ? argument.substr(argument.find('=') + 1) : argument;
    const std::string shown = display_name(value);
    for (std::size_t at = 0; shown != value && (at = message.find(value, at)) != std::string::npos; at += shown.size())
      message.replace(at, value.size(), shown);
  }
  return message;
}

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

void run_both(const std::function<void()>& first, const std::function<void()>& second) {
  try {
    first();
  } catch (const std::exception&) {
    try {
      second();
    } catch (const std::exception& later) {
      warn(describe_failure(later));
    }
    throw;
  }
  second();
}

std::string one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

void say(const std::string& message) {
  std::fprintf(stderr, "%sorrery: %s\n", on_terminal() ? kClearLine : "", one_line(message).c_str());
}

Unwarned::Unwarned() : before_(std::exchange(unwarned, this)) {}
Unwarned::~Unwarned() { unwarned = before_; }

void warn(const std::string& message) {
  if (unwarned != nullptr) return unwarned->kept.push_back(message);
  say("warning: " + message);
  const std::lock_guard lock(listener_mutex);
  if (warning_listener) warning_listener(message);
}

void listen_to_warnings(std::function<void(const std::string&)> listener) {
  const std::lock_guard lock(listener_mutex);
  warning_listener = std::move(listener);
}

void show_progress(long done, long total, double seconds) {
  if (!on_terminal()) return;
  std::string line = fmt::format("{} frames", done);
  if (total > 0)
    line = fmt::format("{} {}/{} frames", bar(static_cast<double>(done) / static_cast<double>(total)), done,
                       std::max(done, total));
  std::fprintf(stderr, "%s%s, %.0f a second", kClearLine, line.c_str(), static_cast<double>(done) / seconds);
}

void show_share(float share, const char* doing) {
  if (on_terminal()) std::fprintf(stderr, "%s%s %s", kClearLine, bar(static_cast<double>(share)).c_str(), doing);
}

void show_render_progress(float share) { show_share(share, "drawing; Ctrl-C keeps the frames so far"); }
void show_solve_progress(float share) { show_share(share, "solving; Ctrl-C keeps the best so far"); }
void show_export_progress(float share) { show_share(share, "exporting"); }

}  // namespace orrery::app
