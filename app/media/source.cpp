#include "media/source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "cli/report.hpp"
#include "files/descriptor.hpp"
#include "files/files.hpp"
#include "media/decoded_source.hpp"

namespace orrery::app {
namespace {

/// Waits in short steps, so that a silent pipe cannot keep the program from ending.
int read_pipe(int pipe, std::uint8_t* buffer, int size, const std::atomic<bool>& cancelled) {
  pollfd input{pipe, POLLIN, 0};
  while (poll(&input, 1, 100) <= 0) {
    if (cancelled) return AVERROR_EXIT;
  }
  const ssize_t count = read(pipe, buffer, static_cast<std::size_t>(size));
  if (count < 0) return AVERROR(errno);
  return count == 0 ? AVERROR_EOF : static_cast<int>(count);
}

DecoderInput pipe_input(const std::string& name, int descriptor, const std::atomic<bool>& cancelled) {
  if (descriptor < 0) throw FileError(name, std::strerror(errno));
  return {.name = name,
          .read = [pipe = std::make_shared<FileDescriptor>(descriptor), &cancelled](std::uint8_t* buffer, int size) {
            return read_pipe(pipe->get(), buffer, size, cancelled);
          }};
}

DecoderInput input_for(const std::string& name, const std::atomic<bool>& cancelled) {
  if (name == "-") return pipe_input("standard input", dup(STDIN_FILENO), cancelled);
  std::error_code ignored;
  if (std::filesystem::is_fifo(name, ignored))
    return pipe_input(name, open(name.c_str(), O_RDONLY | O_CLOEXEC), cancelled);
  return file_input(file_named(name));
}

}  // namespace

bool is_avif_sequence(const std::string& file) { return read_start(file).find("ftypavis") == 4; }

void refuse_wish(const ModeWish& wish) {
  if (wish.size || wish.rate) throw UsageError("--size is for a camera, and --fps for a camera or a folder");
}

std::string webcam_named(const std::string& name) {
  if (!name.empty() && std::ranges::all_of(name, [](char c) { return c >= '0' && c <= '9'; }))
    return "/dev/video" + name;
  std::error_code ignored;
  return name.starts_with("/dev/video") || name.starts_with("/dev/v4l/") ||
                 std::filesystem::is_character_file(name, ignored)
             ? name
             : "";
}

std::string file_named(const std::string& name) {
  if (name == "-") return "/dev/stdin";
  if (std::error_code ignored; name.find("://") == std::string::npos || std::filesystem::exists(name, ignored))
    return name;
  return name.starts_with("file://") ? name.substr(7) : "";
}

std::string short_name(const std::string& name) {
  const std::string file = std::filesystem::path(name).filename();
  return file.empty() || file_named(name).empty() ? display_name(name) : file;
}

std::unique_ptr<Source> open_source(const std::string& name, const SourceOptions& options) {
  std::error_code ignored;
  const bool folder = std::filesystem::is_directory(name, ignored);
  if (const std::string device = webcam_named(name); !folder && !device.empty()) return open_webcam(device, options);
  refuse_wish(folder ? ModeWish{options.mode.size} : options.mode);
  if (folder) return open_folder(name, options.mode.rate.value_or(SourceInfo().frame_rate));
  const std::string file = file_named(name);
  if (file.empty()) return open_stream(name, options);
  if (names_image(file) && !std::filesystem::is_fifo(file, ignored) && !is_avif_sequence(file)) return open_photo(file);
  return std::make_unique<DecodedSource>(
      [&](const std::atomic<bool>& cancelled) { return input_for(name, cancelled); });
}

}  // namespace orrery::app
