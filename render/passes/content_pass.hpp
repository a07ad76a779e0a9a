// Draws the models, with depth, into a transparent layer, as an ideal pinhole would see them.
#pragma once

#include <map>

#include "gpu/program.hpp"
#include "renderer.hpp"

namespace orrery::render {

/// Multisampled, with premultiplied alpha.
struct ContentLayer {
  Image samples;
  Buffer bounds;  ///< A `layout::ContentBounds`, and a mark for each tile.
};

/// Clearing and resolving a whole multisampled frame costs far more than drawing a model, both on the CPU and on cards
/// built for compute. So only the part that the models may cover is read; the host does not know the pose, so a shader
/// finds that part. And only the tiles in which something was read are cleared, so each layer must be composed.
class ContentPass {
 public:
  /// For a `fisheye` the layer is a pyramid, as `layout::kLean` describes.
  ContentPass(const Context& context, Size size, bool fisheye, std::vector<Content> contents);

  /// Returns the layer, ready to be read.
  const ContentLayer& record(const Commands& commands, const Buffer& frame, double seconds);

 private:
  /// In the order of drawing.
  enum class Coverage { kOpaque, kMasked, kBlended };

  struct LoadedTexture {
    Image image;
    vk::raii::Sampler sampler;
  };

  struct LoadedModel {
    Buffer vertices, indices;
    std::vector<LoadedTexture> textures;
  };

  const Program& program_for(Coverage coverage) const { return coverage == Coverage::kOpaque ? opaque_ : transparent_; }
  static LoadedTexture load(const Context& context, const Texture& texture);
  void find_bounds(const Commands& commands, const Buffer& frame,
                   const std::vector<std::vector<PosedPrimitive>>& posed) const;
  void draw_face(const Commands& commands, const Buffer& frame, const std::vector<std::vector<PosedPrimitive>>& posed,
                 glm::vec2 lean) const;
  void draw(const Commands& commands, std::uint32_t target, const std::vector<PosedPrimitive>& posed, Coverage coverage,
            glm::vec2 lean) const;

  bool fisheye_;
  Size tiles_;
  std::uint32_t drawing_ = 0;
  Program bound_, clear_, opaque_, transparent_;
  ContentLayer layer_;
  Image depth_;
  LoadedTexture white_;
  std::vector<Content> contents_;
  std::map<const Model*, LoadedModel> models_;
};

}  // namespace orrery::render
