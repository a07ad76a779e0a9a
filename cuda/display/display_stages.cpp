#include "display/display_stages.hpp"

#include "display/fit_error.hpp"
#include "display/markers.hpp"
#include "display/occlusion.hpp"
#include "display/outside_view.hpp"
#include "display/place_content.hpp"
#include "display/plan_depth.hpp"
#include "display/solved_content.hpp"

namespace orrery {

DisplayStages::DisplayStages(Device& device, const TrackingStages& tracking, const Memory& memory,
                             const DisplayRing& ring, const DisplayOptions& options, std::span<const Target> targets)
    : device_(device), tracking_(tracking), memory_(memory), options_(options), link_(link_display(device, ring)) {
  device_.clear(placed_, sizeof(ContentFrame));
  const DisplayMemory& view = ring.slots.front().panorama;
  const int most = device.kind() == ExecutorKind::kCuda ? LiveSphere::kMaxWidth : LiveSphere::kMaxWidthOnCpu;
  if (view.width > 0 && tracking.rotation() != nullptr)
    panorama_ = std::make_unique<LivePanorama>(arena_, lesser(options.panorama_width, most), view.width, view.height);
  if (ring.slots.front().depth.width > 0)
    occlusion_ = std::make_unique<Occlusion>(device, tracking.format(), tracking.colour(), targets);
}

DisplayStages::~DisplayStages() = default;

void DisplayStages::reset() const {
  light_.clear(device_);
  device_.clear(placed_, sizeof(ContentFrame));
  device_.clear(look_, sizeof(FrameLook));
  device_.clear(trail_.count, sizeof(*trail_.count));
  if (panorama_) panorama_->reset(device_);
  if (occlusion_) occlusion_->reset();
}

void DisplayStages::enqueue_colour(int slot) const {
  device_.launch(teams_for_rows(tracking_.colour().height),
                 WriteCameraImage{tracking_.colour(), link_->views(slot).camera});
}

ContentFrame DisplayStages::take_solved(const Solution& solution, std::size_t frame, const DisplaySettings& settings) {
  if (cloud_scene_.lock() != solution.scene) {
    const std::unique_ptr<Cloud> cloud = solved_cloud(solution);
    device_.copy(solved_cloud_, cloud.get(), sizeof(Cloud));
    device_.wait();
    cloud_scene_ = solution.scene;
  }
  return solved_content(solution, frame, options_, settings.contents);
}

void DisplayStages::enqueue(int slot, FrameWork work) const {
  const bool fresh = work == FrameWork::kTrack;
  const SlotViews to = link_->views(slot);
  const StageTimer timed{device_, memory_.spans};
  const auto place = [&] {
    device_.launch(1, PlaceContent{options_, memory_.state, memory_.frame, memory_.input, placed_});
  };
  const auto write_placement = [&] {
    device_.launch(1,
                   WritePlacement{placed_, &memory_.input->settings.layer, to.frame, memory_.result->contents.data()});
  };
  if (work == FrameWork::kShow) {
    place();
    write_placement();
    enqueue_look(to.frame, true);
    return enqueue_depth(to);
  }
  const auto depth = [&] {
    timed(Part::kLook, [&] { enqueue_look(to.frame, fresh); });
    timed(Part::kDepth, [&] { enqueue_depth(to); });
  };
  const auto overlays = [&] {
    device_.side_by_side({
        write_placement,
        [&] { enqueue_outside_view(to.frame, fresh); },
        [&] { enqueue_markers(to.frame); },
    });
  };
  device_.side_by_side({
      [&] {
        place();
        device_.side_by_side({depth, [&] { timed(Part::kOverlays, overlays); }});
      },
      [&] { timed(Part::kPanorama, [&] { enqueue_panorama(to.panorama, fresh); }); },
  });
}

DisplayViews DisplayStages::views() const {
  DisplayViews views{memory_.state, &memory_.frame->map, &memory_.frame->ransac, tracking_.targets().fits()};
  if (const RotationTracker* rotation = tracking_.rotation()) {
    views.rotation = rotation->memory();
    views.rotation_fits = rotation->fits();
  }
  if (const Frontend* frontend = tracking_.frontend()) {
    views.tracks = frontend->views().tracks;
    views.frontend = frontend->views().memory;
  }
  return views;
}

void DisplayStages::enqueue_look(layout::SharedFrame* shared, bool fresh) const {
  const auto light = [&] {
    if (fresh) light_.enqueue_paint(device_, placed_, tracking_.colour());
    light_.enqueue_write(device_, placed_, shared);
  };
  device_.side_by_side({
      [&] {
        device_.launch(1, MeasureLook{placed_, tracking_.grey(), fresh, look_, shared, memory_.result});
      },
      light,
  });
}

void DisplayStages::enqueue_depth(const SlotViews& to) const {
  if (!occlusion_) return;
  constexpr int kMostOnCpu = 45000;
  const int most = device_.kind() == ExecutorKind::kCuda ? INT_MAX : kMostOnCpu;
  const DenseDepth& depth = occlusion_->depth();
  device_.launch(1, PlanDepth{views(), memory_.input, placed_, depth.grid(), most, depth.pictures(), depth.seeds(),
                              depth.plan(), to.frame});
  depth.enqueue(to.depth);
}

void DisplayStages::enqueue_outside_view(layout::SharedFrame* shared, bool fresh) const {
  if (fresh) device_.launch(1, ExtendTrail{views(), trail_});
  device_.launch(1,
                 WriteOutsideView{views(), trail_, memory_.cloud, solved_cloud_, placed_, &memory_.input->solved,
                                  &memory_.input->settings.orbit, &shared->trail, &memory_.result->trail_deviations});
}

void DisplayStages::enqueue_markers(layout::SharedFrame* shared) const {
  device_.launch(1, MeasureFitError{views(), &memory_.result->error_px});
  device_.launch(1, WriteMarkers{views(), &memory_.input->settings.show_matches, shared});
}

void DisplayStages::enqueue_panorama(const PixelSink& view, bool fresh) const {
  if (!panorama_) return;
  const LivePanorama& live = *panorama_;
  const DisplayInput* input = memory_.input;
  const DisplaySettings* settings = &input->settings;
  const LiveView::Sources from{memory_.state,        &input->panorama.overview, &settings->projection,
                               &settings->viewpoint, &settings->view_width,     &settings->view_height,
                               tracking_.colour()};
  device_.side_by_side({
      [&] {
        if (fresh) live.sphere().enqueue(device_, memory_.state, tracking_.colour(), &input->panorama.generation);
      },
      [&] { live.view().enqueue_maps(device_, live.sphere(), from, view); },
  });
  live.view().enqueue_drawing(device_, live.sphere(), from, view);
}

}  // namespace orrery
