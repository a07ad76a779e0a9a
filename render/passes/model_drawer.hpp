// Holds the models on the device, poses them, and draws their primitives: for the camera, or into their shadows.
#pragma once

#include <map>

#include "gpu/program.hpp"
#include "model/pose.hpp"
#include "renderer.hpp"

namespace orrery::render {

constexpr vk::Format kHeightFormat = vk::Format::eR16Sfloat;

/// What the content's shaders read besides the models.
struct Surroundings {
  const Buffer& bounds;
  const Image& light;
  const Image& heights;  ///< Of the highest part that each ray of the lamp meets. Not read while shadows are drawn.
  const Buffer& frame;
  const Image& depth;  ///< Of the real surfaces.
};

class ModelDrawer {
 public:
  explicit ModelDrawer(const Context& context);

  /// Uploads the models that are new, and frees those that are gone. No drawing may be under way.
  void load(const std::vector<Content>& contents);

  /// Of contents that were loaded, for the draws that follow. No drawing may be under way.
  void pose(const std::vector<Content>& contents, double seconds);
  /// Records the upload of those contents' frames that are new. No drawing may be under way.
  void take_frames(const Commands& commands, const std::vector<Content>& contents);
  /// For each target.
  const std::vector<PosedModel>& posed() const { return posed_; }

  /// Opaque parts first, and then blended ones from the farthest to the nearest.
  void draw(const Commands& commands, const Surroundings& surroundings, glm::vec2 lean) const;
  /// The same, into a window of this format, which must stay the same. `scale` is from the view to clip space.
  void draw_from_outside(const Commands& commands, const Surroundings& surroundings, vk::Format format,
                         glm::vec2 scale);
  /// Each target's goes in a square of its own, side by side.
  void draw_shadows(const Commands& commands, const Surroundings& surroundings, int side) const;

 private:
  struct LoadedTexture {
    Image image;
    vk::raii::Sampler sampler;
  };

  struct LoadedModel {
    Buffer vertices, indices, morphs, materials;
    std::vector<LoadedTexture> textures;
    std::shared_ptr<const Texture> frame;  ///< That has replaced a picture's texture,
    Buffer staging;                        ///< through this.
  };

  struct Draw {
    const Model* model;
    const LoadedModel* loaded;
    const PosedPrimitive* part;
    layout::PrimitiveConstants constants;
    float order;
  };

  /// What is bound, so that it is not bound again.
  struct Bound {
    const Program* program = nullptr;
    const LoadedModel* model = nullptr;
    const Material* material = nullptr;
  };

  using ProgramKey = std::pair<std::uint32_t, Topology>;

  /// `purpose` is zero, `layout::kCastsShadow` or `layout::kFromOutside`.
  static ProgramKey key_of(const Model& model, const Primitive& primitive, bool skinned, std::uint32_t purpose);
  LoadedTexture upload(const Texture& texture) const;
  LoadedModel upload(const Model& model) const;
  void make_programs(const Model& model);
  void add_draws(std::uint32_t target, const Content& content, std::vector<glm::vec4>& pose);
  void draw_all(const Commands& commands, const Surroundings& surroundings, std::uint32_t purpose,
                glm::vec2 lean) const;
  void prepare(const Commands& commands, const Surroundings& surroundings, const Draw& draw, std::uint32_t purpose,
               glm::vec2 lean, Bound& bound) const;

  const Context& context_;
  LoadedTexture white_;  ///< Its sampler is trilinear, and serves the light too.
  std::map<ProgramKey, Program> programs_;
  std::map<std::shared_ptr<const Model>, LoadedModel> models_;
  Buffer pose_;
  std::vector<PosedModel> posed_;
  std::vector<Draw> draws_;
};

}  // namespace orrery::render
