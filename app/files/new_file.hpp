// Writing files so that an old one is lost only to a whole new one. Every failure is a FileError.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::app {

/// A file that is written under another name, and takes its own once it is whole. Without `commit` it is removed.
/// A link is followed. A pipe or a device is written through, and so is a file in a folder that takes no new one.
class NewFile {
 public:
  explicit NewFile(const std::filesystem::path& path);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  /// Where to write it.
  const std::filesystem::path& draft() const { return draft_; }
  /// Once the draft is closed.
  void commit();

 private:
  std::string name_;
  std::filesystem::path path_, draft_;
};

/// A NewFile that is written piece by piece.
class NewStream {
 public:
  explicit NewStream(const std::filesystem::path& path);

  void write(std::string_view bytes);
  /// As `fseek`, but returns the new place, or -1.
  long seek(long offset, int whence);
  void commit();

 private:
  std::string name_;
  NewFile draft_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Whether a file with something in it is there. /dev/stdout and its like are only added to.
bool would_replace_data(const std::filesystem::path& path);

/// Throws unless a file could be written at `path`. Changes nothing.
void require_writable(const std::filesystem::path& path);

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Files that replace an earlier set together. They are written under other names, and without `commit` are removed.
class NewFileSet {
 public:
  explicit NewFileSet(std::vector<std::filesystem::path> earlier) : earlier_(std::move(earlier)) {}
  NewFileSet(const NewFileSet&) = delete;
  NewFileSet& operator=(const NewFileSet&) = delete;
  ~NewFileSet();

  /// From any thread.
  void write(const std::filesystem::path& path, std::string_view bytes);
  /// Removes all of the earlier set, or none of it if it throws or nothing was written.
  void commit();

 private:
  struct Move {
    std::filesystem::path from, to;
  };

  std::vector<std::filesystem::path> earlier_;
  std::mutex mutex_;
  std::vector<Move> drafts_;
};

/// A file that others may read while it grows. It starts empty, except /dev/stdout and its like, which are added to.
/// An old file waits under another name until `finish`, and comes back without that or if nothing was appended.
class GrowingFile {
 public:
  explicit GrowingFile(const std::filesystem::path& path);
  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;
  ~GrowingFile();

  /// All of them, or none if it throws.
  void append(std::string_view bytes);
  void finish();

 private:
  std::string name_;
  std::filesystem::path path_, old_;
  bool empty_ = true;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace orrery::app
