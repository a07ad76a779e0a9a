#include "model/picture.hpp"

namespace orrery::render {

Model picture_model(Texture picture, float pixel_aspect) {
  const float height =
      static_cast<float>(picture.size.height) / (pixel_aspect * static_cast<float>(picture.size.width));
  Model model{.indices = {0, 1, 2, 2, 1, 3}, .nodes = {Node{.mesh = 0}}, .is_picture = true};
  Primitive rectangle{.index_count = 6, .vertex_count = 4, .has_normals = true};
  for (const glm::vec2 uv : {glm::vec2(0, 0), glm::vec2(0, 1), glm::vec2(1, 0), glm::vec2(1, 1)}) {
    model.vertices.push_back({.position = {uv.x - 0.5F, 0, (uv.y - 0.5F) * height}, .normal = {0, 1, 0}, .uv = uv});
    rectangle.box.add(model.vertices.back().position);
  }
  model.meshes = {{rectangle}};
  model.materials = {{.metallic = 0, .alpha_mode = AlphaMode::kBlend, .unlit = true, .double_sided = true}};
  model.materials.front().textures[layout::kBaseColourTexture].texture = 0;
  picture.wrap_u = picture.wrap_v = Wrap::kClamp;
  model.textures.push_back(std::move(picture));
  return model;
}

}  // namespace orrery::render
