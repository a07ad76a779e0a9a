#include "model/specular_glossiness.hpp"

#include <algorithm>
#include <glm/gtc/color_space.hpp>
#include <glm/packing.hpp>

namespace orrery::render {
namespace {

constexpr float kDielectric = 0.04F;  ///< What all but a metal reflects, seen squarely.

struct Metal {
  glm::vec4 base_colour;
  float metallic;
};

float perceived_brightness(glm::vec3 colour) { return std::sqrt(glm::dot(colour * colour, {0.299F, 0.587F, 0.114F})); }

/// Solves diffuse (1 - max specular) = base (1 - 0.04) (1 - m) and specular = mix(0.04, base, m), for the brightness.
Metal solve_metal(glm::vec4 diffuse, glm::vec3 specular) {
  constexpr float kTiny = 1e-6F;
  const glm::vec3 scattered =
      glm::vec3(diffuse) * (1 - std::max({specular.r, specular.g, specular.b})) / (1 - kDielectric);
  const float c = kDielectric - perceived_brightness(specular);
  const float b = perceived_brightness(scattered) - c - kDielectric;
  const float metallic = c >= 0 ? 0 : std::min((std::sqrt(b * b - 4 * kDielectric * c) - b) / (2 * kDielectric), 1.0F);
  const glm::vec3 by_diffuse = scattered / std::max(1 - metallic, kTiny);
  const glm::vec3 by_specular = (specular - kDielectric * (1 - metallic)) / std::max(metallic, kTiny);
  return {{glm::clamp(glm::mix(by_diffuse, by_specular, metallic * metallic), 0.0F, 1.0F), diffuse.a}, metallic};
}

/// In linear light, at the place that (x, y) has in a texture of that `size`. White if there is none.
glm::vec4 texel_at(const Texture* texture, std::size_t x, std::size_t y, Size size) {
  static const std::array<float, 256> kLinear = [] {
    std::array<float, 256> table{};
    for (std::size_t i = 0; i < table.size(); ++i)
      table[i] = glm::convertSRGBToLinear(glm::vec3(static_cast<float>(i) / 255)).x;
    return table;
  }();
  if (texture == nullptr) return glm::vec4(1);
  const auto [width, height] = texture->size;
  const std::uint32_t texel = texture->rgba[y * height / size.height * width + x * width / size.width];
  return {kLinear[texel & 255], kLinear[texel >> 8 & 255], kLinear[texel >> 16 & 255],
          static_cast<float>(texel >> 24) / 255};
}

}  // namespace

void convert_to_metallic_roughness(const SpecularGlossiness& given, Material& material,
                                   std::vector<Texture>& textures) {
  const auto texture_of = [&](const TextureUse& use) { return use.texture < 0 ? nullptr : &textures.at(use.texture); };
  const Texture* diffuse = texture_of(given.diffuse_texture);
  const Texture* shine = texture_of(given.specular_glossiness_texture);
  const Metal plain = solve_metal(given.diffuse, given.specular_glossiness);
  if (shine == nullptr && (diffuse == nullptr || plain.metallic == 0)) {
    material.base_colour = plain.base_colour;
    material.metallic = plain.metallic;
    material.roughness = 1 - given.specular_glossiness.a;
    material.textures[layout::kBaseColourTexture] = given.diffuse_texture;
    return;
  }

  // The two are taken to lie alike on the surface, as they do when one tool has painted both.
  TextureUse use = diffuse != nullptr ? given.diffuse_texture : given.specular_glossiness_texture;
  Texture colour = textures.at(use.texture);
  Texture metal = colour;
  metal.srgb = false;
  const auto width = static_cast<std::size_t>(colour.size.width);
  for (std::size_t i = 0; i < colour.rgba.size(); ++i) {
    const glm::vec4 specular = given.specular_glossiness * texel_at(shine, i % width, i / width, colour.size);
    const Metal own = solve_metal(given.diffuse * texel_at(diffuse, i % width, i / width, colour.size), specular);
    colour.rgba[i] = glm::packUnorm4x8(glm::convertLinearToSRGB(own.base_colour));
    metal.rgba[i] = glm::packUnorm4x8({0, 1 - specular.a, own.metallic, 1});
  }
  material.base_colour = glm::vec4(1);
  material.metallic = material.roughness = 1;
  use.texture = static_cast<int>(textures.size());
  material.textures[layout::kBaseColourTexture] = use;
  ++use.texture;
  material.textures[layout::kMetallicRoughnessTexture] = use;
  textures.push_back(std::move(colour));
  textures.push_back(std::move(metal));
}

}  // namespace orrery::render
