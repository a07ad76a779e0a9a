#include "files/new_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <utility>

#include "cli/report.hpp"

namespace orrery::app {

namespace fs = std::filesystem;

namespace {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void refuse_to_write(const std::string& name, int error) {
  throw FileError(name, std::string("cannot be written: ") + std::strerror(error));
}

bool names_open_stream(const fs::path& path) {
  return path == "/dev/stdout" || path == "/dev/stderr" || path.parent_path() == "/dev/fd" ||
         path.parent_path() == "/proc/self/fd";
}

/// Where its links end, even if nothing is there yet.
fs::path behind_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int i = 0; i < kMostLinks && !names_open_stream(path) && fs::is_symlink(path, ignored); ++i)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return path;
}

/// Of a path that is no link.
bool can_replace(const fs::path& path) {
  std::error_code ignored;
  if (names_open_stream(path)) return false;
  return !fs::exists(path, ignored) ||
         (fs::is_regular_file(path, ignored) && access(fs::absolute(path).parent_path().c_str(), W_OK) == 0);
}

/// A long name is not lengthened, since file systems take only 255 bytes.
fs::path name_beside(const fs::path& path, const char* ending) {
  static std::atomic<int> count = 0;
  const std::string name = path.filename();
  return path.parent_path() /
         fmt::format("{}.{}-{}.{}", name.size() < 200 ? name : "orrery", getpid(), count++, ending);
}

OpenFile open_to_write(const fs::path& path, const std::string& name) {
  OpenFile file(std::fopen(path.c_str(), names_open_stream(path) ? "abe" : "wbe"), std::fclose);
  if (!file) refuse_to_write(name, errno);
  std::setvbuf(file.get(), nullptr, _IONBF, 0);
  return file;
}

void put_bytes(std::FILE* file, std::string_view bytes, const std::string& name) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) throw FileError(name, std::strerror(errno));
}

/// Some file systems tell only now that the disk is full.
void close_whole(OpenFile file, const std::string& name) {
  if (std::fclose(file.release()) != 0) throw FileError(name, std::strerror(errno));
}

void write_draft(const fs::path& draft, std::string_view bytes, const std::string& name) {
  OpenFile file = open_to_write(draft, name);
  put_bytes(file.get(), bytes, name);
  close_whole(std::move(file), name);
}

/// Before a draft replaces a file, or a power cut could leave neither.
void flush_to_disk(const fs::path& draft, const std::string& name) {
  const OpenFile file(std::fopen(draft.c_str(), "rbe"), std::fclose);
  if (file && fsync(fileno(file.get())) != 0 && errno != EINVAL) throw FileError(name, std::strerror(errno));
}

void copy_permissions(const fs::path& from, const fs::path& to) {
  std::error_code error;
  const fs::file_status status = fs::status(from, error);
  if (!error) fs::permissions(to, status.permissions(), error);
}

}  // namespace

bool would_replace_data(const fs::path& path) {
  std::error_code ignored;
  return !names_open_stream(behind_links(path)) && fs::is_regular_file(path, ignored) && !fs::is_empty(path, ignored);
}

NewFile::NewFile(const fs::path& path) : name_(path), path_(behind_links(path)), draft_(path_) {
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (status.type() == fs::file_type::none) refuse_to_write(name_, error.value());
  if (fs::is_directory(status)) throw FileError(name_, "it is a folder");
  if (fs::exists(status) && access(path_.c_str(), W_OK) != 0) refuse_to_write(name_, errno);
  if (!can_replace(path_)) return;
  draft_ = name_beside(path_, "part");
  open_to_write(draft_, name_);
  copy_permissions(path_, draft_);
}

NewFile::~NewFile() {
  if (draft_ != path_) std::remove(draft_.c_str());
}

void NewFile::commit() {
  if (draft_ == path_) return;
  if (std::error_code ignored; fs::exists(path_, ignored)) flush_to_disk(draft_, name_);
  const fs::path whole = std::exchange(draft_, path_);
  if (std::rename(whole.c_str(), path_.c_str()) != 0)
    throw FileError(name_, fmt::format("{}; the new file is {}", std::strerror(errno), whole.string()));
}

void require_writable(const fs::path& path) { const NewFile trial(path); }

NewStream::NewStream(const fs::path& path) : name_(path), draft_(path), file_(open_to_write(draft_.draft(), name_)) {}

void NewStream::write(std::string_view bytes) { put_bytes(file_.get(), bytes, name_); }

long NewStream::seek(long offset, int whence) {
  return std::fseek(file_.get(), offset, whence) == 0 ? std::ftell(file_.get()) : -1;
}

void NewStream::commit() {
  close_whole(std::move(file_), name_);
  draft_.commit();
}

void write_file(const fs::path& path, std::string_view bytes) {
  NewStream file(path);
  file.write(bytes);
  file.commit();
}

NewFileSet::~NewFileSet() {
  for (const Move& draft : drafts_) std::remove(draft.from.c_str());
}

void NewFileSet::write(const fs::path& path, std::string_view bytes) {
  const fs::path draft = name_beside(path, "part");
  {
    const std::lock_guard lock(mutex_);
    drafts_.push_back({draft, path});
  }
  write_draft(draft, bytes, path);
  if (!earlier_.empty()) flush_to_disk(draft, path);
}

void NewFileSet::commit() {
  if (drafts_.empty()) return;
  std::vector<Move> moves;
  moves.reserve(earlier_.size() + drafts_.size());
  for (const fs::path& path : earlier_) {
    if (std::error_code ignored; fs::exists(fs::symlink_status(path, ignored)))
      moves.push_back({path, name_beside(path, "old")});
  }
  const std::size_t set_aside = moves.size();
  moves.insert(moves.end(), drafts_.begin(), drafts_.end());
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (std::rename(moves[i].from.c_str(), moves[i].to.c_str()) == 0) continue;
    const int error = errno;
    for (std::size_t done = i; done > 0; --done) std::rename(moves[done - 1].to.c_str(), moves[done - 1].from.c_str());
    refuse_to_write(i < set_aside ? moves[i].from : moves[i].to, error);
  }
  drafts_.clear();
  for (std::size_t i = 0; i < set_aside; ++i) std::remove(moves[i].to.c_str());
}

GrowingFile::GrowingFile(const fs::path& path) : name_(path), path_(behind_links(path)), file_(nullptr, std::fclose) {
  std::error_code error;
  if (can_replace(path_) && !fs::is_empty(path_, error) && !error) {
    old_ = name_beside(path_, "old");
    if (std::rename(path_.c_str(), old_.c_str()) != 0) old_.clear();  // A file that is mounted by itself stays put.
  }
  try {
    file_ = open_to_write(path_, name_);
  } catch (const FileError&) {
    fs::rename(old_, path_, error);
    throw;
  }
  copy_permissions(old_, path_);
}

GrowingFile::~GrowingFile() {
  if (!old_.empty()) std::rename(old_.c_str(), path_.c_str());
}

void GrowingFile::append(std::string_view bytes) {
  const long before = std::ftell(file_.get());
  try {
    put_bytes(file_.get(), bytes, name_);
    empty_ = false;
  } catch (const FileError&) {
    std::error_code ignored;
    if (before >= 0 && !names_open_stream(path_)) fs::resize_file(path_, static_cast<std::uintmax_t>(before), ignored);
    throw;
  }
}

void GrowingFile::finish() {
  close_whole(std::move(file_), name_);
  if (!old_.empty() && !empty_) std::remove(std::exchange(old_, {}).c_str());
}

}  // namespace orrery::app
