#include "photos/piece_store.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <system_error>

namespace orrery {
namespace {

/// Not /tmp, which may be memory too.
std::string spill_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != 0 ? chosen : "/var/tmp";
}

void require(bool done) {
  if (done) return;
  const int cause = errno != 0 ? errno : ENOSPC;
  throw std::system_error(
      cause, std::generic_category(),
      "the photos' pixels could not be kept in " + spill_folder() + " (TMPDIR names another folder)");
}

std::FILE* open_nameless_file() {
  std::string name = spill_folder() + "/orrery-XXXXXX";
  const int descriptor = mkstemp(name.data());
  require(descriptor >= 0 && unlink(name.c_str()) == 0);
  std::FILE* file = fdopen(descriptor, "r+");
  require(file != nullptr);
  return file;
}

}  // namespace

int PieceStore::put(const Rgba* pixels, std::ptrdiff_t step, int width, int height) {
  int slot = 0;
  {
    const std::lock_guard lock(mutex_);
    slot = free_.empty() ? used_++ : free_.extract(free_.begin()).value();
    if (slot >= std::ssize(in_memory_) && !file_) file_.reset(open_nameless_file());
  }
  std::unique_ptr<Square> spilled;
  std::unique_ptr<Square>& square = slot < std::ssize(in_memory_) ? in_memory_[slot] : spilled;
  if (!square) square = std::make_unique<Square>();
  for (std::ptrdiff_t y = 0; y < height; ++y) std::copy_n(pixels + y * step, width, square->begin() + y * kSide);
  errno = 0;
  if (spilled) require(pwrite(fileno(file_.get()), spilled->data(), sizeof(Square), offset_of(slot)) == sizeof(Square));
  return slot;
}

void PieceStore::release(int slot) {
  const std::lock_guard lock(mutex_);
  free_.insert(slot);
}

void PieceStore::copy(int slot, const PixelRange& part, Device& device, Rgba* to, std::size_t step) {
  std::unique_ptr<Square> spilled;
  if (slot >= std::ssize(in_memory_)) {
    spilled = std::make_unique<Square>();
    require(pread(fileno(file_.get()), spilled->data(), sizeof(Square), offset_of(slot)) == sizeof(Square));
  }
  const ColourImage square{(spilled ? spilled : in_memory_[slot])->data(), kSide, kSide};
  device.copy_rows(to, step * sizeof(Rgba), &square(part.left, part.top), kSide * sizeof(Rgba),
                   part.width * sizeof(Rgba), part.height);
  if (spilled) device.wait();
}

}  // namespace orrery
