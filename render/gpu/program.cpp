#include "gpu/program.hpp"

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
      vk::PipelineShaderStageCreateInfo({}, vk::ShaderStageFlagBits::eVertex, *vertex, "main", &constants),
      vk::PipelineShaderStageCreateInfo({}, vk::ShaderStageFlagBits::eFragment, *fragment, "main", &constants)};
  const vk::VertexInputBindingDescription binding(0, options.vertex_stride);
  vk::PipelineVertexInputStateCreateInfo input;
  if (!options.attributes.empty())
    input.setVertexBindingDescriptions(binding).setVertexAttributeDescriptions(options.attributes);
  const vk::PipelineInputAssemblyStateCreateInfo assembly({}, options.topology);
  const vk::PipelineViewportStateCreateInfo viewport({}, 1, nullptr, 1, nullptr);
  const auto raster = vk::PipelineRasterizationStateCreateInfo().setLineWidth(1);
  const vk::PipelineMultisampleStateCreateInfo multisample({}, options.samples);
  const vk::PipelineDepthStencilStateCreateInfo depth({}, options.depth_test ? VK_TRUE : VK_FALSE, VK_FALSE,
                                                      options.depth_test.value_or(vk::CompareOp::eAlways));

  using Factor = vk::BlendFactor;
  using Part = vk::ColorComponentFlagBits;
  const vk::BlendOp operation = options.blend == Blend::kGreatest ? vk::BlendOp::eMax : vk::BlendOp::eAdd;
  const vk::PipelineColorBlendAttachmentState over(
      options.blend == Blend::kReplace ? VK_FALSE : VK_TRUE, Factor::eOne, Factor::eOneMinusSrcAlpha, operation,
      Factor::eOne, Factor::eOneMinusSrcAlpha, operation, Part::eR | Part::eG | Part::eB | Part::eA);
  std::vector<vk::Format> formats{options.format};
  if (options.second_format) formats.push_back(*options.second_format);
  const std::vector overs(formats.size(), over);
  const auto blend = vk::PipelineColorBlendStateCreateInfo().setAttachments(overs);

  using State = vk::DynamicState;
  std::vector<State> states{State::eViewport, State::eScissor};
  if (options.depth_test) states.insert(states.end(), {State::eCullMode, State::eFrontFace, State::eDepthWriteEnable});
  const vk::PipelineDynamicStateCreateInfo dynamic({}, states);
  const vk::PipelineRenderingCreateInfo rendering(0, formats,
                                                  options.depth_test ? kDepthFormat : vk::Format::eUndefined);
  vk::GraphicsPipelineCreateInfo info({}, stages, &input, &assembly, nullptr, &viewport, &raster, &multisample, &depth,
                                      &blend, &dynamic, layout);
  return context.device().createGraphicsPipeline(nullptr, info.setPNext(&rendering));
}

}  // namespace

Program::Program(const Context& context, const ProgramOptions& options)
    : kind_(options.compute_shader.empty() ? vk::PipelineBindPoint::eGraphics : vk::PipelineBindPoint::eCompute) {
  using Type = vk::DescriptorType;
  std::vector<vk::DescriptorSetLayoutBinding> bindings{{layout::kMaterialBinding, Type::eUniformBuffer, 1, kStages},
                                                       {layout::kFactsBinding, Type::eUniformBuffer, 1, kStages},
                                                       {layout::kOutputBinding, Type::eStorageImage, 1, kStages}};
  for (const std::uint32_t binding : {kFrameBinding, kBoundsBinding, layout::kPoseBinding, layout::kMorphBinding})
    bindings.emplace_back(binding, Type::eStorageBuffer, 1, kStages);
  for (std::uint32_t i = 0; i < layout::kImageBindings; ++i)
    bindings.emplace_back(layout::kImageBinding + i, Type::eCombinedImageSampler, 1, kStages);
  bindings_ =
      context.device().createDescriptorSetLayout({vk::DescriptorSetLayoutCreateFlagBits::ePushDescriptorKHR, bindings});
  const vk::PushConstantRange pushed(kStages, 0, kPushBytes);
  layout_ = context.device().createPipelineLayout({{}, *bindings_, pushed});
  const vk::SpecializationMapEntry entry(0, 0, sizeof(options.variant));
  const vk::SpecializationInfo constants(1, &entry, sizeof(options.variant), &options.variant);
  pipeline_ = (options.compute_shader.empty() ? make_graphics : make_compute)(context, options, *layout_, constants);
  const auto edge = vk::SamplerAddressMode::eClampToEdge;
  sampler_ = context.device().createSampler(
      {{}, vk::Filter::eLinear, vk::Filter::eLinear, vk::SamplerMipmapMode::eNearest, edge, edge, edge});
}

void Program::bind_buffer(const Commands& commands, std::uint32_t binding, const Buffer& buffer) const {
  bind_range(commands, binding, vk::DescriptorType::eStorageBuffer, {*buffer.handle, 0, buffer.bytes});
}

void Program::bind_range(const Commands& commands, std::uint32_t binding, vk::DescriptorType type,
                         const vk::DescriptorBufferInfo& range) const {
  commands.pushDescriptorSetKHR(kind_, *layout_, 0, vk::WriteDescriptorSet({}, binding, 0, type, {}, range));
}

void Program::bind_output(const Commands& commands, Image& output) const {
  output.transition(commands, vk::ImageLayout::eGeneral);
  bind_output(commands, *output.view);
}

void Program::bind_output(const Commands& commands, vk::ImageView view) const {
  const vk::DescriptorImageInfo info({}, view, vk::ImageLayout::eGeneral);
  commands.pushDescriptorSetKHR(
      kind_, *layout_, 0,
      vk::WriteDescriptorSet({}, layout::kOutputBinding, 0, vk::DescriptorType::eStorageImage, info));
}

void Program::fill(const Commands& commands, Image& output) const {
  bind_output(commands, output);
  const vk::Extent2D groups = to_extent(
      {(output.size.width - 1) / layout::kGroupWidth + 1, (output.size.height - 1) / layout::kGroupHeight + 1});
  commands.dispatch(groups.width, groups.height, 1);
}

void Program::bind_image(const Commands& commands, std::uint32_t index, const Image& image, vk::Sampler sampler) const {
  const vk::DescriptorImageInfo info(sampler ? sampler : *sampler_, *image.view, image.layout);
  commands.pushDescriptorSetKHR(
      kind_, *layout_, 0,
      vk::WriteDescriptorSet({}, layout::kImageBinding + index, 0, vk::DescriptorType::eCombinedImageSampler, info));
}

void set_area(const Commands& commands, const Rect& area) {
  const auto real = [](int value) { return static_cast<float>(value); };
  commands.setViewport(
      0, vk::Viewport(real(area.left), real(area.top), real(area.size.width), real(area.size.height), 0, 1));
  commands.setScissor(0, to_rect(area));
}

vk::Rect2D to_rect(const Rect& area) { return {{area.left, area.top}, to_extent(area.size)}; }

vk::RenderingAttachmentInfo attach(const Commands& commands, Image& image) {
  const bool depth = image.aspect == vk::ImageAspectFlagBits::eDepth;

  image.transition(commands,
                   depth ? vk::ImageLayout::eDepthStencilAttachmentOptimal : vk::ImageLayout::eColorAttachmentOptimal);
  return {*image.view, image.layout};
}

void begin_rendering(const Commands& commands, Size size, vk::ArrayProxy<const vk::RenderingAttachmentInfo> colours,
                     const vk::RenderingAttachmentInfo* depth) {
  commands.beginRendering({{}, {{}, to_extent(size)}, 1, 0, colours.size(), colours.data(), depth});
  set_area(commands, {0, 0, size});
}

}  // namespace orrery::render
