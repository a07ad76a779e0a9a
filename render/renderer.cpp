#include "renderer.hpp"

#include "gpu/slot_ring.hpp"
#include "gpu/stopwatch.hpp"
#include "gpu/swapchain.hpp"
#include "passes/compose_pass.hpp"
#include "passes/content_pass.hpp"
#include "passes/marker_pass.hpp"
#include "passes/panel_pass.hpp"
#include "passes/trail_pass.hpp"
#include "passes/views_pass.hpp"

namespace orrery::render {
namespace {

/// An image that is drawn into, and may be read by the host.
struct Canvas {
  Canvas() = default;
  Canvas(const Context& context, Size size)
      : image(context, {.size = size,
                        .usage = vk::ImageUsageFlagBits::eColorAttachment | vk::ImageUsageFlagBits::eSampled |
                                 vk::ImageUsageFlagBits::eStorage | vk::ImageUsageFlagBits::eTransferSrc}) {}

  void read_back(const Context& context, const Commands& commands) {
    if (!*copy.handle)
      copy = Buffer(context, rgba_bytes(image.size), vk::BufferUsageFlagBits::eTransferDst, Residence::kHost);
    image.copy_to(commands, copy);
  }

  Pixels pixels() const { return {image.size, static_cast<const std::uint32_t*>(copy.memory.mapped)}; }

  Image image;
  Buffer copy;
};

struct WindowPasses {
  explicit WindowPasses(const Context& context) : views(context), marker(context), trail(context) {}

  ViewsPass views;
  MarkerPass marker;
  TrailPass trail;
  std::optional<PanelPass> panel;
};

Size layer_size(const RendererConfig& config) {
  const int step = config.fisheye ? 2 : 1;  // A fisheye's faces must meet between pixels.
  const float steps_per_pixel = config.lens_margin.value_or(1) / static_cast<float>(step);
  const auto side = [&](int pixels) {
    return step * static_cast<int>(std::lround(static_cast<float>(pixels) * steps_per_pixel));
  };
  return {side(config.frame.width), side(config.frame.height)};
}

}  // namespace

struct Renderer::Parts {
  explicit Parts(RendererConfig config)
      : context(config.device),
        ring(context, config.frame, config.panorama),
        content(context, layer_size(config), config.fisheye, std::move(config.contents)),
        compose(context, config.lens_margin.has_value()),
        view(context, config.frame),
        stopwatch(context),
        commands(context.make_commands()) {
    if (context.surface()) swapchain.emplace(context);
  }

  /// What the window needs that cannot be made in the middle of a recording.
  void prepare(const WindowDrawing& drawing) {
    if (window.image.size != drawing.size) window = Canvas(context, drawing.size);
    if (!passes) passes = std::make_unique<WindowPasses>(context);
    if (drawing.panels != nullptr && !passes->panel) passes->panel.emplace(context);
  }

  void record_window(const WindowDrawing& drawing, const Slot* slot) {
    view.image.transition(commands, vk::ImageLayout::eShaderReadOnlyOptimal);
    const bool has_panorama = slot != nullptr && !slot->panorama.image.size.empty();
    passes->views.record(commands, {slot != nullptr ? &view.image : nullptr, drawing.view},
                         {has_panorama ? &slot->panorama.image : nullptr, drawing.panorama}, window.image);
    begin_rendering(commands, drawing.size, attach(commands, window.image));
    if (slot != nullptr && drawing.markers) passes->marker.record(commands, slot->frame, view.image.size, drawing.view);
    if (slot != nullptr) passes->trail.record(commands, slot->frame, drawing.trail);
    if (drawing.panels != nullptr) passes->panel->record(commands, *drawing.panels, drawing.size);
    commands.endRendering();
    if (drawing.read_back) window.read_back(context, commands);
  }

  Context context;
  SlotRing ring;
  ContentPass content;
  ComposePass compose;
  Canvas view, window;
  std::unique_ptr<WindowPasses> passes;
  std::optional<Swapchain> swapchain;
  Stopwatch<kPassNames.size()> stopwatch;
  bool timing = false;  ///< The last drawing had a new frame, and its times were not read yet.
  PassTimes times{};
  Commands commands;
};

Renderer::Renderer(RendererConfig config) : parts_(std::make_unique<Parts>(std::move(config))) {}

Renderer::~Renderer() {
  const vk::raii::Device& device = parts_->context.device();
  device.getDispatcher()->vkDeviceWaitIdle(*device);  // The wrapper would throw if the device were lost.
}

std::string Renderer::device_name() const { return parts_->context.name(); }
bool Renderer::shares_memory() const { return parts_->context.shares(); }
RingDescription Renderer::describe_slots() const { return parts_->ring.describe(); }
SlotTicket Renderer::claim_slot() { return parts_->ring.claim(); }
PassTimes Renderer::pass_times() const { return parts_->times; }

void Renderer::wait() const {
  parts_->ring.wait();
  if (std::exchange(parts_->timing, false)) parts_->times = parts_->stopwatch.milliseconds();
}

void Renderer::draw(const Drawing& drawing) {
  Parts& p = *parts_;
  wait();
  if (drawing.window) p.prepare(*drawing.window);
  if (drawing.frame) p.ring.publish(*drawing.frame);
  p.commands.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  const Slot* slot = p.ring.acquire(p.commands);
  p.timing = drawing.frame.has_value();
  p.stopwatch.start(p.commands);
  if (drawing.frame) {
    const ContentLayer& layer = p.content.record(p.commands, slot->frame, drawing.seconds);
    p.stopwatch.lap(p.commands);
    p.compose.record(p.commands, slot->frame, slot->camera.image, layer, p.view.image);
    p.stopwatch.lap(p.commands);
  }
  if (drawing.read_view) p.view.read_back(p.context, p.commands);
  if (drawing.window) p.record_window(*drawing.window, slot);
  p.stopwatch.lap(p.commands);
  if (drawing.window && p.swapchain && p.swapchain->record_copy(p.commands, p.window.image)) {
    p.ring.submit(p.commands, p.swapchain->acquired(), p.swapchain->copied());
    p.swapchain->present();
  } else {
    p.ring.submit(p.commands, {}, {});
  }
}

Pixels Renderer::view_pixels() const {
  wait();
  return parts_->view.pixels();
}

Pixels Renderer::window_pixels() const {
  wait();
  return parts_->window.pixels();
}

}  // namespace orrery::render
