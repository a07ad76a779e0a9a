// Reading and writing files. Every failure is a FileError.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::app {

/// Throws unless `path` can be opened, is no folder, and is not an empty file.
void require_readable(const std::filesystem::path& path);

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Throws unless a file could be written at `path`. Changes nothing.
void require_writable(const std::filesystem::path& path);

/// With its parents, unless it is there.
void make_folder(const std::filesystem::path& path);

/// An old file is replaced only once the new one is whole.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// name-1.ext, name-2.ext, ...: the first that does not exist, and is not among those `taken`.
std::filesystem::path unused_name_like(const std::filesystem::path& model,
                                       const std::vector<std::filesystem::path>& taken = {});

/// In lower case, and with every number padded to one width, so that img2 sorts before img10.
std::string natural_key(const std::string& name);

/// With its dot.
std::string lower_case_extension(const std::filesystem::path& path);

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

/// A file that others may read while it grows. It starts empty, except /dev/stdout and its like, which are added to.
class GrowingFile {
 public:
  explicit GrowingFile(const std::filesystem::path& path) : GrowingFile(path, path) {}
  /// Errors name `shown_as`.
  GrowingFile(const std::filesystem::path& path, std::string shown_as);

  void append(std::string_view bytes);

 private:
  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace orrery::app
