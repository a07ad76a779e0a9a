// A graphics or compute pipeline, and the few commands that every pass needs.
#pragma once

#include "gpu/resources.hpp"
#include "layout.h"

namespace orrery::render {

constexpr vk::Format kDepthFormat = vk::Format::eD32Sfloat;

using layout::kBoundsBinding;
using layout::kFrameBinding;

/// How what is drawn meets what is there.
enum class Blend { kReplace, kOver /* With premultiplied alpha. */, kGreatest };

/// Either a compute shader, or all that follows the variant.
struct ProgramOptions {
  std::span<const std::byte> compute_shader;
  std::uint32_t variant = 0;  ///< Specialisation constant 0 of the shaders.
  std::span<const std::byte> vertex_shader, fragment_shader;
  std::uint32_t vertex_stride = 0;
  std::vector<vk::VertexInputAttributeDescription> attributes;
  vk::PrimitiveTopology topology = vk::PrimitiveTopology::eTriangleList;
  vk::Format format = kColourFormat;
  std::optional<vk::Format> second_format;  ///< Of a second output, which is blended alike.
  Blend blend = Blend::kOver;
  /// With a depth test, culling, winding and depth writes are set while drawing. Depth is reversed.
  std::optional<vk::CompareOp> depth_test;
  vk::SampleCountFlagBits samples = vk::SampleCountFlagBits::e1;
};

/// All programs have the same bindings: those of layout.h.
class Program {
 public:
  Program(const Context& context, const ProgramOptions& options);

  void bind(const Commands& commands) const { commands.bindPipeline(kind_, *pipeline_); }
  void bind_buffer(const Commands& commands, std::uint32_t binding, const Buffer& buffer) const;
  template <class Uniforms>
  void bind_uniforms(const Commands& commands, std::uint32_t binding, const Buffer& buffer,
                     vk::DeviceSize offset = 0) const {
    bind_range(commands, binding, vk::DescriptorType::eUniformBuffer, {*buffer.handle, offset, sizeof(Uniforms)});
  }
  /// `index` counts the sampled images. Without a sampler: bilinear, clamped to the edge.
  void bind_image(const Commands& commands, std::uint32_t index, const Image& image, vk::Sampler sampler = {}) const;

  void bind_output(const Commands& commands, Image& output) const;
  /// Of an image that is in the general layout already.
  void bind_output(const Commands& commands, vk::ImageView view) const;
  /// Runs the compute shader for every pixel of `output`.
  void fill(const Commands& commands, Image& output) const;

  template <class Constants>
  void push(const Commands& commands, const Constants& constants) const {
    static_assert(sizeof(Constants) <= kPushBytes);
    commands.pushConstants<Constants>(*layout_, kStages, 0, constants);
  }

 private:
  static constexpr std::uint32_t kPushBytes = 128;
  static constexpr vk::ShaderStageFlags kStages =
      vk::ShaderStageFlagBits::eVertex | vk::ShaderStageFlagBits::eFragment | vk::ShaderStageFlagBits::eCompute;

  void bind_range(const Commands& commands, std::uint32_t binding, vk::DescriptorType type,
                  const vk::DescriptorBufferInfo& range) const;

  vk::PipelineBindPoint kind_;
  vk::raii::DescriptorSetLayout bindings_ = nullptr;
  vk::raii::PipelineLayout layout_ = nullptr;
  vk::raii::Pipeline pipeline_ = nullptr;
  vk::raii::Sampler sampler_ = nullptr;
};

/// In a viewport of `size`, and enlarged by `scale`.
inline std::array<float, 2> clip_size_of_pixel(Size size, float scale = 1) {
  return {2 * scale / static_cast<float>(size.width), 2 * scale / static_cast<float>(size.height)};
}

/// Sets the viewport and the scissor.
void set_area(const Commands& commands, const Rect& area);

vk::Rect2D to_rect(const Rect& area);

/// Readies `image` to be drawn into, keeping what it holds.
vk::RenderingAttachmentInfo attach(const Commands& commands, Image& image);

void begin_rendering(const Commands& commands, Size size, vk::ArrayProxy<const vk::RenderingAttachmentInfo> colours,
                     const vk::RenderingAttachmentInfo* depth = nullptr);

}  // namespace orrery::render
