#include "passes/panel_pass.hpp"

#include <imgui.h>

#include <algorithm>

#include "shaders.hpp"

namespace orrery::render {

PanelPass::PanelPass(const Context& context, vk::Format format)
    : context_(context),
      program_(context, {.vertex_shader = shaders::panel_vert(),
                         .fragment_shader = shaders::panel_frag(),
                         .vertex_stride = sizeof(ImDrawVert),
                         .attributes = {{0, 0, vk::Format::eR32G32Sfloat, offsetof(ImDrawVert, pos)},
                                        {1, 0, vk::Format::eR32G32Sfloat, offsetof(ImDrawVert, uv)},
                                        {2, 0, vk::Format::eR8G8B8A8Unorm, offsetof(ImDrawVert, col)}},
                         .format = format}) {}

void PanelPass::take_font(int revision) {
  if (std::exchange(font_revision_, revision) == revision) return;
  unsigned char* pixels = nullptr;
  Size size;
  ImGui::GetIO().Fonts->GetTexDataAsRGBA32(&pixels, &size.width, &size.height);
  font_ = Image::upload(context_, size, pixels, kColourFormat, false);
}

void PanelPass::take_picture(const std::shared_ptr<const PanelPicture>& picture) {
  if (!picture || picture == taken_) return;
  picture_ = Image::upload(context_, picture->size, picture->rgba.data(), kColourFormat, false);
  taken_ = picture;
}

void PanelPass::record(const Commands& commands, const ImDrawData& data, Size window) {
  if (data.TotalVtxCount == 0) return;
  const vk::DeviceSize vertex_bytes = sizeof(ImDrawVert) * static_cast<std::size_t>(data.TotalVtxCount);
  const vk::DeviceSize bytes = vertex_bytes + sizeof(ImDrawIdx) * static_cast<std::size_t>(data.TotalIdxCount);
  if (bytes > geometry_.bytes) {
    geometry_ =
        Buffer(context_, 2 * bytes, vk::BufferUsageFlagBits::eVertexBuffer | vk::BufferUsageFlagBits::eIndexBuffer,
               Residence::kHost);
  }
  auto* vertices = static_cast<ImDrawVert*>(geometry_.memory.mapped);
  auto* indices = reinterpret_cast<ImDrawIdx*>(vertices + data.TotalVtxCount);

  set_area(commands, {0, 0, window});
  program_.bind(commands);
  program_.push(commands, layout::FlatConstants{{2 / data.DisplaySize.x, 2 / data.DisplaySize.y}, {-1, -1}, {}});
  commands.bindVertexBuffers(0, *geometry_.handle, {0});
  commands.bindIndexBuffer(*geometry_.handle, vertex_bytes,
                           sizeof(ImDrawIdx) == 2 ? vk::IndexType::eUint16 : vk::IndexType::eUint32);
  int first_vertex = 0;
  std::uint32_t first_index = 0;
  for (int i = 0; i < data.CmdListsCount; ++i) {
    const ImDrawList& list = *data.CmdLists[i];
    std::ranges::copy(list.VtxBuffer, vertices + first_vertex);
    std::ranges::copy(list.IdxBuffer, indices + first_index);
    for (const ImDrawCmd& draw : list.CmdBuffer) {
      const auto inside = [](float value, int limit) { return std::clamp(static_cast<int>(value), 0, limit); };
      const vk::Offset2D corner(inside(draw.ClipRect.x, window.width), inside(draw.ClipRect.y, window.height));
      const Size clip{inside(draw.ClipRect.z, window.width) - corner.x,
                      inside(draw.ClipRect.w, window.height) - corner.y};
      if (clip.empty()) continue;
      program_.bind_image(commands, 0, draw.GetTexID() != ImTextureID{} && taken_ ? picture_ : font_);
      commands.setScissor(0, vk::Rect2D(corner, to_extent(clip)));
      commands.drawIndexed(draw.ElemCount, 1, first_index + draw.IdxOffset,
                           first_vertex + static_cast<int>(draw.VtxOffset), 0);
    }
    first_vertex += list.VtxBuffer.Size;
    first_index += static_cast<std::uint32_t>(list.IdxBuffer.Size);
  }
}

}  // namespace orrery::render
