#include <algorithm>

#include "model/gltf_parts.hpp"

namespace orrery::render {
namespace {

constexpr std::size_t kMaxVertices = 30'000'000;
constexpr std::size_t kMaxTriangles = 30'000'000;
constexpr std::size_t kMaxDrawnParts = 1'000'000;
constexpr std::size_t kMaxAnimationValues = 50'000'000;
constexpr int kMaxTextureSide = 16384;

class Allowance {
 public:
  Allowance(std::size_t most, const char* what) : most_(most), what_(what) {}

  void spend(std::size_t amount) {
    if (amount > most_ - spent_) throw std::runtime_error("it has more than " + std::to_string(most_) + " " + what_);
    spent_ += amount;
  }

 private:
  std::size_t most_, spent_ = 0;
  const char* what_;
};

std::size_t count_of(const tinygltf::Model& file, int accessor) {
  return referred(file.accessors, accessor, "accessor").count;
}

/// A mesh counts once for each node that draws it.
void check_meshes(const tinygltf::Model& file) {
  Allowance vertices(kMaxVertices, "vertices");
  Allowance triangles(kMaxTriangles, "triangles");
  Allowance parts(kMaxDrawnParts, "primitives");
  std::vector<std::size_t> uses(file.meshes.size());
  for (const tinygltf::Node& node : file.nodes) {
    if (node.mesh >= 0 && node.mesh < std::ssize(uses)) ++uses[node.mesh];
  }
  for (std::size_t mesh = 0; mesh < uses.size(); ++mesh) {
    for (const tinygltf::Primitive& primitive : file.meshes[mesh].primitives) {
      const auto position = primitive.attributes.find("POSITION");
      if (position == primitive.attributes.end()) continue;
      const std::size_t corners = count_of(file, primitive.indices >= 0 ? primitive.indices : position->second);
      const bool shares =
          primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP || primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN;
      for (std::size_t use = 0; use < std::max<std::size_t>(uses[mesh], 1); ++use) {
        parts.spend(1);
        triangles.spend(shares ? corners : corners / 3);
      }
      vertices.spend(count_of(file, position->second));
    }
  }
}

void check_motion(const tinygltf::Model& file) {
  Allowance values(kMaxAnimationValues, "values in its animations and skins");
  for (const tinygltf::Animation& animation : file.animations) {
    for (const tinygltf::AnimationChannel& channel : animation.channels) {
      const tinygltf::AnimationSampler& sampler = referred(animation.samplers, channel.sampler, "animation sampler");
      for (const int accessor : {sampler.input, sampler.output}) values.spend(count_of(file, accessor));
    }
  }
  for (const tinygltf::Skin& skin : file.skins) {
    for (int column = 0; column < 4 && skin.inverseBindMatrices >= 0; ++column)
      values.spend(count_of(file, skin.inverseBindMatrices));
  }
}

void check_textures(const tinygltf::Model& file) {
  Allowance pixels(kMaxTexturePixels, "pixels in its textures");
  for (const tinygltf::Texture& texture : file.textures) {
    if (texture.source < 0 || texture.source >= std::ssize(file.images)) continue;
    const int width = std::max(file.images[texture.source].width, 0);
    const int height = std::max(file.images[texture.source].height, 0);
    if (std::max(width, height) > kMaxTextureSide) {
      throw std::runtime_error("it has a texture of " + std::to_string(width) + "x" + std::to_string(height) +
                               ", and no side may pass " + std::to_string(kMaxTextureSide) + " pixels");
    }
    pixels.spend(static_cast<std::size_t>(width) * static_cast<std::size_t>(height));
  }
}

}  // namespace

void check_limits(const tinygltf::Model& file) {
  check_meshes(file);
  check_motion(file);
  check_textures(file);
}

}  // namespace orrery::render
