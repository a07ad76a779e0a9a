#include "passes/content_pass.hpp"

#include "layout.h"
#include "shaders.hpp"

namespace orrery::render {
namespace {

using Usage = vk::ImageUsageFlagBits;

constexpr auto kSamples = static_cast<vk::SampleCountFlagBits>(layout::kContentSamples);

ProgramOptions program_options(bool opaque) {
  return {.variant = opaque,
          .vertex_shader = shaders::content_vert(),
          .fragment_shader = shaders::content_frag(),
          .vertex_stride = sizeof(Vertex),
          .attributes = {{0, 0, vk::Format::eR32G32B32Sfloat, offsetof(Vertex, position)},
                         {1, 0, vk::Format::eR32G32B32Sfloat, offsetof(Vertex, normal)},
                         {2, 0, vk::Format::eR32G32Sfloat, offsetof(Vertex, uv)},
                         {3, 0, vk::Format::eR32G32B32A32Sfloat, offsetof(Vertex, colour)}},
          .blend = !opaque,
          .depth_test = vk::CompareOp::eGreaterOrEqual,
          .samples = kSamples};
}

vk::SamplerAddressMode address_mode(Wrap wrap) {
  if (wrap == Wrap::kClamp) return vk::SamplerAddressMode::eClampToEdge;
  return wrap == Wrap::kMirror ? vk::SamplerAddressMode::eMirroredRepeat : vk::SamplerAddressMode::eRepeat;
}

layout::vec4 to_layout(glm::vec4 v) { return {v.x, v.y, v.z, v.w}; }

}  // namespace

ContentPass::ContentPass(const Context& context, Size size, bool fisheye, std::vector<Content> contents)
    : fisheye_(fisheye),
      tiles_{(size.width - 1) / layout::kContentTile + 1, (size.height - 1) / layout::kContentTile + 1},
      bound_(context, {.compute_shader = shaders::bounds_comp()}),
      clear_(context, {.vertex_shader = shaders::clear_vert(),
                       .fragment_shader = shaders::clear_frag(),
                       .blend = false,
                       .depth_test = vk::CompareOp::eAlways,
                       .samples = kSamples}),
      opaque_(context, program_options(true)),
      transparent_(context, program_options(false)),
      layer_{
          Image(context, {.size = size, .usage = Usage::eColorAttachment | Usage::eSampled, .samples = kSamples}),
          Buffer(context, sizeof(layout::ContentBounds) + sizeof(layout::uint) * tiles_.width * tiles_.height,
                 vk::BufferUsageFlagBits::eStorageBuffer | vk::BufferUsageFlagBits::eTransferDst, Residence::kDevice)},
      depth_(context,
             {.size = size, .usage = Usage::eDepthStencilAttachment, .format = kDepthFormat, .samples = kSamples}),
      white_(load(context, {{1, 1}, {0xFFFFFFFF}})),
      contents_(std::move(contents)) {
  // As if a drawing 0 had used every tile.
  context.run([&](const Commands& commands) { commands.fillBuffer(*layer_.bounds.handle, 0, VK_WHOLE_SIZE, 0); });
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

const ContentLayer& ContentPass::record(const Commands& commands, const Buffer& frame, double seconds) {
  std::vector<std::vector<PosedPrimitive>> posed(contents_.size());
  for (std::size_t i = 0; i < posed.size(); ++i) {
    if (contents_[i].model) posed[i] = pose_model(*contents_[i].model, contents_[i].target_from_model, seconds);
  }
  ++drawing_;
  find_bounds(commands, frame, posed);

  const vk::RenderingAttachmentInfo depth = attach(commands, depth_);
  begin_rendering(commands, depth_.size, attach(commands, layer_.samples), &depth);
  clear_.bind(commands);
  clear_.bind_buffer(commands, kBoundsBinding, layer_.bounds);
  commands.setCullMode(vk::CullModeFlagBits::eNone);
  commands.setFrontFace(vk::FrontFace::eCounterClockwise);
  commands.setDepthWriteEnable(VK_TRUE);
  commands.draw(layout::kVerticesPerQuad * tiles_.width * tiles_.height, 1, 0, 0);

  if (fisheye_) {
    const Size half{depth_.size.width / 2, depth_.size.height / 2};
    for (const glm::ivec2 face : {glm::ivec2(0, 0), glm::ivec2(1, 0), glm::ivec2(0, 1), glm::ivec2(1, 1)}) {
      commands.setScissor(
          0, vk::Rect2D({face.x * half.width, face.y * half.height},
                        {static_cast<std::uint32_t>(half.width), static_cast<std::uint32_t>(half.height)}));
      draw_face(commands, frame, posed, layout::kLean * glm::vec2(2 * face - 1));
    }
  } else {
    draw_face(commands, frame, posed, glm::vec2(0));
  }
  commands.endRendering();
  memory_barrier(commands);  // The tiles' marks are written again.
  layer_.samples.transition(commands, vk::ImageLayout::eShaderReadOnlyOptimal);
  return layer_;
}

void ContentPass::find_bounds(const Commands& commands, const Buffer& frame,
                              const std::vector<std::vector<PosedPrimitive>>& posed) const {
  layout::ContentBounds bounds{
      .layer_size = {static_cast<float>(depth_.size.width), static_cast<float>(depth_.size.height)},
      .count = static_cast<layout::uint>(posed.size()),
      .lean = fisheye_ ? layout::kLean : 0,
      .drawing = drawing_,
      .tiles_across = static_cast<layout::uint>(tiles_.width)};
  for (std::size_t i = 0; i < posed.size(); ++i) {
    const Box box = posed[i].empty() ? Box{glm::vec3(0), glm::vec3(0)} : bounds_of(posed[i]);
    bounds.low.at(i) = to_layout({box.low, 1});
    bounds.high.at(i) = to_layout({box.high, 1});
  }
  commands.updateBuffer<layout::ContentBounds>(*layer_.bounds.handle, 0, bounds);
  memory_barrier(commands);
  bound_.bind(commands);
  bound_.bind_buffer(commands, kFrameBinding, frame);
  bound_.bind_buffer(commands, kBoundsBinding, layer_.bounds);
  commands.dispatch(1, 1, 1);
  memory_barrier(commands);
}

void ContentPass::draw_face(const Commands& commands, const Buffer& frame,
                            const std::vector<std::vector<PosedPrimitive>>& posed, glm::vec2 lean) const {
  for (const Coverage coverage : {Coverage::kOpaque, Coverage::kMasked, Coverage::kBlended}) {
    program_for(coverage).bind(commands);
    program_for(coverage).bind_buffer(commands, kFrameBinding, frame);
    commands.setDepthWriteEnable(coverage == Coverage::kBlended ? VK_FALSE : VK_TRUE);
    for (std::uint32_t target = 0; target < posed.size(); ++target) {
      if (!posed[target].empty()) draw(commands, target, posed[target], coverage, lean);
    }
  }
}

void ContentPass::draw(const Commands& commands, std::uint32_t target, const std::vector<PosedPrimitive>& posed,
                       Coverage coverage, glm::vec2 lean) const {
  const LoadedModel& loaded = models_.at(contents_[target].model.get());
  commands.bindVertexBuffers(0, *loaded.vertices.handle, {0});
  commands.bindIndexBuffer(*loaded.indices.handle, 0, vk::IndexType::eUint32);
  for (const auto& [primitive, m] : posed) {
    const Material& material = primitive->material;
    const Coverage unblended = material.alpha_cutoff > 0 ? Coverage::kMasked : Coverage::kOpaque;
    if (coverage != (material.blended ? Coverage::kBlended : unblended)) continue;
    const LoadedTexture& texture = material.texture < 0 ? white_ : loaded.textures[material.texture];
    program_for(coverage).bind_image(commands, 1, texture.image, *texture.sampler);
    program_for(coverage).push(
        commands, layout::PrimitiveConstants{{to_layout(m[0]), to_layout(m[1]), to_layout(m[2]), to_layout(m[3])},
                                             to_layout(material.base_colour),
                                             to_layout({material.emissive, 0}),
                                             material.metallic,
                                             material.roughness,
                                             material.alpha_cutoff,
                                             target,
                                             material.unlit ? 1U : 0U,
                                             material.blended ? 1U : 0U,
                                             {lean.x, lean.y}});
    commands.setFrontFace(glm::determinant(glm::mat3(m)) < 0 ? vk::FrontFace::eClockwise
                                                             : vk::FrontFace::eCounterClockwise);
    commands.setCullMode(material.double_sided ? vk::CullModeFlagBits::eNone : vk::CullModeFlagBits::eBack);
    commands.drawIndexed(primitive->index_count, 1, primitive->first_index, 0, 0);
  }
}

}  // namespace orrery::render
