#include "passes/content_pass.hpp"

#include "layout.h"
#include "shaders.hpp"

namespace orrery::render {
namespace {

using Usage = vk::ImageUsageFlagBits;

constexpr auto kSamples = vk::SampleCountFlagBits::e4;  // Every Vulkan device has these.

ProgramOptions program_options() {
  return {.vertex_shader = shaders::content_vert(),
          .fragment_shader = shaders::content_frag(),
          .vertex_stride = sizeof(Vertex),
          .attributes = {{0, 0, vk::Format::eR32G32B32Sfloat, offsetof(Vertex, position)},
                         {1, 0, vk::Format::eR32G32B32Sfloat, offsetof(Vertex, normal)},
                         {2, 0, vk::Format::eR32G32Sfloat, offsetof(Vertex, uv)},
                         {3, 0, vk::Format::eR32G32B32A32Sfloat, offsetof(Vertex, colour)}},
          .depth = true,
          .samples = kSamples};
}

vk::SamplerAddressMode address_mode(Wrap wrap) {
  if (wrap == Wrap::kClamp) return vk::SamplerAddressMode::eClampToEdge;
  return wrap == Wrap::kMirror ? vk::SamplerAddressMode::eMirroredRepeat : vk::SamplerAddressMode::eRepeat;
}

layout::vec4 to_layout(glm::vec4 v) { return {v.x, v.y, v.z, v.w}; }

}  // namespace

ContentPass::ContentPass(const Context& context, Size size, std::vector<Content> contents)
    : program_(context, program_options()),
      samples_(context, {.size = size, .usage = Usage::eColorAttachment, .samples = kSamples}),
      depth_(context,
             {.size = size, .usage = Usage::eDepthStencilAttachment, .format = kDepthFormat, .samples = kSamples}),
      layer_(context, {.size = size, .usage = Usage::eColorAttachment | Usage::eSampled}),
      white_(load(context, {{1, 1}, {0xFFFFFFFF}})),
      contents_(std::move(contents)) {
  for (const Content& content : contents_) {
    const Model* model = content.model.get();
    if (model == nullptr || models_.contains(model)) continue;
    LoadedModel& loaded = models_[model];
    loaded.vertices =
        Buffer::upload(context, std::as_bytes(std::span(model->vertices)), vk::BufferUsageFlagBits::eVertexBuffer);
    loaded.indices =
        Buffer::upload(context, std::as_bytes(std::span(model->indices)), vk::BufferUsageFlagBits::eIndexBuffer);
    for (const Texture& texture : model->textures) loaded.textures.push_back(load(context, texture));
  }
}

ContentPass::LoadedTexture ContentPass::load(const Context& context, const Texture& texture) {
  vk::SamplerCreateInfo sampler({}, texture.nearest ? vk::Filter::eNearest : vk::Filter::eLinear, vk::Filter::eLinear,
                                vk::SamplerMipmapMode::eLinear, address_mode(texture.wrap_u),
                                address_mode(texture.wrap_v));
  return {Image::upload(context, texture.size, texture.rgba.data(), vk::Format::eR8G8B8A8Srgb, true),
          context.device().createSampler(sampler.setMaxLod(VK_LOD_CLAMP_NONE))};
}

const Image& ContentPass::record(const Commands& commands, const Buffer& frame, double seconds) {
  const vk::RenderingAttachmentInfo resolved = attach(commands, layer_, std::nullopt);
  const auto colour = attach(commands, samples_, vk::ClearValue())
                          .setStoreOp(vk::AttachmentStoreOp::eDontCare)
                          .setResolveMode(vk::ResolveModeFlagBits::eAverage)
                          .setResolveImageView(resolved.imageView)
                          .setResolveImageLayout(resolved.imageLayout);
  const auto depth = attach(commands, depth_, vk::ClearValue()).setStoreOp(vk::AttachmentStoreOp::eDontCare);
  begin_rendering(commands, layer_.size, colour, &depth);
  program_.bind(commands);
  program_.bind_frame(commands, frame);
  for (const bool blended : {false, true}) {
    commands.setDepthWriteEnable(blended ? VK_FALSE : VK_TRUE);
    for (std::uint32_t target = 0; target < contents_.size(); ++target) {
      if (contents_[target].model) draw(commands, target, seconds, blended);
    }
  }
  commands.endRendering();
  layer_.transition(commands, vk::ImageLayout::eShaderReadOnlyOptimal);
  return layer_;
}

void ContentPass::draw(const Commands& commands, std::uint32_t target, double seconds, bool blended) const {
  const Model& model = *contents_[target].model;
  const LoadedModel& loaded = models_.at(&model);
  commands.bindVertexBuffers(0, *loaded.vertices.handle, {0});
  commands.bindIndexBuffer(*loaded.indices.handle, 0, vk::IndexType::eUint32);
  const std::vector<glm::mat4> poses = pose_nodes(model, seconds);
  for (std::size_t i = 0; i < poses.size(); ++i) {
    if (model.nodes[i].mesh < 0) continue;
    const glm::mat4 m = contents_[target].target_from_model * poses[i];
    for (const Primitive& primitive : model.meshes[model.nodes[i].mesh]) {
      const Material& material = primitive.material;
      if (material.blended != blended) continue;
      const LoadedTexture& texture = material.texture < 0 ? white_ : loaded.textures[material.texture];
      program_.bind_image(commands, 1, texture.image, *texture.sampler);
      program_.push(commands,
                    layout::PrimitiveConstants{{to_layout(m[0]), to_layout(m[1]), to_layout(m[2]), to_layout(m[3])},
                                               to_layout(material.base_colour),
                                               to_layout({material.emissive, 0}),
                                               material.metallic,
                                               material.roughness,
                                               material.alpha_cutoff,
                                               target,
                                               material.unlit ? 1U : 0U,
                                               blended ? 1U : 0U});
      commands.setFrontFace(glm::determinant(glm::mat3(m)) < 0 ? vk::FrontFace::eClockwise
                                                               : vk::FrontFace::eCounterClockwise);
      commands.setCullMode(material.double_sided ? vk::CullModeFlagBits::eNone : vk::CullModeFlagBits::eBack);
      commands.drawIndexed(primitive.index_count, 1, primitive.first_index, 0, 0);
    }
  }
}

}  // namespace orrery::render
