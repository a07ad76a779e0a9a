#include "gpu/program.hpp"

namespace orrery::render {
namespace {

vk::raii::ShaderModule load_shader(const Context& context, std::span<const std::byte> code) {
  return context.device().createShaderModule({{}, code.size(), reinterpret_cast<const std::uint32_t*>(code.data())});
}

vk::raii::Pipeline make_pipeline(const Context& context, const ProgramOptions& options, vk::PipelineLayout layout) {
  const vk::raii::ShaderModule vertex = load_shader(context, options.vertex_shader);
  const vk::raii::ShaderModule fragment = load_shader(context, options.fragment_shader);
  const std::array stages{vk::PipelineShaderStageCreateInfo({}, vk::ShaderStageFlagBits::eVertex, *vertex, "main"),
                          vk::PipelineShaderStageCreateInfo({}, vk::ShaderStageFlagBits::eFragment, *fragment, "main")};
  const vk::VertexInputBindingDescription binding(0, options.vertex_stride);
  vk::PipelineVertexInputStateCreateInfo input;
  if (!options.attributes.empty())
    input.setVertexBindingDescriptions(binding).setVertexAttributeDescriptions(options.attributes);
  const vk::PipelineInputAssemblyStateCreateInfo assembly({}, vk::PrimitiveTopology::eTriangleList);
  const vk::PipelineViewportStateCreateInfo viewport({}, 1, nullptr, 1, nullptr);
  const auto raster = vk::PipelineRasterizationStateCreateInfo().setLineWidth(1);
  const vk::PipelineMultisampleStateCreateInfo multisample({}, options.samples);
  const vk::PipelineDepthStencilStateCreateInfo depth({}, options.depth ? VK_TRUE : VK_FALSE, VK_FALSE,
                                                      vk::CompareOp::eGreaterOrEqual);

  using Factor = vk::BlendFactor;
  using Part = vk::ColorComponentFlagBits;
  const vk::PipelineColorBlendAttachmentState over(
      options.blend ? VK_TRUE : VK_FALSE, Factor::eOne, Factor::eOneMinusSrcAlpha, vk::BlendOp::eAdd, Factor::eOne,
      Factor::eOneMinusSrcAlpha, vk::BlendOp::eAdd, Part::eR | Part::eG | Part::eB | Part::eA);
  const auto blend = vk::PipelineColorBlendStateCreateInfo().setAttachments(over);

  using State = vk::DynamicState;
  std::vector<State> states{State::eViewport, State::eScissor};
  if (options.depth) states.insert(states.end(), {State::eCullMode, State::eFrontFace, State::eDepthWriteEnable});
  const vk::PipelineDynamicStateCreateInfo dynamic({}, states);
  const vk::PipelineRenderingCreateInfo rendering(0, kColourFormat,
                                                  options.depth ? kDepthFormat : vk::Format::eUndefined);
  vk::GraphicsPipelineCreateInfo info({}, stages, &input, &assembly, nullptr, &viewport, &raster, &multisample, &depth,
                                      &blend, &dynamic, layout);
  return context.device().createGraphicsPipeline(nullptr, info.setPNext(&rendering));
}

}  // namespace

Program::Program(const Context& context, const ProgramOptions& options) {
  const std::array bindings{vk::DescriptorSetLayoutBinding(0, vk::DescriptorType::eStorageBuffer, 1, kStages),
                            vk::DescriptorSetLayoutBinding(1, vk::DescriptorType::eCombinedImageSampler, 1, kStages),
                            vk::DescriptorSetLayoutBinding(2, vk::DescriptorType::eCombinedImageSampler, 1, kStages)};
  bindings_ =
      context.device().createDescriptorSetLayout({vk::DescriptorSetLayoutCreateFlagBits::ePushDescriptorKHR, bindings});
  const vk::PushConstantRange constants(kStages, 0, kPushBytes);
  layout_ = context.device().createPipelineLayout({{}, *bindings_, constants});
  pipeline_ = make_pipeline(context, options, *layout_);
  const auto edge = vk::SamplerAddressMode::eClampToEdge;
  sampler_ = context.device().createSampler(
      {{}, vk::Filter::eLinear, vk::Filter::eLinear, vk::SamplerMipmapMode::eNearest, edge, edge, edge});
}

void Program::bind_frame(const Commands& commands, const Buffer& frame) const {
  const vk::DescriptorBufferInfo info(*frame.handle, 0, frame.bytes);
  commands.pushDescriptorSetKHR(vk::PipelineBindPoint::eGraphics, *layout_, 0,
                                vk::WriteDescriptorSet({}, 0, 0, vk::DescriptorType::eStorageBuffer, {}, info));
}

void Program::bind_image(const Commands& commands, std::uint32_t binding, const Image& image,
                         vk::Sampler sampler) const {
  const vk::DescriptorImageInfo info(sampler ? sampler : *sampler_, *image.view, image.layout);
  commands.pushDescriptorSetKHR(
      vk::PipelineBindPoint::eGraphics, *layout_, 0,
      vk::WriteDescriptorSet({}, binding, 0, vk::DescriptorType::eCombinedImageSampler, info));
}

void set_area(const Commands& commands, const Rect& area) {
  const auto real = [](int value) { return static_cast<float>(value); };
  commands.setViewport(
      0, vk::Viewport(real(area.left), real(area.top), real(area.size.width), real(area.size.height), 0, 1));
  commands.setScissor(0, vk::Rect2D({area.left, area.top}, to_extent(area.size)));
}

vk::RenderingAttachmentInfo attach(const Commands& commands, Image& image, const std::optional<vk::ClearValue>& clear) {
  const bool depth = image.aspect == vk::ImageAspectFlagBits::eDepth;
  image.layout = vk::ImageLayout::eUndefined;
  image.transition(commands,
                   depth ? vk::ImageLayout::eDepthStencilAttachmentOptimal : vk::ImageLayout::eColorAttachmentOptimal);
  return vk::RenderingAttachmentInfo(*image.view, image.layout)
      .setLoadOp(clear ? vk::AttachmentLoadOp::eClear : vk::AttachmentLoadOp::eDontCare)
      .setClearValue(clear.value_or(vk::ClearValue()));
}

void begin_rendering(const Commands& commands, Size size, const vk::RenderingAttachmentInfo& colour,
                     const vk::RenderingAttachmentInfo* depth) {
  commands.beginRendering({{}, {{}, to_extent(size)}, 1, 0, colour, depth});
  set_area(commands, {0, 0, size});
}

}  // namespace orrery::render
