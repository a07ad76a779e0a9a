// What lies on the AR view: moving the model, a target's corners, and a chessboard's coverage.
#include <algorithm>

#include "demo/demo.hpp"
#include "ui/parts.hpp"
#include "ui/view_map.hpp"
#include "ui/world_overlay.hpp"

namespace orrery::app {
namespace {

/// Where a pixel's ray meets the plane that the content stands on, unless that is near its horizon.
std::optional<Vec3> on_plane(const Camera& camera, const ContentPose& pose, Vec2 pixel) {
  constexpr float kLeastSlope = 0.05F;
  const Rigid target_from_camera = inverse(pose.camera_from_target);
  const Vec3 ray = normalized(target_from_camera.rotation * to_ray(camera.from_pixel(pixel)));
  if (!pose.shown || ray.z < kLeastSlope || target_from_camera.translation.z >= 0) return std::nullopt;
  return target_from_camera.translation - (target_from_camera.translation.z / ray.z) * ray;
}

/// A ring on the surface under the pointer, with a stalk along its normal.
void mark_surface(Desk& desk, const ViewMap& map) {
  constexpr int kPieces = 32;
  constexpr float kRadius = 0.3F;  // Of a model's width.
  const std::optional<Surface> surface = desk.surface_at(map.to_pixel(pointer()));
  if (!surface) return;
  const auto in_window = [&](Vec3 point) {
    return map.to_window(
        project_anyway(surface->camera, surface->camera_from_anchor * (kRadius * surface->width * point)));
  };
  const Vec2 shift = pointer() - in_window({});  // Of a rolling shutter.
  std::array<ImVec2, kPieces> ring;
  for (int i = 0; i < kPieces; ++i) {
    const float angle = 2 * kPi * static_cast<float>(i) / kPieces;
    ring.at(i) = to_imgui(shift + in_window({std::cos(angle), std::sin(angle), 0}));
  }
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(to_imgui(corner_of(map.area)), to_imgui(corner_of(map.area) + size_of(map.area)));
  for (const auto& [ink, width] : {std::pair{IM_COL32(0, 0, 0, 160), scaled(5)}, {kPlainColour, scaled(3)}}) {
    list.AddPolyline(ring.data(), kPieces, ink, ImDrawFlags_Closed, width);
    list.AddLine(to_imgui(pointer()), to_imgui(shift + in_window({0, 0, -1})), ink, width);
  }
  list.PopClipRect();
}

void handle_model(Desk& desk, const ViewMap& map) {
  constexpr float kSizePerNotch = 1.1F;
  const ImGuiIO& io = ImGui::GetIO();
  Placement& placement = desk.model().choice.placement;
  if (ImGui::IsItemHovered())
    placement.size =
        clamp(placement.size * std::pow(kSizePerNotch, io.MouseWheel), Placement::kLeastSize, Placement::kMostSize);
  if (ImGui::IsItemHovered() && !ImGui::IsItemActive() && desk.places_anchor(io.KeyShift)) mark_surface(desk, map);
  const bool released = ImGui::IsItemDeactivated();
  if ((!ImGui::IsItemActive() && !released) || ImGui::IsItemActivated()) return;
  if (ImGui::IsMouseDown(ImGuiMouseButton_Right) || ImGui::IsMouseReleased(ImGuiMouseButton_Right)) {
    placement.turn = wrap_angle(placement.turn + (map.mirrored ? -1.0F : 1.0F) * io.MouseDelta.x / scaled(100));
  } else if (io.MouseDragMaxDistanceSqr[0] > square(scaled(4))) {
    const Camera camera = desk.loop.shown_camera();
    const ContentPose& pose = desk.loop.shown().contents.at(desk.model_index());
    const std::optional<Vec3> from = on_plane(camera, pose, map.to_pixel(pointer() - from_imgui(io.MouseDelta)));
    const std::optional<Vec3> to = on_plane(camera, pose, map.to_pixel(pointer()));
    if (from && to) placement.shift_m = placement.shift_m + (*to - *from);
  } else if (released) {
    desk.place_anchor(map.to_pixel(pointer()), io.KeyShift);
  }
}

void handle_corners(Ui& ui, Quad& corners, const ViewMap& map) {
  const auto distance = [&](Vec2 corner) { return norm(map.to_window(corner) - pointer()); };
  if (!ImGui::IsItemDeactivated() && (!ImGui::IsItemActive() || ImGui::IsItemActivated()))
    ui.held_corner = std::ranges::min_element(corners, {}, distance) - corners.begin();
  if (ImGui::IsItemActive() || ImGui::IsItemDeactivated()) {
    const Vec2 pixel = map.to_pixel(pointer());
    corners.at(ui.held_corner) = {clamp(pixel.x, -0.5F, map.frame.x - 0.5F), clamp(pixel.y, -0.5F, map.frame.y - 0.5F)};
  }
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImU32 colour = is_convex(corners) ? kAccentColour : kBadColour;
  const ImU32 dark = IM_COL32(0, 0, 0, 200);
  const float radius = scaled(11);
  const Vec2 middle = map.to_window(0.25F * (corners[0] + corners[1] + corners[2] + corners[3]));
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec2 at = map.to_window(corners.at(i));
    const ImVec2 next = to_imgui(map.to_window(corners.at((i + 1) % corners.size())));
    const bool held = i == ui.held_corner && (ImGui::IsItemHovered() || ImGui::IsItemActive());
    for (const auto& [ink, width] : {std::pair{dark, scaled(3)}, {colour, scaled(1)}}) {
      list.AddLine(to_imgui(at), next, ink, width);
      list.AddCircle(to_imgui(at), radius, ink, 0, width + scaled(held ? 3 : 1));
    }
    const Vec2 outwards = (2.4F * radius / greater(norm(at - middle), 1.0F)) * (at - middle);
    caption(map.area, at + outwards - Vec2{radius, radius}, std::to_string(i + 1));
  }
}

void show_coverage(const Calibrator::Progress& progress, const ViewMap& map) {
  constexpr int kCoverageCells = BoardCoverage::kCells;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (int cell = 0; cell < kCoverageCells * kCoverageCells; ++cell) {
    if (!progress.coverage.cells.at(cell)) continue;
    const auto corner = [&](int step) {
      return to_imgui(
          map.of_share((1.0F / kCoverageCells) * to_vec2(cell % kCoverageCells + step, cell / kCoverageCells + step)));
    };
    list.AddRectFilled(corner(0), corner(1), IM_COL32(40, 220, 110, 70));
  }
  for (const Vec2 corner : progress.last.corners)
    list.AddCircleFilled(to_imgui(map.to_window(corner)), scaled(3), kAccentColour, 8);
}

}  // namespace

void show_ar_view(Ui& ui, const render::Rect& area) {
  if (area.size.empty()) return;
  Desk& desk = ui.desk;
  const FrameFormat& format = desk.loop.source().format;
  const ViewMap map{area, to_vec2(format.width, format.height), desk.mirrored()};
  ImGui::SetCursorScreenPos(to_imgui(corner_of(area)));
  ImGui::InvisibleButton("frame", to_imgui(size_of(area)),
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight);
  if (desk.target_draft) return handle_corners(ui, desk.target_draft->corners, map);
  if (desk.calibration_draft) {
    if (desk.calibration_draft->calibrator) show_coverage(desk.calibration_draft->calibrator->progress(), map);
    return;
  }
  if (desk.world_draft) {
    if (ImGui::IsItemHovered()) mark_surface(desk, map);
    if (ImGui::IsItemClicked() && !ui.on_notice) desk.mark_world(map.to_pixel(pointer()));
    return show_world(desk, *desk.world_draft, map);
  }
  if (!ui.on_notice) handle_model(desk, map);
  if (desk.loop.setup().source == kDemoName)
    caption(area, corner_of(area) + Vec2{scaled(8), scaled(8)},
            "This is a simulated camera. Choose Camera or Open above, or drop a file here.");
}

}  // namespace orrery::app
