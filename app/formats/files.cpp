#include "formats/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "report.hpp"

namespace orrery::app {

namespace fs = std::filesystem;

namespace {

bool names_open_stream(const fs::path& path) {
  return path == "/dev/stdout" || path == "/dev/stderr" || path.parent_path() == "/dev/fd";
}

}  // namespace

void require_readable(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) throw FileError(path, std::strerror(errno));
  if (fs::is_directory(path)) throw FileError(path, "it is a folder");
  if (fs::is_regular_file(path) && fs::file_size(path) == 0) throw FileError(path, "the file is empty");
}

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  require_readable(path);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw FileError(path, std::strerror(errno));
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
    if (bytes.size() > max_bytes)
      throw FileError(path, "the file is larger than " + std::to_string(max_bytes >> 20) + " MiB");
  }
  if (std::ferror(file.get()) != 0) throw FileError(path, std::strerror(errno));
  return bytes;
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw FileError(path, "it is a folder");
  const fs::path place = fs::exists(path, ignored) ? path : fs::absolute(path).parent_path() / ".";
  if (access(place.c_str(), W_OK) != 0)
    throw FileError(path, std::string("cannot be written: ") + std::strerror(errno));
}

void make_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw FileError(path, "the folder cannot be made: " + error.message());
}

void write_file(const fs::path& path, std::string_view bytes) {
  // A link, a pipe or a device must be written through, not replaced.
  const fs::file_status status = fs::symlink_status(path);
  if (fs::exists(status) && !fs::is_regular_file(status)) return GrowingFile(path).append(bytes);
  const fs::path partial = path.string() + "." + std::to_string(getpid()) + ".part";
  try {
    GrowingFile(partial, path).append(bytes);
    if (std::rename(partial.c_str(), path.c_str()) != 0) throw FileError(path, std::strerror(errno));
  } catch (...) {
    std::remove(partial.c_str());
    throw;
  }
}

fs::path unused_name_like(const fs::path& model, const std::vector<fs::path>& taken) {
  for (int number = 1;; ++number) {
    fs::path name = model.parent_path() /
                    model.stem().concat("-").concat(std::to_string(number)).concat(model.extension().string());
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(name, ignored)) && std::ranges::count(taken, name) == 0) return name;
  }
}

std::string natural_key(const std::string& name) {
  constexpr std::size_t kWidth = 32;
  std::string key;
  for (std::size_t i = 0; i < name.size();) {
    const std::size_t digits = std::strspn(&name[i], "0123456789");
    if (digits == 0) {
      key += static_cast<char>(std::tolower(static_cast<unsigned char>(name[i++])));
    } else {
      key.append(kWidth - std::min(digits, kWidth), '0').append(name, i, digits);
      i += digits;
    }
  }
  return key;
}

std::string lower_case_extension(const fs::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return extension;
}

std::string shell_word(const fs::path& path) {
  std::string word = "'";
  for (const char c : path.string()) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "orrery-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw FileError(name, std::strerror(errno));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

GrowingFile::GrowingFile(const fs::path& path, std::string shown_as)
    : name_(std::move(shown_as)), file_(std::fopen(path.c_str(), names_open_stream(path) ? "ab" : "wb"), std::fclose) {
  if (!file_) throw FileError(name_, std::string("cannot be written: ") + std::strerror(errno));
}

void GrowingFile::append(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() || std::fflush(file_.get()) != 0)
    throw FileError(name_, std::strerror(errno));
}

}  // namespace orrery::app
