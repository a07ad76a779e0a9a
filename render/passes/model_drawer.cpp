#include "passes/model_drawer.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "shaders.hpp"

namespace orrery::render {
namespace {

using BufferUsage = vk::BufferUsageFlagBits;

/// No device needs a coarser alignment of its uniforms.
struct alignas(256) MaterialSlot {
  layout::MaterialConstants constants;
};

layout::vec4 to_layout(glm::vec4 v) { return {v.x, v.y, v.z, v.w}; }

MaterialSlot to_slot(const Material& material) {
  layout::MaterialConstants constants{
      to_layout(material.base_colour), to_layout({material.emissive, 0}), material.metallic, material.roughness,
      material.normal_scale,           material.occlusion_strength};
  for (std::size_t i = 0; i < material.textures.size(); ++i) {
    const glm::mat2x3 rows = glm::transpose(material.textures.at(i).texture_from_uv);
    constants.u_from_uv.at(i) = to_layout({rows[0], material.textures.at(i).second_uv ? 1 : 0});
    constants.v_from_uv.at(i) = to_layout({rows[1], 0});
  }
  constants.alpha_cutoff = material.alpha_cutoff;
  return {constants};
}

ProgramOptions program_options(std::uint32_t features, Topology topology) {
  using Format = vk::Format;
  constexpr std::array kTopologies{vk::PrimitiveTopology::eTriangleList, vk::PrimitiveTopology::eLineList,
                                   vk::PrimitiveTopology::ePointList};
  ProgramOptions options{.variant = features,
                         .vertex_shader = shaders::content_vert(),
                         .fragment_shader = shaders::content_frag(),
                         .vertex_stride = sizeof(Vertex),
                         .attributes = {{0, 0, Format::eR32G32B32Sfloat, offsetof(Vertex, position)},
                                        {1, 0, Format::eR32G32B32Sfloat, offsetof(Vertex, normal)},
                                        {2, 0, Format::eR32G32B32A32Sfloat, offsetof(Vertex, tangent)},
                                        {3, 0, Format::eR32G32B32A32Sfloat, offsetof(Vertex, uv)},
                                        {4, 0, Format::eR32G32B32A32Sfloat, offsetof(Vertex, colour)},
                                        {5, 0, Format::eR32G32B32A32Sfloat, offsetof(Vertex, weights)},
                                        {6, 0, Format::eR16G16B16A16Uint, offsetof(Vertex, joints)}},
                         .topology = kTopologies.at(static_cast<std::size_t>(topology)),
                         .blend = Blend::kGreatest};
  if ((features & layout::kCastsShadow) != 0) {
    options.fragment_shader = shaders::shadow_frag();
    options.second_format = kHeightFormat;
    return options;
  }
  options.blend = (features & layout::kBlended) != 0 ? Blend::kOver : Blend::kReplace;
  options.depth_test = vk::CompareOp::eGreaterOrEqual;
  if ((features & layout::kFromOutside) == 0)
    options.samples = static_cast<vk::SampleCountFlagBits>(layout::kContentSamples);
  return options;
}

vk::SamplerAddressMode address_mode(Wrap wrap) {
  if (wrap == Wrap::kClamp) return vk::SamplerAddressMode::eClampToEdge;
  return wrap == Wrap::kMirror ? vk::SamplerAddressMode::eMirroredRepeat : vk::SamplerAddressMode::eRepeat;
}

/// Filtering would otherwise mix the colours of transparent texels, which are mostly black, into a picture's edges.
void premultiply(const std::vector<std::uint32_t>& rgba, std::uint32_t* result) {
  std::ranges::transform(rgba, result, [](std::uint32_t texel) {
    const std::uint32_t alpha = texel >> 24;
    if (alpha == 255) return texel;
    const auto scaled = [&](int shift) { return ((texel >> shift & 255) * alpha + 127) / 255 << shift; };
    return scaled(0) | scaled(8) | scaled(16) | alpha << 24;
  });
}

/// Its levels stay encoded, since it is blended with the video's.
Texture premultiplied(Texture picture) {
  premultiply(picture.rgba, picture.rgba.data());
  picture.srgb = false;
  return picture;
}

void draw_primitive(const Commands& commands, const Primitive& primitive) {
  commands.drawIndexed(primitive.index_count, 1, primitive.first_index, static_cast<int>(primitive.first_vertex), 0);
}

}  // namespace

ModelDrawer::ModelDrawer(const Context& context) : context_(context), white_(upload(Texture{{1, 1}, {0xFFFFFFFF}})) {}

ModelDrawer::ProgramKey ModelDrawer::key_of(const Model& model, const Primitive& primitive, bool skinned,
                                            std::uint32_t purpose) {
  const Material& material = model.materials[primitive.material];
  const auto bit = [](bool set, std::uint32_t feature) { return set ? feature : 0; };
  const auto texture = [&](std::uint32_t index) { return bit(material.textures.at(index).texture >= 0, 1U << index); };
  std::uint32_t features = purpose | bit(material.alpha_mode == AlphaMode::kMask, layout::kMasked) |
                           bit(material.alpha_mode == AlphaMode::kBlend, layout::kBlended) |
                           bit(skinned, layout::kSkinned) | bit(!primitive.morph_boxes.empty(), layout::kMorphed);
  if (purpose == layout::kCastsShadow) {
    features |= bit(material.alpha_mode != AlphaMode::kOpaque, texture(layout::kBaseColourTexture));
    return {features, primitive.topology};
  }
  for (std::uint32_t index = 0; index < layout::kMaterialTextures; ++index) features |= texture(index);
  const bool faceless = primitive.topology != Topology::kTriangles && !primitive.has_normals;
  return {features | bit(material.unlit || faceless, layout::kUnlit) | bit(!primitive.has_normals, layout::kFlat) |
              bit(primitive.has_tangents, layout::kTangents) | bit(model.is_picture, layout::kPicture),
          primitive.topology};
}

ModelDrawer::LoadedTexture ModelDrawer::upload(const Texture& texture) const {
  vk::SamplerCreateInfo sampler({}, texture.nearest ? vk::Filter::eNearest : vk::Filter::eLinear, vk::Filter::eLinear,
                                vk::SamplerMipmapMode::eLinear, address_mode(texture.wrap_u),
                                address_mode(texture.wrap_v));
  return {Image::upload(context_, texture.size, texture.rgba.data(),
                        texture.srgb ? vk::Format::eR8G8B8A8Srgb : vk::Format::eR8G8B8A8Unorm, true),
          context_.device().createSampler(sampler.setMaxLod(VK_LOD_CLAMP_NONE))};
}

ModelDrawer::LoadedModel ModelDrawer::upload(const Model& model) const {
  const auto buffer = [&](const auto& items, BufferUsage usage) {
    return Buffer::upload(context_, std::as_bytes(std::span(items)), usage);
  };
  std::vector<MaterialSlot> materials(model.materials.size());
  std::ranges::transform(model.materials, materials.begin(), to_slot);
  const std::vector<Morph> none(1);  // A buffer cannot be empty.
  LoadedModel loaded{buffer(model.vertices, BufferUsage::eVertexBuffer),
                     buffer(model.indices, BufferUsage::eIndexBuffer),
                     buffer(model.morphs.empty() ? none : model.morphs, BufferUsage::eStorageBuffer),
                     buffer(materials, BufferUsage::eUniformBuffer)};
  for (const Texture& texture : model.textures)
    loaded.textures.push_back(model.is_picture ? upload(premultiplied(texture)) : upload(texture));
  return loaded;
}

void ModelDrawer::make_programs(const Model& model) {
  for (const PosedPrimitive& part : pose_model(model, glm::mat4(1), kNoAnimation, 0).primitives) {
    for (const std::uint32_t purpose : {0U, layout::kCastsShadow}) {
      const ProgramKey key = key_of(model, *part.primitive, part.skin >= 0, purpose);
      programs_.try_emplace(key, context_, program_options(key.first, key.second));
    }
  }
}

void ModelDrawer::load(const std::vector<Content>& contents) {
  for (const Content& content : contents) {
    if (!content.model || models_.contains(content.model)) continue;
    make_programs(*content.model);
    models_.emplace(content.model, upload(*content.model));
  }
  const std::size_t gone = std::erase_if(
      models_, [&](const auto& entry) { return std::ranges::count(contents, entry.first, &Content::model) == 0; });
  if (gone > 0) draws_.clear();
}

void ModelDrawer::pose(const std::vector<Content>& contents, double seconds) {
  posed_.assign(contents.size(), {});
  draws_.clear();
  std::vector<glm::vec4> pose(1);
  for (std::uint32_t target = 0; target < contents.size(); ++target) {
    const Content& content = contents[target];
    if (!content.model || content.hidden) continue;
    posed_[target] = pose_model(*content.model, content.target_from_model, content.animation, seconds);
    add_draws(target, content, pose);
  }
  std::ranges::stable_sort(draws_, {}, &Draw::order);
  const std::span bytes = std::as_bytes(std::span(pose));
  if (bytes.size() > pose_.bytes)
    pose_ = Buffer(context_, 2 * bytes.size(), BufferUsage::eStorageBuffer, Residence::kHost);
  std::memcpy(pose_.memory.mapped, bytes.data(), bytes.size());
}

void ModelDrawer::take_frames(const Commands& commands, const std::vector<Content>& contents) {
  for (const Content& content : contents) {
    if (!content.frame) continue;
    LoadedModel& loaded = models_.at(content.model);
    if (std::exchange(loaded.frame, content.frame) == content.frame) continue;
    if (loaded.staging.bytes == 0)
      loaded.staging = Buffer(context_, rgba_bytes(content.frame->size), BufferUsage::eTransferSrc, Residence::kHost);
    premultiply(content.frame->rgba, static_cast<std::uint32_t*>(loaded.staging.memory.mapped));
    loaded.textures.front().image.fill(commands, loaded.staging);
  }
}

void ModelDrawer::add_draws(std::uint32_t target, const Content& content, std::vector<glm::vec4>& pose) {
  const auto size = [&] { return static_cast<std::uint32_t>(pose.size()); };
  std::vector<std::uint32_t> first_joints;
  for (const std::vector<glm::mat4>& joints : posed_[target].joints) {
    first_joints.push_back(size());
    for (const glm::mat4& joint : joints) pose.insert(pose.end(), {joint[0], joint[1], joint[2], joint[3]});
  }
  for (const PosedPrimitive& part : posed_[target].primitives) {
    const Primitive& primitive = *part.primitive;
    const std::uint32_t first_weight = size();
    for (std::uint32_t i = 0; i < primitive.morph_boxes.size(); ++i) {
      if (part.weights[i] != 0)
        pose.emplace_back(part.weights[i], primitive.first_morph + i * primitive.vertex_count, 0, 0);
    }
    const bool blended = content.model->materials[primitive.material].alpha_mode == AlphaMode::kBlend;
    const float distance = glm::distance(content.eye_in_target, 0.5F * (part.box.low + part.box.high));
    draws_.push_back({content.model.get(),
                      &models_.at(content.model),
                      &part,
                      {std::bit_cast<layout::mat4>(part.target_from_mesh),
                       {},
                       target,
                       part.skin < 0 ? 0 : first_joints[part.skin],
                       first_weight,
                       size() - first_weight,
                       primitive.first_vertex},
                      blended && distance >= 0 ? -distance : -std::numeric_limits<float>::infinity()});
  }
}

void ModelDrawer::prepare(const Commands& commands, const Surroundings& surroundings, const Draw& draw,
                          std::uint32_t purpose, glm::vec2 lean, Bound& bound) const {
  const Primitive& primitive = *draw.part->primitive;
  const Program& program = programs_.at(key_of(*draw.model, primitive, draw.part->skin >= 0, purpose));
  if (bound.program == nullptr) {  // All programs have one layout, so these stay bound.
    program.bind_uniforms<layout::ContentBounds>(commands, layout::kFactsBinding, surroundings.bounds);
    program.bind_buffer(commands, layout::kPoseBinding, pose_);
    program.bind_image(commands, layout::kMaterialTextures, surroundings.light, *white_.sampler);
    program.bind_image(commands, layout::kMaterialTextures + 2, surroundings.depth);
    program.bind_buffer(commands, kFrameBinding, surroundings.frame);
    if (purpose != layout::kCastsShadow)
      program.bind_image(commands, layout::kMaterialTextures + 1, surroundings.heights);
  }
  if (std::exchange(bound.program, &program) != &program) program.bind(commands);
  if (std::exchange(bound.model, draw.loaded) != draw.loaded) {
    commands.bindVertexBuffers(0, *draw.loaded->vertices.handle, {0});
    commands.bindIndexBuffer(*draw.loaded->indices.handle, 0, vk::IndexType::eUint32);
    program.bind_buffer(commands, layout::kMorphBinding, draw.loaded->morphs);
  }
  const Material& material = draw.model->materials[primitive.material];
  if (const Material* before = std::exchange(bound.material, &material); before != &material) {
    program.bind_uniforms<layout::MaterialConstants>(commands, layout::kMaterialBinding, draw.loaded->materials,
                                                     sizeof(MaterialSlot) * primitive.material);
    for (std::uint32_t i = 0; i < layout::kMaterialTextures; ++i) {
      const int index = material.textures.at(i).texture;
      const LoadedTexture& texture = index < 0 ? white_ : draw.loaded->textures[index];
      if (index >= 0 || before == nullptr) program.bind_image(commands, i, texture.image, *texture.sampler);
    }
  }
  layout::PrimitiveConstants constants = draw.constants;
  constants.lean = {lean.x, lean.y};
  program.push(commands, constants);
}

void ModelDrawer::draw(const Commands& commands, const Surroundings& surroundings, glm::vec2 lean) const {
  draw_all(commands, surroundings, 0, lean);
}

void ModelDrawer::draw_from_outside(const Commands& commands, const Surroundings& surroundings, vk::Format format,
                                    glm::vec2 scale) {
  for (const Draw& draw : draws_) {
    const ProgramKey key = key_of(*draw.model, *draw.part->primitive, draw.part->skin >= 0, layout::kFromOutside);
    if (programs_.contains(key)) continue;
    ProgramOptions options = program_options(key.first, key.second);
    options.format = format;
    programs_.try_emplace(key, context_, options);
  }
  draw_all(commands, surroundings, layout::kFromOutside, scale);
}

void ModelDrawer::draw_all(const Commands& commands, const Surroundings& surroundings, std::uint32_t purpose,
                           glm::vec2 lean) const {
  using Cull = vk::CullModeFlagBits;
  Bound bound;
  for (const Draw& draw : draws_) {
    prepare(commands, surroundings, draw, purpose, lean, bound);
    const bool blended = bound.material->alpha_mode == AlphaMode::kBlend;
    commands.setDepthWriteEnable(blended ? VK_FALSE : VK_TRUE);
    commands.setFrontFace(draw.part->mirrored ? vk::FrontFace::eClockwise : vk::FrontFace::eCounterClockwise);
    const bool both = bound.material->double_sided && draw.part->primitive->topology == Topology::kTriangles;
    if (blended && both) {  // The far side of a glass comes first.
      commands.setCullMode(Cull::eFront);
      draw_primitive(commands, *draw.part->primitive);
    }
    commands.setCullMode(both && !blended ? Cull::eNone : Cull::eBack);
    draw_primitive(commands, *draw.part->primitive);
  }
}

void ModelDrawer::draw_shadows(const Commands& commands, const Surroundings& surroundings, int side) const {
  Bound bound;
  int target = -1;
  for (const Draw& draw : draws_) {
    if (const int own = static_cast<int>(draw.constants.target); std::exchange(target, own) != own)
      set_area(commands, {side * target, 0, {side, side}});
    prepare(commands, surroundings, draw, layout::kCastsShadow, {}, bound);
    draw_primitive(commands, *draw.part->primitive);
  }
}

}  // namespace orrery::render
