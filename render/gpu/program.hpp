// A graphics pipeline, and the few commands that every pass needs.
#pragma once

#include "gpu/resources.hpp"

namespace orrery::render {

constexpr vk::Format kDepthFormat = vk::Format::eD32Sfloat;

struct ProgramOptions {
  std::span<const std::byte> vertex_shader, fragment_shader;
  std::uint32_t vertex_stride = 0;
  std::vector<vk::VertexInputAttributeDescription> attributes;
  bool blend = true;  ///< With premultiplied alpha.
  /// Tests reversed depth, and leaves culling, winding and depth writes to be set while drawing.
  bool depth = false;
  vk::SampleCountFlagBits samples = vk::SampleCountFlagBits::e1;
};

/// All programs have the same bindings: 0 is the shared frame, and 1 and 2 are images.
class Program {
 public:
  Program(const Context& context, const ProgramOptions& options);

  void bind(const Commands& commands) const { commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *pipeline_); }
  void bind_frame(const Commands& commands, const Buffer& frame) const;
  /// Without a sampler: bilinear, clamped to the edge.
  void bind_image(const Commands& commands, std::uint32_t binding, const Image& image, vk::Sampler sampler = {}) const;

  template <class Constants>
  void push(const Commands& commands, const Constants& constants) const {
    static_assert(sizeof(Constants) <= kPushBytes);
    commands.pushConstants<Constants>(*layout_, kStages, 0, constants);
  }

 private:
  static constexpr std::uint32_t kPushBytes = 128;
  static constexpr vk::ShaderStageFlags kStages = vk::ShaderStageFlagBits::eVertex | vk::ShaderStageFlagBits::eFragment;

  vk::raii::DescriptorSetLayout bindings_ = nullptr;
  vk::raii::PipelineLayout layout_ = nullptr;
  vk::raii::Pipeline pipeline_ = nullptr;
  vk::raii::Sampler sampler_ = nullptr;
};

/// Sets the viewport and the scissor.
void set_area(const Commands& commands, const Rect& area);

/// Readies `image` to be drawn into, cleared to `clear` or else left undefined.
vk::RenderingAttachmentInfo attach(const Commands& commands, Image& image, const std::optional<vk::ClearValue>& clear);

void begin_rendering(const Commands& commands, Size size, const vk::RenderingAttachmentInfo& colour,
                     const vk::RenderingAttachmentInfo* depth = nullptr);

}  // namespace orrery::render
