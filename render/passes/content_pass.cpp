#include "passes/content_pass.hpp"

#include "shaders.hpp"

namespace orrery::render {
namespace {

using Usage = vk::ImageUsageFlagBits;
using BufferUsage = vk::BufferUsageFlagBits;

constexpr auto kSamples = static_cast<vk::SampleCountFlagBits>(layout::kContentSamples);
constexpr auto kSampled = vk::ImageLayout::eShaderReadOnlyOptimal;
static_assert(layout::kShadowSide % layout::kGroupWidth == 0 && layout::kShadowSide % layout::kGroupHeight == 0);

Image make_shadows(const Context& context, std::size_t targets, int side, vk::ImageUsageFlags usage,
                   vk::Format format = kColourFormat) {
  return {context,
          {.size = {side * static_cast<int>(targets), side}, .usage = usage | Usage::eSampled, .format = format}};
}

}  // namespace

ContentPass::ContentPass(const Context& context, Size view, Size layer, std::vector<Content> contents)
    : can_skip_(context.can_skip()),
      view_(view),
      tiles_{(layer.width - 1) / layout::kContentTile + 1, (layer.height - 1) / layout::kContentTile + 1},
      bound_(context, {.compute_shader = shaders::bounds_comp(), .variant = context.is_cpu() ? 1U : 0U}),
      clear_(context, {.vertex_shader = shaders::clear_vert(),
                       .fragment_shader = shaders::clear_frag(),
                       .blend = Blend::kReplace,
                       .depth_test = vk::CompareOp::eAlways,
                       .samples = kSamples}),
      soften_across_(context, {.compute_shader = shaders::soften_comp()}),
      soften_down_(context, {.compute_shader = shaders::soften_comp(), .variant = 1}),
      take_light_(context, {.compute_shader = shaders::light_comp()}),
      layer_{Image(context, {.size = layer, .usage = Usage::eColorAttachment | Usage::eSampled, .samples = kSamples}),
             make_shadows(context, contents.size(), layout::kShadowSide, Usage::eStorage),
             make_shadows(context, contents.size(), 2 * layout::kShadowSide, Usage::eColorAttachment, kHeightFormat),
             Buffer(context, sizeof(layout::ContentBounds) + sizeof(layout::uint) * tiles_.width * tiles_.height,
                    BufferUsage::eStorageBuffer | BufferUsage::eUniformBuffer | BufferUsage::eIndirectBuffer |
                        BufferUsage::eTransferDst |
                        (can_skip_ ? BufferUsage::eConditionalRenderingEXT : vk::BufferUsageFlags()),
                    Residence::kDevice)},
      depth_(context,
             {.size = layer, .usage = Usage::eDepthStencilAttachment, .format = kDepthFormat, .samples = kSamples}),
      light_(context, {.size = {layout::kLightSide, layout::kLightSide},
                       .usage = Usage::eSampled | Usage::eStorage,
                       .levels = layout::kLightLevels,
                       .cube = true}),
      sharp_shadows_(make_shadows(context, contents.size(), 2 * layout::kShadowSide, Usage::eColorAttachment)),
      streaked_shadows_(make_shadows(context, contents.size(), layout::kShadowSide, Usage::eStorage)),
      models_(context) {
  for (std::uint32_t level = 0; level < layout::kLightLevels; ++level) {
    light_levels_.push_back(context.device().createImageView(
        {{}, *light_.handle, vk::ImageViewType::e2DArray, kColourFormat, {}, {light_.aspect, level, 1, 0, 6}}));
  }
  context.run([&](const Commands& commands) {
    commands.fillBuffer(*layer_.bounds.handle, 0, VK_WHOLE_SIZE, 0);  // As if a drawing 0 had used every tile.
    memory_barrier(commands);
    commands.updateBuffer<layout::ContentBounds>(*layer_.bounds.handle, 0, known_bounds());
    clear(commands);
    layer_.shadows.transition(commands, kSampled);
    layer_.heights.transition(commands, kSampled);
  });
  set_contents(std::move(contents));
}

void ContentPass::set_contents(std::vector<Content> contents) {
  models_.load(contents);
  contents_ = std::move(contents);
}

const ContentLayer& ContentPass::record(const Commands& commands, const Slot& slot, const Drawing& drawing, bool bent) {
  const Buffer& frame = slot.frame;
  const bool shadows = drawing.shadows;
  pyramid_ = drawing.pyramid;
  bent_ = bent;
  models_.pose(contents_, drawing.seconds);
  models_.take_frames(commands, contents_);
  ++drawing_;
  tell_bounds(commands, shadows);
  light_.transition(commands, vk::ImageLayout::eGeneral);
  memory_barrier(commands);
  find_bounds(commands, frame);
  take_light(commands, frame);
  memory_barrier(commands);
  light_.transition(commands, kSampled);
  const Surroundings surroundings{layer_.bounds, light_, layer_.heights, frame, slot.depth.image};
  if (shadows) if_in_view(commands, [&] { cast_shadows(commands, surroundings); });
  draw_layer(commands, surroundings);
  memory_barrier(commands);  // The tiles' marks are written next.
  layer_.samples.transition(commands, kSampled);
  return layer_;
}

void ContentPass::record_from_outside(const Commands& commands, const Slot& slot, vk::Format format, glm::vec2 scale) {
  models_.draw_from_outside(commands, {layer_.bounds, light_, layer_.heights, slot.frame, slot.depth.image}, format,
                            scale);
}

void ContentPass::if_in_view(const Commands& commands, const std::function<void()>& record) const {
  if (can_skip_)
    commands.beginConditionalRenderingEXT({*layer_.bounds.handle, offsetof(layout::ContentBounds, view_groups)});
  record();
  if (can_skip_) commands.endConditionalRenderingEXT();
}

void ContentPass::take_light(const Commands& commands, const Buffer& frame) const {
  constexpr std::uint32_t kGroupSide = 8;
  take_light_.bind(commands);
  take_light_.bind_buffer(commands, kFrameBinding, frame);
  std::uint32_t first_texel = 0;
  for (std::uint32_t side = layout::kLightSide; const vk::raii::ImageView& level : light_levels_) {
    const std::uint32_t groups = (side + kGroupSide - 1) / kGroupSide;
    take_light_.bind_output(commands, *level);
    take_light_.push(commands, first_texel);
    commands.dispatch(groups, groups, 6);
    first_texel += 6 * side * side;
    side /= 2;
  }
}

layout::ContentBounds ContentPass::known_bounds() const {
  const auto real = [](Size size) {
    return layout::vec2{static_cast<float>(size.width), static_cast<float>(size.height)};
  };
  return {.layer_size = real(depth_.size),
          .view_size = real(view_),
          .count = static_cast<layout::uint>(contents_.size()),
          .lean = pyramid_ ? layout::kLean : 0,
          .drawing = drawing_,
          .tiles_across = static_cast<layout::uint>(tiles_.width),
          .bent = bent_ ? 1U : 0U};
}

void ContentPass::tell_bounds(const Commands& commands, bool shadows) const {
  layout::ContentBounds bounds = known_bounds();
  bounds.shadows = shadows ? 1U : 0U;
  for (std::size_t i = 0; i < contents_.size(); ++i) {
    const auto [low, high] = models_.posed()[i].box;
    bounds.low.at(i) = {low.x, low.y, low.z, 1};
    bounds.high.at(i) = {high.x, high.y, high.z, 1};
  }
  commands.updateBuffer<layout::ContentBounds>(*layer_.bounds.handle, 0, bounds);
}

void ContentPass::find_bounds(const Commands& commands, const Buffer& frame) const {
  bound_.bind(commands);
  bound_.bind_buffer(commands, kFrameBinding, frame);
  bound_.bind_buffer(commands, kBoundsBinding, layer_.bounds);
  commands.dispatch(1, 1, 1);
}

void ContentPass::cast_shadows(const Commands& commands, const Surroundings& surroundings) {
  begin_rendering(commands, sharp_shadows_.size,
                  {attach(commands, sharp_shadows_).setLoadOp(vk::AttachmentLoadOp::eClear),
                   attach(commands, layer_.heights).setLoadOp(vk::AttachmentLoadOp::eClear)});
  models_.draw_shadows(commands, surroundings, sharp_shadows_.size.height);
  commands.endRendering();
  const auto soften = [&](const Program& program, Image& from, Image& to) {
    from.transition(commands, kSampled);
    program.bind(commands);
    program.bind_image(commands, 0, from);
    program.fill(commands, to);
  };
  layer_.heights.transition(commands, kSampled);
  soften(soften_across_, sharp_shadows_, streaked_shadows_);
  soften(soften_down_, streaked_shadows_, layer_.shadows);
  layer_.shadows.transition(commands, kSampled);
}

void ContentPass::begin_layer(const Commands& commands) {
  const vk::RenderingAttachmentInfo depth = attach(commands, depth_);
  begin_rendering(commands, depth_.size, attach(commands, layer_.samples), &depth);
}

void ContentPass::clear(const Commands& commands) {
  memory_barrier(commands);  // The tiles were marked.
  begin_layer(commands);
  clear_.bind(commands);
  clear_.bind_buffer(commands, kBoundsBinding, layer_.bounds);
  commands.setCullMode(vk::CullModeFlagBits::eNone);
  commands.setFrontFace(vk::FrontFace::eCounterClockwise);
  commands.setDepthWriteEnable(VK_TRUE);
  commands.draw(layout::kVerticesPerQuad * tiles_.width * tiles_.height, 1, 0, 0);
  commands.endRendering();
  memory_barrier(commands);  // The bounds are written next.
}

void ContentPass::draw_layer(const Commands& commands, const Surroundings& surroundings) {
  begin_layer(commands);
  if_in_view(commands, [&] {
    if (!pyramid_) return models_.draw(commands, surroundings, glm::vec2(0));
    const Size half{depth_.size.width / 2, depth_.size.height / 2};
    for (const glm::ivec2 face : {glm::ivec2(0, 0), glm::ivec2(1, 0), glm::ivec2(0, 1), glm::ivec2(1, 1)}) {
      commands.setScissor(0, to_rect({face.x * half.width, face.y * half.height, half}));
      models_.draw(commands, surroundings, layout::kLean * glm::vec2(2 * face - 1));
    }
  });
  commands.endRendering();
}

}  // namespace orrery::render
