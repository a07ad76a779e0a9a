// glTF's older material, as the one that is drawn.
#pragma once

#include "model/model.hpp"

namespace orrery::render {

struct SpecularGlossiness {
  glm::vec4 diffuse, specular_glossiness;
  TextureUse diffuse_texture, specular_glossiness_texture;  ///< Both in sRGB.
};

/// Sets the material's colour, metalness and roughness. Where those vary, it adds two textures.
void convert_to_metallic_roughness(const SpecularGlossiness& given, Material& material, std::vector<Texture>& textures);

}  // namespace orrery::render
