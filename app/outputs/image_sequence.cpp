#include "outputs/image_sequence.hpp"

#include <fmt/format.h>

#include "files/files.hpp"

namespace orrery::app {

namespace fs = std::filesystem;

ImageSequence::ImageSequence(fs::path folder, std::vector<fs::path> earlier) : folder_(std::move(folder)) {
  make_folder(folder_);
  require_writable(path_of(0));
  if (!earlier.empty()) set_.emplace(std::move(earlier));
}

fs::path ImageSequence::path_of(long frame) const { return folder_ / fmt::format("{:06}.png", frame); }

void ImageSequence::add(long frame, std::function<std::string()> encode) { add(path_of(frame), std::move(encode)); }

void ImageSequence::add(const fs::path& file, std::function<std::string()> encode) {
  if (given_up_) return;
  attempt([&] {
    encoders_.start([this, file, encode = std::move(encode)] {
      const std::string bytes = encode();
      set_ ? set_->write(file, bytes) : write_file(file, bytes);
    });
  });
}

void ImageSequence::finish() {
  attempt([&] { encoders_.finish(); });
  if (set_) set_->commit();
}

void ImageSequence::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception&) {
    given_up_ = set_.has_value();
    set_.reset();
    throw;
  }
}

}  // namespace orrery::app
