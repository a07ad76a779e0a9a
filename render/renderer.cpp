#include "renderer.hpp"

#include <bit>
#include <map>

#include "gpu/afterwork.hpp"
#include "gpu/presenter.hpp"
#include "gpu/slot_ring.hpp"
#include "gpu/stopwatch.hpp"
#include "passes/compose_pass.hpp"
#include "passes/content_pass.hpp"
#include "passes/marker_pass.hpp"
#include "passes/panel_pass.hpp"
#include "passes/trail_pass.hpp"
#include "passes/views_pass.hpp"

namespace orrery::render {

using Usage = vk::ImageUsageFlagBits;

/// An image that is drawn into, and may be read by the host.
struct Canvas {
  Canvas() = default;
  Canvas(const Context& context, Size size, vk::ImageUsageFlags usage, vk::Format format)
      : image(context, {.size = size, .usage = usage | Usage::eTransferSrc | Usage::eTransferDst, .format = format}),
        blue_first(format != kColourFormat) {}

  void read_back(const Context& context, const Commands& commands) {
    if (!*copy.handle)
      copy = Buffer(context, rgba_bytes(image.size), vk::BufferUsageFlagBits::eTransferDst, Residence::kHost);
    image.copy_to(commands, copy);
    swapped = blue_first;
  }

  Pixels pixels() {
    const std::span rgba(static_cast<std::uint32_t*>(copy.memory.mapped), copy.bytes / 4);
    if (std::exchange(swapped, false)) {
      for (std::uint32_t& pixel : rgba) pixel = (pixel & 0xFF00FF00) | std::rotl(pixel & 0x00FF00FF, 16);
    }
    return {image.size, rgba.data()};
  }

  Image image;
  Buffer copy;
  bool blue_first = false;  ///< In the image,
  bool swapped = false;     ///< and still in the copy.
};

struct WindowPasses {
  WindowPasses(const Context& context, vk::Format format)
      : views(context, format), marker(context, format), trail(context, format), panel(context, format) {}

  ViewsPass views;
  MarkerPass marker;
  TrailPass trail;
  PanelPass panel;
};

/// What decides the colours behind a window's views and panels.
struct Backdrop {
  Size size;
  Rect stage, covered;

  bool operator==(const Backdrop&) const = default;
};

/// All that does not depend on the frames.
struct Screen {
  explicit Screen(const DeviceOptions& options) : context(options, Purpose::kDrawing) {
    if (options.presentation) presenter.emplace(context, options);
  }

  vk::Format format() const { return presenter ? presenter->source_format() : kColourFormat; }

  /// What the window needs that cannot be made in the middle of a recording.
  void prepare(const WindowDrawing& drawing) {
    if (window.image.size != drawing.size) window = Canvas(context, drawing.size, Usage::eColorAttachment, format());
    if (!drawing.trail.size.empty() && depth.size != drawing.size)
      depth = Image(context, {.size = drawing.size, .usage = Usage::eDepthStencilAttachment, .format = kDepthFormat});
    if (!passes) passes.emplace(context, format());
    if (drawing.panels != nullptr) passes->panel.take_font(drawing.font_revision);
    passes->panel.take_picture(drawing.picture);
  }

  Context context;
  std::optional<Presenter> presenter;
  Canvas window;
  Image depth;                       ///< Of the window, for the view from outside.
  std::optional<Backdrop> backdrop;  ///< If the window shows nothing else.
  std::optional<WindowPasses> passes;
};

namespace {

/// Paints `outer` but for `inner`, which is empty or lies within it. Cards built for compute are slow to fill a pixel
/// twice.
void fill_around(const Commands& commands, const Rect& outer, Rect inner, glm::vec3 levels) {
  if (inner.size.empty()) inner = {outer.left, outer.top, {}};
  const int right = inner.left + inner.size.width;
  const int bottom = inner.top + inner.size.height;
  const vk::ClearColorValue colour(std::array{levels.r / 255, levels.g / 255, levels.b / 255, 1.0F});
  for (const Rect& part : {Rect{outer.left, outer.top, {outer.size.width, inner.top - outer.top}},
                           Rect{outer.left, inner.top, {inner.left - outer.left, inner.size.height}},
                           Rect{right, inner.top, {outer.left + outer.size.width - right, inner.size.height}},
                           Rect{outer.left, bottom, {outer.size.width, outer.top + outer.size.height - bottom}}}) {
    if (!part.size.empty())
      commands.clearAttachments(vk::ClearAttachment(vk::ImageAspectFlagBits::eColor, 0, colour),
                                vk::ClearRect(to_rect(part), 0, 1));
  }
}

void paint(const Commands& commands, const Backdrop& backdrop) {
  fill_around(commands, {0, 0, backdrop.size}, backdrop.stage, {25, 28, 36});
  fill_around(commands, backdrop.stage, backdrop.covered, {14, 15, 19});
}

Size layer_size(const RendererConfig& config) {
  if (!config.lens_margin) return config.frame;
  // It is even, since a pyramid's faces must meet between pixels.
  const auto side = [margin = *config.lens_margin](int pixels) {
    return 2 * static_cast<int>(std::lround(0.5F * margin * static_cast<float>(pixels)));
  };
  return {side(config.frame.width), side(config.frame.height)};
}

/// Puts Vulkan's failures into words.
template <class Work>
void explained(Work work) {
  try {
    work();
  } catch (const vk::DeviceLostError&) {
    throw std::runtime_error("the Vulkan device was lost: its driver was reset, or the card has failed");
  } catch (const vk::OutOfDeviceMemoryError&) {
    throw std::runtime_error("the Vulkan device is out of memory");
  } catch (const vk::OutOfHostMemoryError&) {
    throw std::bad_alloc();
  }
}

}  // namespace

struct Renderer::Parts {
  Parts(std::shared_ptr<Screen> shared, const RendererConfig& config)
      : screen(std::move(shared)),
        context(screen->context),
        ring(context, config.frame, config.panorama),
        layer(layer_size(config)),
        always_bent(config.lens_margin.has_value()),
        content(std::make_unique<ContentPass>(context, config.frame, layer, config.contents)),
        view(context, config.frame, Usage::eSampled | Usage::eStorage, kColourFormat),
        stopwatch(context),
        commands(context.make_commands()),
        afterwork(context) {}

  void set_contents(std::vector<Content> contents) {
    if (contents.size() == content->count()) return content->set_contents(std::move(contents));
    afterwork.wait();
    content = std::make_unique<ContentPass>(context, view.image.size, layer, std::move(contents));
    composers.clear();
  }

  /// In a rendering of their own, since nothing else in the window has depth.
  void record_models_from_outside(const WindowDrawing& drawing, const Slot& slot) {
    commands.endRendering();
    memory_barrier(commands);  // Composing has marked tiles in the buffer that the models read.
    const vk::RenderingAttachmentInfo depth = attach(commands, screen->depth).setLoadOp(vk::AttachmentLoadOp::eClear);
    const vk::RenderingAttachmentInfo colour = attach(commands, screen->window.image);
    commands.beginRendering({{}, to_rect(drawing.trail), 1, 0, colour, &depth});
    set_area(commands, drawing.trail);
    const layout::vec2 scale = TrailPass::clip_scale(drawing.trail.size);
    content->record_from_outside(commands, slot, screen->format(), {scale[0], scale[1]});
    commands.endRendering();
    begin_rendering(commands, drawing.size, attach(commands, screen->window.image));
  }

  void record_window(const WindowDrawing& drawing, const Backdrop& backdrop, const Slot* slot, WindowPasses& passes) {
    view.image.transition(commands, vk::ImageLayout::eShaderReadOnlyOptimal);
    begin_rendering(commands, drawing.size, attach(commands, screen->window.image));
    if (std::exchange(screen->backdrop, std::nullopt) != backdrop) paint(commands, backdrop);
    if (slot != nullptr) {
      if (drawing.depth) {
        passes.views.record_depth(commands, *slot, drawing.view, drawing.mirrored);
      } else {
        passes.views.record_view(commands, view.image, drawing.view, drawing.mirrored);
      }
      passes.views.record_panorama(commands, slot->panorama.image, slot->panorama.used, drawing.panorama);
      if (drawing.markers) passes.marker.record(commands, slot->frame, view.image.size, drawing);
      passes.trail.record(commands, slot->frame, drawing.trail, drawing.scale);
      if (!drawing.trail.size.empty()) record_models_from_outside(drawing, *slot);
    }
    if (drawing.panels != nullptr) passes.panel.record(commands, *drawing.panels, drawing.size);
    commands.endRendering();
    if (drawing.read_back) screen->window.read_back(context, commands);
  }

  /// Clearing takes an H100 a third of a drawing's time, and need not make a frame late.
  void clear_for_next(bool clears_layer, const std::optional<Backdrop>& backdrop) {
    afterwork.submit([&](const Commands& later) {
      if (clears_layer) content->clear(later);
      if (!backdrop) return;
      begin_rendering(later, backdrop->size, attach(later, screen->window.image));
      paint(later, *backdrop);
      later.endRendering();
    });
    if (backdrop) screen->backdrop = backdrop;
  }

  std::shared_ptr<Screen> screen;
  const Context& context;
  SlotRing ring;
  Size layer;
  bool always_bent;
  std::unique_ptr<ContentPass> content;
  std::map<bool, ComposePass> composers;  ///< By whether they bend. Each is made when it is first needed.
  Canvas view;
  Stopwatch<kPassNames.size()> stopwatch;
  bool timing = false;  ///< The last drawing had a new frame, and its times were not read yet.
  PassTimes times{};
  Commands commands;
  Afterwork afterwork;
};

Renderer::Renderer(const RendererConfig& config, const Renderer* sibling) {
  if (sibling != nullptr) sibling->wait();
  explained([&] {
    if (sibling != nullptr) sibling->parts_->afterwork.wait();
    parts_ = std::make_unique<Parts>(
        sibling != nullptr ? sibling->parts_->screen : std::make_shared<Screen>(config.device), config);
  });
}

Renderer::~Renderer() {
  try {
    parts_->ring.abandon_writer();
  } catch (const std::exception&) {  // Nobody is left to see that frame.
  }
  const vk::raii::Device& device = parts_->context.device();
  device.getDispatcher()->vkDeviceWaitIdle(*device);  // The wrapper would throw if the device were lost.
}

std::string Renderer::device_name() const { return parts_->context.name(); }
bool Renderer::shares_memory() const { return parts_->context.shares(); }
RingDescription Renderer::describe_slots() const { return parts_->ring.describe(); }
SlotTicket Renderer::claim_slot() { return parts_->ring.claim(); }
PassTimes Renderer::pass_times() const { return parts_->times; }

std::string Renderer::swapchain_format() const {
  const std::optional<Presenter>& presenter = parts_->screen->presenter;
  return presenter ? presenter->format_name() : "";
}

void Renderer::set_contents(std::vector<Content> contents) {
  wait();
  explained([&] { parts_->set_contents(std::move(contents)); });
}

void Renderer::wait() const {
  explained([this] {
    parts_->ring.wait();
    if (std::exchange(parts_->timing, false)) parts_->times = parts_->stopwatch.milliseconds();
  });
}

void Renderer::draw(const Drawing& drawing) {
  wait();
  explained([&] { record_and_submit(drawing); });
}

void Renderer::pass_on(const SlotTicket& frame) {
  wait();
  explained([&] {
    parts_->ring.publish(frame, {});
    parts_->commands.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
    parts_->ring.acquire(parts_->commands);
    parts_->ring.submit(parts_->commands);
  });
}

void Renderer::record_and_submit(const Drawing& drawing) {
  Parts& p = *parts_;
  Screen& screen = *p.screen;
  p.afterwork.wait();
  if (drawing.window) screen.prepare(*drawing.window);
  if (!drawing.contents.empty()) p.set_contents(drawing.contents);
  if (drawing.frame) p.ring.publish(*drawing.frame, drawing.panorama_used);
  p.commands.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  Slot* slot = p.ring.acquire(p.commands);
  p.timing = drawing.frame.has_value();
  p.stopwatch.start(p.commands);
  if (drawing.frame) {
    const bool bent = drawing.bent || p.always_bent;
    const ContentLayer& layer = p.content->record(p.commands, *slot, drawing, bent);
    p.stopwatch.lap(p.commands);
    p.composers.try_emplace(bent, p.context, bent, p.content->count())
        .first->second.record(p.commands, *slot, layer, p.view.image);
    p.stopwatch.lap(p.commands);
  }
  if (drawing.read_view) p.view.read_back(p.context, p.commands);
  std::optional<Backdrop> backdrop;
  if (drawing.window && screen.passes) {
    backdrop = {drawing.window->size, drawing.window->stage, slot != nullptr ? drawing.window->view : Rect{}};
    p.record_window(*drawing.window, *backdrop, slot, *screen.passes);
  }
  p.stopwatch.lap(p.commands);
  if (drawing.window && screen.presenter) {
    p.ring.submit(p.commands, {screen.presenter->record_copy(p.commands, screen.window.image)});
    screen.presenter->offer();
  } else {
    p.ring.submit(p.commands);
  }
  p.clear_for_next(drawing.frame.has_value(), backdrop);
}

Pixels Renderer::view_pixels() const {
  wait();
  return parts_->view.pixels();
}

Pixels Renderer::window_pixels() const {
  wait();
  return parts_->screen->window.pixels();
}

}  // namespace orrery::render
