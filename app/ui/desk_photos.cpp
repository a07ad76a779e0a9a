// The desk's set of photos.
#include <algorithm>

#include "files/files.hpp"
#include "ui/desk.hpp"

namespace orrery::app {

void Desk::open_photos(std::vector<std::string> paths) {
  later("", [this, paths = std::move(paths)]() mutable {
    const bool of_source = paths == loop.source().images || paths == loop.options().photos;
    std::ranges::sort(paths, {}, natural_key);
    if (!photo_draft) {
      // The loop's calibration and mask are of its own source.
      const PhotoDraft::Choices choices{.flat = loop.setup().track == TrackMode::kFlat,
                                        .crop = loop.options().crop,
                                        .projection = loop.settings.projection};
      photo_draft = std::make_unique<PhotoDraft>(choices, of_source ? TrackingChoice(loop.setup()) : TrackingChoice{},
                                                 loop.tracker().backend());
    }
    std::vector<std::string>& all = photo_draft->choices.paths;
    for (const std::string& path : paths) {
      if (std::ranges::count(all, path) == 0) all.push_back(path);
    }
  });
}

void Desk::save_photos() {
  later("", [this] {
    if (photo_draft) saver.save(saver.panorama_example(), photo_draft->saving(panorama_wish(loop.options(), {})));
  });
}

void Desk::close_photos() {
  later("Closing the photos", [this] { photo_draft.reset(); });
}

bool Desk::poll_previews() {
  bool news = photo_draft && photo_draft->poll();
  notices.attempt([&] { news = mosaic_preview.poll(loop.mosaic()) || news; });
  return news;
}

}  // namespace orrery::app
