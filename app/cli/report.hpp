// Errors, and messages for the person at the terminal.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace orrery::app {

/// A file's name as it is. Of a URL only the scheme, the host and the port: any other part may hold a password or a
/// key.
std::string display_name(const std::string& name);

/// With the display name for each URL that it quotes from these arguments.
std::string without_secrets(std::string message, const std::vector<std::string>& arguments);

/// Bad input or a failure: exit status 1.
class FileError : public std::runtime_error {
 public:
  FileError(const std::string& file, const std::string& cause)
      : FileError(display_name(file) + ": " + cause, cause.size()) {}

  const char* cause() const { return what() + cause_at_; }

 private:
  FileError(const std::string& message, std::size_t cause_size)
      : std::runtime_error(message), cause_at_(message.size() - cause_size) {}

  std::size_t cause_at_;
};

/// Options that make no sense together: exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A result, on stdout. Throws a FileError if it cannot be written.
void print(const std::string& text);

/// For a person to read.
std::string describe_failure(const std::exception& error);

/// With a space for each control character, so that a file's name can neither break a line nor steer a terminal.
std::string one_line(std::string text);

/// One line on stderr, above the progress bar if there is one.
void say(const std::string& message);
void warn(const std::string& message);

/// From now on it hears every warning too, on whichever thread gives it. It may be empty.
void listen_to_warnings(std::function<void(const std::string&)> listener);

/// Redraws the progress bar, if stderr is a terminal. `total` is zero if it is not known.
void show_progress(long done, long total, double seconds);
/// The same, for the final solve.
void show_solve_progress(float share);
void show_render_progress(float share);
void show_export_progress(float share);
void show_share(float share, const char* doing);

/// Runs both, and throws the first failure. A second is a warning.
void run_both(const std::function<void()>& first, const std::function<void()>& second);

/// While it lives, this thread's warnings are kept here and not shown, as for a file that is read a second time.
class Unwarned {
 public:
  Unwarned();
  Unwarned(const Unwarned&) = delete;
  Unwarned& operator=(const Unwarned&) = delete;
  ~Unwarned();

  mutable std::vector<std::string> kept;

 private:
  const Unwarned* before_;
};

}  // namespace orrery::app
