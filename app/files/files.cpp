#include "files/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "cli/report.hpp"

namespace orrery::app {

namespace fs = std::filesystem;

void require_readable(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) throw FileError(path, std::strerror(errno));
  if (fs::is_directory(path)) throw FileError(path, "it is a folder");
  if (fs::is_regular_file(path) && fs::file_size(path) == 0) throw FileError(path, "the file is empty");
}

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  require_readable(path);
  const auto require_within = [&](std::uintmax_t size) {
    if (size > max_bytes) throw FileError(path, "the file is larger than " + std::to_string(max_bytes >> 20) + " MiB");
  };
  if (fs::is_regular_file(path)) require_within(fs::file_size(path));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw FileError(path, std::strerror(errno));
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
    require_within(bytes.size());
  }
  if (std::ferror(file.get()) != 0) throw FileError(path, std::strerror(errno));
  return bytes;
}

std::string read_start(const fs::path& path) { return read_block(path, 0); }

std::string read_block(const fs::path& path, std::uintmax_t offset) {
  std::string bytes(1 << 16, 0);
  std::ifstream file(path, std::ios::binary);
  if (offset > 0) file.seekg(static_cast<std::streamoff>(offset));
  bytes.resize(static_cast<std::size_t>(file.read(bytes.data(), std::ssize(bytes)).gcount()));
  return bytes;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> files;
  if (!fs::is_directory(folder, error)) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (std::error_code ignored; !entry.is_directory(ignored)) files.push_back(entry.path());
  }
  if (error) throw FileError(folder, error.message());
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> numbered_files_in(const fs::path& folder, const std::string& extension) {
  std::vector<fs::path> files = files_in(folder);
  std::erase_if(files, [&](const fs::path& file) {
    const std::string name = file.filename();
    const std::size_t digits = std::strspn(name.c_str(), "0123456789");
    const bool numbered = digits == 6 || (digits == 7 && name.front() != '0');  // Eight would be a date.
    return !numbered || name.substr(digits) != extension;
  });
  return files;
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  return error ? fs::absolute(path).lexically_normal() : real;
}

void make_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw FileError(path, "the folder cannot be made: " + error.message());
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

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string lower_case_extension(const fs::path& path) { return lower_case(path.extension().string()); }

}  // namespace orrery::app
