#include <algorithm>
#include <span>

#include "model/gltf_parts.hpp"
#include "model/specular_glossiness.hpp"

namespace orrery::render {
namespace {

Wrap to_wrap(int mode) {
  if (mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE) return Wrap::kClamp;
  return mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Wrap::kMirror : Wrap::kRepeat;
}

/// A member of an extension that is a number or a list of numbers, as far as it is there.
glm::vec4 member(const tinygltf::ExtensionMap& extensions, const char* extension, const char* key, glm::vec4 value) {
  const auto found = extensions.find(extension);
  if (found == extensions.end() || !found->second.Has(key)) return value;
  const tinygltf::Value& given = found->second.Get(key);
  for (int i = 0; i < (given.IsArray() ? std::min(static_cast<int>(given.ArrayLen()), 4) : 1); ++i) {
    const tinygltf::Value& number = given.IsArray() ? given.Get(i) : given;
    if (!number.IsNumber()) throw std::runtime_error(std::string(extension) + "'s " + key + " is not a number");
    value[i] = static_cast<float>(number.GetNumberAsDouble());
  }
  return value;
}

Texture decode_texture(const tinygltf::Model& file, const tinygltf::Image& image, const ImageDecoder& images) {
  const std::span<const unsigned char> bytes =
      image.bufferView >= 0 ? bytes_of_view(file, image.bufferView) : image.image;
  try {
    if (image.width > 0 && image.height > 0) return images.decode(std::as_bytes(bytes));
  } catch (const std::runtime_error&) {  // As for one that has no size.
  }
  throw std::runtime_error("its image '" + first_line(image.name.empty() ? image.uri : image.name) +
                           "' is missing or unreadable");
}

int whole_member(const tinygltf::Value& object, const char* key, int otherwise) {
  return object.Has(key) && object.Get(key).IsInt() ? object.Get(key).GetNumberAsInt() : otherwise;
}

}  // namespace

int MaterialReader::add(int index) {
  const auto [place, added] = materials_.emplace(index, static_cast<int>(model_.materials.size()));
  if (!added) return place->second;
  const tinygltf::Material source = index < 0 ? tinygltf::Material() : referred(file_.materials, index, "material");
  const tinygltf::PbrMetallicRoughness& pbr = source.pbrMetallicRoughness;
  const auto use_of = [&](const auto& info, bool srgb) {
    return use(info.index, info.texCoord, info.extensions, srgb);
  };
  Material material{.base_colour = or_default(pbr.baseColorFactor, glm::vec4(1)),
                    .emissive = member(source.extensions, kEmissiveExtension, "emissiveStrength", glm::vec4(1)).x *
                                or_default(source.emissiveFactor, glm::vec4(0)),
                    .metallic = static_cast<float>(pbr.metallicFactor),
                    .roughness = static_cast<float>(pbr.roughnessFactor),
                    .normal_scale = static_cast<float>(source.normalTexture.scale),
                    .occlusion_strength = static_cast<float>(source.occlusionTexture.strength),
                    .unlit = source.extensions.contains(kUnlitExtension),
                    .double_sided = source.doubleSided};
  // A file that does not require it must give the usual material too.
  const bool has_usual = pbr.baseColorTexture.index >= 0 || source.values.contains("baseColorFactor");
  const bool required = std::ranges::count(file_.extensionsRequired, kGlossinessExtension) > 0;
  if (source.extensions.contains(kGlossinessExtension) && (required || !has_usual)) {
    take_specular_glossiness(source.extensions, material);
  } else {
    material.textures[layout::kBaseColourTexture] = use_of(pbr.baseColorTexture, true);
    if (!material.unlit)
      material.textures[layout::kMetallicRoughnessTexture] = use_of(pbr.metallicRoughnessTexture, false);
  }
  if (!material.unlit) {
    material.textures[layout::kNormalTexture] = use_of(source.normalTexture, false);
    material.textures[layout::kOcclusionTexture] = use_of(source.occlusionTexture, false);
    material.textures[layout::kEmissiveTexture] = use_of(source.emissiveTexture, true);
  }
  if (source.alphaMode == "BLEND") material.alpha_mode = AlphaMode::kBlend;
  if (source.alphaMode == "MASK") {
    material.alpha_mode = AlphaMode::kMask;
    material.alpha_cutoff = static_cast<float>(source.alphaCutoff);
  }
  model_.materials.push_back(material);
  return place->second;
}

void MaterialReader::take_specular_glossiness(const tinygltf::ExtensionMap& extensions, Material& material) {
  const tinygltf::Value& given = extensions.at(kGlossinessExtension);
  const auto factor = [&](const char* key) { return member(extensions, kGlossinessExtension, key, glm::vec4(1)); };
  const auto use_of = [&](const char* key) {
    if (!given.Has(key)) return TextureUse{};
    const tinygltf::Value& info = given.Get(key);
    const bool extended = info.Has("extensions") && info.Get("extensions").IsObject();
    return use(whole_member(info, "index", -1), whole_member(info, "texCoord", 0),
               extended ? info.Get("extensions").Get<tinygltf::Value::Object>() : tinygltf::ExtensionMap{}, true);
  };
  convert_to_metallic_roughness(
      {.diffuse = factor("diffuseFactor"),
       .specular_glossiness = {glm::vec3(factor("specularFactor")), factor("glossinessFactor").x},
       .diffuse_texture = use_of("diffuseTexture"),
       .specular_glossiness_texture = use_of("specularGlossinessTexture")},
      material, model_.textures);
  std::size_t pixels = 0;
  for (const Texture& texture : model_.textures) pixels += texture.rgba.size();
  if (pixels > kMaxTexturePixels)
    throw std::runtime_error("it has more than " + std::to_string(kMaxTexturePixels) + " pixels in its textures");
}

TextureUse MaterialReader::use(int texture, int uv_set, const tinygltf::ExtensionMap& extensions, bool srgb) {
  if (texture < 0) return {};
  if (referred(file_.textures, texture, "texture").source < 0) {
    model_.warnings.emplace_back("textures that name no image in a known format are not drawn");
    return {};
  }
  const auto transform = [&](const char* key, float otherwise) {
    return glm::vec2(member(extensions, kTransformExtension, key, glm::vec4(otherwise)));
  };
  const float set = transform("texCoord", static_cast<float>(uv_set)).x;
  if (set != 0 && set != 1) {
    model_.warnings.emplace_back("textures that need a third set of coordinates are not drawn");
    return {};
  }
  const float angle = transform("rotation", 0).x;
  const glm::vec2 scale = transform("scale", 1);
  return {add_texture(texture, srgb),
          set == 1,
          {scale.x * glm::vec2(std::cos(angle), -std::sin(angle)),
           scale.y * glm::vec2(std::sin(angle), std::cos(angle)), transform("offset", 0)}};
}

int MaterialReader::add_texture(int index, bool srgb) {
  const auto [place, added] = textures_.emplace(std::pair(index, srgb), static_cast<int>(model_.textures.size()));
  if (!added) return place->second;
  const tinygltf::Texture& source = referred(file_.textures, index, "texture");
  const tinygltf::Image& image = referred(file_.images, source.source, "image");
  Texture& texture = model_.textures.emplace_back(decode_texture(file_, image, images_));
  texture.srgb = srgb;
  if (source.sampler >= 0) {
    const tinygltf::Sampler& sampler = referred(file_.samplers, source.sampler, "sampler");
    texture.wrap_u = to_wrap(sampler.wrapS);
    texture.wrap_v = to_wrap(sampler.wrapT);
    texture.nearest = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST;
  }
  return place->second;
}

}  // namespace orrery::render
