#include "gpu/program.hpp"

#include "layout.h"

namespace orrery::render {
namespace {

vk::raii::ShaderModule load_shader(const Context& context, std::span<const std::byte> code) {
  return context.device().createShaderModule({{}, code.size(), reinterpret_cast<const std::uint32_t*>(code.data())});
}

vk::raii::Pipeline make_compute(const Context& context, const ProgramOptions& options, vk::PipelineLayout layout,
                                const vk::SpecializationInfo& constants) {
  const vk::raii::ShaderModule shader = load_shader(context, options.compute_shader);
  return context.device().createComputePipeline(
      nullptr, {{}, {{}, vk::ShaderStageFlagBits::eCompute, *shader, "main", &constants}, layout});
}

vk::raii::Pipeline make_graphics(const Context& context, const ProgramOptions& options, vk::PipelineLayout layout,
                                 const vk::SpecializationInfo& constants) {
  const vk::raii::ShaderModule vertex = load_shader(context, options.vertex_shader);
  const vk::raii::ShaderModule fragment = load_shader(context, options.fragment_shader);
  const std::array stages{
      vk::PipelineShaderStageCreateInfo({}, vk::ShaderStageFlagBits::eVertex, *vertex, "main"),
      vk::PipelineShaderStageCreateInfo({}, vk::ShaderStageFlagBits::eFragment, *fragment, "main", &constants)};
  const vk::VertexInputBindingDescription binding(0, options.vertex_stride);
  vk::PipelineVertexInputStateCreateInfo input;
  if (!options.attributes.empty())
    input.setVertexBindingDescriptions(binding).setVertexAttributeDescriptions(options.attributes);
  const vk::PipelineInputAssemblyStateCreateInfo assembly({}, vk::PrimitiveTopology::eTriangleList);
  const vk::PipelineViewportStateCreateInfo viewport({}, 1, nullptr, 1, nullptr);
  const auto raster = vk::PipelineRasterizationStateCreateInfo().setLineWidth(1);
  const vk::PipelineMultisampleStateCreateInfo multisample({}, options.samples);
  const vk::PipelineDepthStencilStateCreateInfo depth({}, options.depth_test ? VK_TRUE : VK_FALSE, VK_FALSE,
                                                      options.depth_test.value_or(vk::CompareOp::eAlways));

  using Factor = vk::BlendFactor;
  using Part = vk::ColorComponentFlagBits;
  const vk::PipelineColorBlendAttachmentState over(
      options.blend ? VK_TRUE : VK_FALSE, Factor::eOne, Factor::eOneMinusSrcAlpha, vk::BlendOp::eAdd, Factor::eOne,
      Factor::eOneMinusSrcAlpha, vk::BlendOp::eAdd, Part::eR | Part::eG | Part::eB | Part::eA);
  const auto blend = vk::PipelineColorBlendStateCreateInfo().setAttachments(over);

  using State = vk::DynamicState;
  std::vector<State> states{State::eViewport, State::eScissor};
  if (options.depth_test) states.insert(states.end(), {State::eCullMode, State::eFrontFace, State::eDepthWriteEnable});
  const vk::PipelineDynamicStateCreateInfo dynamic({}, states);
  const vk::PipelineRenderingCreateInfo rendering(0, kColourFormat,
                                                  options.depth_test ? kDepthFormat : vk::Format::eUndefined);
  vk::GraphicsPipelineCreateInfo info({}, stages, &input, &assembly, nullptr, &viewport, &raster, &multisample, &depth,
                                      &blend, &dynamic, layout);
  return context.device().createGraphicsPipeline(nullptr, info.setPNext(&rendering));
}

}  // namespace

Program::Program(const Context& context, const ProgramOptions& options)
    : kind_(options.compute_shader.empty() ? vk::PipelineBindPoint::eGraphics : vk::PipelineBindPoint::eCompute) {
  using Type = vk::DescriptorType;
  const std::array<vk::DescriptorSetLayoutBinding, 5> bindings{{{kFrameBinding, Type::eStorageBuffer, 1, kStages},
                                                                {1, Type::eCombinedImageSampler, 1, kStages},
                                                                {2, Type::eCombinedImageSampler, 1, kStages},
                                                                {kOutputBinding, Type::eStorageImage, 1, kStages},
                                                                {kBoundsBinding, Type::eStorageBuffer, 1, kStages}}};
  bindings_ =
      context.device().createDescriptorSetLayout({vk::DescriptorSetLayoutCreateFlagBits::ePushDescriptorKHR, bindings});
  const vk::PushConstantRange pushed(kStages, 0, kPushBytes);
  layout_ = context.device().createPipelineLayout({{}, *bindings_, pushed});
  const vk::Bool32 variant = options.variant ? VK_TRUE : VK_FALSE;
  const vk::SpecializationMapEntry entry(0, 0, sizeof(variant));
  const vk::SpecializationInfo constants(1, &entry, sizeof(variant), &variant);
  pipeline_ = (options.compute_shader.empty() ? make_graphics : make_compute)(context, options, *layout_, constants);
  const auto edge = vk::SamplerAddressMode::eClampToEdge;
  sampler_ = context.device().createSampler(
      {{}, vk::Filter::eLinear, vk::Filter::eLinear, vk::SamplerMipmapMode::eNearest, edge, edge, edge});
}

void Program::bind_buffer(const Commands& commands, std::uint32_t binding, const Buffer& buffer) const {
  const vk::DescriptorBufferInfo info(*buffer.handle, 0, buffer.bytes);
  commands.pushDescriptorSetKHR(kind_, *layout_, 0,
                                vk::WriteDescriptorSet({}, binding, 0, vk::DescriptorType::eStorageBuffer, {}, info));
}

void Program::fill(const Commands& commands, Image& output) const {
  output.transition(commands, vk::ImageLayout::eGeneral);
  const vk::DescriptorImageInfo info({}, *output.view, output.layout);
  commands.pushDescriptorSetKHR(kind_, *layout_, 0,
                                vk::WriteDescriptorSet({}, kOutputBinding, 0, vk::DescriptorType::eStorageImage, info));
  const vk::Extent2D groups = to_extent(
      {(output.size.width - 1) / layout::kGroupWidth + 1, (output.size.height - 1) / layout::kGroupHeight + 1});
  commands.dispatch(groups.width, groups.height, 1);
}

void Program::bind_image(const Commands& commands, std::uint32_t binding, const Image& image,
                         vk::Sampler sampler) const {
  const vk::DescriptorImageInfo info(sampler ? sampler : *sampler_, *image.view, image.layout);
  commands.pushDescriptorSetKHR(
      kind_, *layout_, 0, vk::WriteDescriptorSet({}, binding, 0, vk::DescriptorType::eCombinedImageSampler, info));
}

void set_area(const Commands& commands, const Rect& area) {
  const auto real = [](int value) { return static_cast<float>(value); };
  commands.setViewport(
      0, vk::Viewport(real(area.left), real(area.top), real(area.size.width), real(area.size.height), 0, 1));
  commands.setScissor(0, vk::Rect2D({area.left, area.top}, to_extent(area.size)));
}

vk::RenderingAttachmentInfo attach(const Commands& commands, Image& image) {
  const bool depth = image.aspect == vk::ImageAspectFlagBits::eDepth;

  image.transition(commands,
                   depth ? vk::ImageLayout::eDepthStencilAttachmentOptimal : vk::ImageLayout::eColorAttachmentOptimal);
  return {*image.view, image.layout};
}

void begin_rendering(const Commands& commands, Size size, const vk::RenderingAttachmentInfo& colour,
                     const vk::RenderingAttachmentInfo* depth) {
  commands.beginRendering({{}, {{}, to_extent(size)}, 1, 0, colour, depth});
  set_area(commands, {0, 0, size});
}

}  // namespace orrery::render
