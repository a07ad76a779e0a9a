#include "orrery/mosaic.hpp"

#include "library/arguments.hpp"
#include "photos/mosaic_keyframes.hpp"
#include "system/choose_device.hpp"

namespace orrery {

struct Mosaic::State {
  /// The stitches take turns on one set, which keeps what they have matched.
  struct Shared {
    explicit Shared(const PhotoSetOptions& options) : set(options) {}

    std::mutex mutex;
    PhotoSet set;
  };

  State(const PhotoSetOptions& options, int width, int height)
      : shared(std::make_shared<Shared>(options)),
        keyframes(choose_device(options.backend), options, width, height),
        area(static_cast<std::size_t>(width) * height) {}

  void look_at(const ReadFrame& read) {
    std::vector<Rgba> pixels = read();
    Arguments("Mosaic").same_size("a frame", pixels.size(), area);
    keyframes.look_at(std::move(pixels));
  }

  std::shared_ptr<Shared> shared;
  MosaicKeyframes keyframes;
  std::size_t area;
};

Mosaic::Mosaic(PhotoSetOptions options, int width, int height) {
  Arguments("Mosaic").require(lesser(width, height) >= kMinImageSide && greater(width, height) <= kMaxImageSide,
                              "each side must be from 64 to 8192 pixels");
  options.motion = CameraMotion::kFlat;
  state_ = std::make_unique<State>(options, width, height);
}

Mosaic::Mosaic(Mosaic&& other) noexcept = default;
Mosaic& Mosaic::operator=(Mosaic&& other) noexcept = default;
Mosaic::~Mosaic() = default;

int Mosaic::revision() const { return state_->keyframes.count() + (state_->keyframes.last_adds() ? 1 : 0); }
bool Mosaic::full() const { return state_->keyframes.full(); }

void Mosaic::add_frame(const ReadFrame& read) {
  if (state_->keyframes.wants_frame()) state_->look_at(read);
}

Mosaic::Stitch Mosaic::stitch(const ReadFrame& last) {
  if (last && !full()) state_->look_at(last);
  if (last || state_->keyframes.last_adds()) state_->keyframes.keep_last();
  return [shared = state_->shared, photos = state_->keyframes.photos()](
             const PanoramaOptions& options, const WritePanorama& write) -> std::optional<Stitched> {
    if (photos.empty()) return std::nullopt;
    const std::lock_guard lock(shared->mutex);
    PhotoSet& set = shared->set;
    if (set.size() < std::ssize(photos)) set.add({photos.begin() + set.size(), photos.end()});
    std::vector<int> later;
    for (auto i = static_cast<int>(photos.size()); i < set.size(); ++i) later.push_back(i);
    const PhotoGroup group = set.solve(later).front();
    set.stitch(group, options, write);
    return Stitched{group, static_cast<int>(photos.size() - group.photos.size())};
  };
}

}  // namespace orrery
