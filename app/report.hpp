// Errors, and messages for the person at the terminal.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace orrery::app {

/// Bad input or a failure: exit status 1.
class FileError : public std::runtime_error {
 public:
  FileError(const std::string& file, const std::string& cause)
      : std::runtime_error(file + ": " + cause), cause_at_(file.size() + 2) {}

  const char* cause() const { return what() + cause_at_; }

 private:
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

}  // namespace orrery::app
