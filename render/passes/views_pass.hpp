// Fills the window with its background, the AR view and the panorama.
#pragma once

#include "gpu/program.hpp"
#include "layout.h"
#include "shaders.hpp"

namespace orrery::render {

/// An image, ready to be sampled, and where it goes. Without an image the place stays empty.
struct PlacedImage {
  const Image* image = nullptr;
  Rect area;
};

class ViewsPass {
 public:
  explicit ViewsPass(const Context& context) : program_(context, {.compute_shader = shaders::views_comp()}) {
    const std::uint32_t transparent = 0;
    nothing_ = Image::upload(context, {1, 1}, &transparent, kColourFormat, false);
  }

  void record(const Commands& commands, const PlacedImage& view, const PlacedImage& panorama, Image& window) const {
    program_.bind(commands);
    const auto place = [&](std::uint32_t binding, const PlacedImage& placed) {
      program_.bind_image(commands, binding, placed.image == nullptr ? nothing_ : *placed.image);
      const auto real = [](int value) { return static_cast<float>(value); };
      return layout::vec4{real(placed.area.left), real(placed.area.top), real(placed.area.size.width),
                          real(placed.area.size.height)};
    };
    program_.push(commands, layout::ViewConstants{place(1, view), place(2, panorama)});
    program_.fill(commands, window);
  }

 private:
  Program program_;
  Image nothing_;
};

}  // namespace orrery::render
