// What the window has to tell: results, warnings and errors.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace orrery::app {

struct Notice {
  enum class Kind { kNews, kWarning, kError };

  Kind kind;
  std::string text;
  std::chrono::steady_clock::time_point since;
};

/// For any thread. While it exists, it also gets the program's warnings.
class Notices {
 public:
  Notices();
  Notices(const Notices&) = delete;
  Notices& operator=(const Notices&) = delete;
  ~Notices();

  /// These two also go to stderr.
  void tell(const std::string& text);
  void complain(const std::string& text);
  /// If `work` throws, that becomes an error here. Returns whether it did not.
  bool attempt(const std::function<void()>& work);

  /// The oldest first. News goes after a few seconds and a warning later; an error stays until it is dismissed.
  std::vector<Notice> current();
  /// With an empty text, all of them.
  void dismiss(const std::string& text);

 private:
  /// False if it was there already.
  bool add(Notice::Kind kind, const std::string& text);

  std::mutex mutex_;
  std::vector<Notice> notices_;
};

}  // namespace orrery::app
