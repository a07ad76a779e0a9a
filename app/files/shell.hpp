// What it takes to hand files to another program.
#pragma once

#include <filesystem>
#include <string>

namespace orrery::app {

/// The path as one word of a shell's command.
std::string shell_word(const std::filesystem::path& path);

/// A new folder, which is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace orrery::app
