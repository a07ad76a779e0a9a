// Draws the models, with depth, into a transparent layer, as an ideal pinhole would see them.
#pragma once

#include <map>

#include "gpu/program.hpp"
#include "renderer.hpp"

namespace orrery::render {

class ContentPass {
 public:
  ContentPass(const Context& context, Size size, std::vector<Content> contents);

  /// Returns the layer, ready to be sampled. Its alpha is premultiplied.
  const Image& record(const Commands& commands, const Buffer& frame, double seconds);

 private:
  struct LoadedTexture {
    Image image;
    vk::raii::Sampler sampler;
  };

  struct LoadedModel {
    Buffer vertices, indices;
    std::vector<LoadedTexture> textures;
  };

  static LoadedTexture load(const Context& context, const Texture& texture);
  void draw(const Commands& commands, std::uint32_t target, double seconds, bool blended) const;

  Program program_;
  Image samples_, depth_, layer_;
  LoadedTexture white_;
  std::vector<Content> contents_;
  std::map<const Model*, LoadedModel> models_;
};

}  // namespace orrery::render
