// Draws the models, with depth, into a transparent layer, as an ideal pinhole would see them.
#pragma once

#include <map>

#include "gpu/program.hpp"
#include "renderer.hpp"

namespace orrery::render {

/// Multisampled, with premultiplied alpha, and meaningful only within the bounds.
struct ContentLayer {
  Image samples;
  Buffer bounds;  ///< A `layout::ContentBounds`.
};

/// Clearing and resolving a whole multisampled frame costs far more than drawing a model, both on the CPU and on cards
/// built for compute. So only the part that the models may cover is cleared. The host does not know the pose, so a
/// shader finds that part.
class ContentPass {
 public:
  /// For a `fisheye` the layer is a pyramid, as `layout::kLean` describes.
  ContentPass(const Context& context, Size size, bool fisheye, std::vector<Content> contents);

  /// Returns the layer, ready to be read.
  const ContentLayer& record(const Commands& commands, const Buffer& frame, double seconds);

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
  void find_bounds(const Commands& commands, const Buffer& frame,
                   const std::vector<std::vector<PosedPrimitive>>& posed) const;
  void draw_face(const Commands& commands, const std::vector<std::vector<PosedPrimitive>>& posed, glm::vec2 lean) const;
  void draw(const Commands& commands, std::uint32_t target, const std::vector<PosedPrimitive>& posed, bool blended,
            glm::vec2 lean) const;

  bool fisheye_;
  Program bound_, clear_, program_;
  ContentLayer layer_;
  Image depth_;
  LoadedTexture white_;
  std::vector<Content> contents_;
  std::map<const Model*, LoadedModel> models_;
};

}  // namespace orrery::render
