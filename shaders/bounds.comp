#version 450
// Finds where the shadows fall, and what the models and their shadows may touch of the content layer and of the AR view.
#include "common.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint kFindsView = 0;  // Otherwise all of the AR view is taken.
SHARED_FRAME;
CONTENT_BOUNDS(restrict);

const vec4 kNothing = vec4(1e30, 1e30, -1e30, -1e30);
const float kShadowFill = 0.84;  // The rest of its square is for the blur.

// Rectangles are least x and y and then greatest, from 0 to 1 over the layer or the view.
shared vec4 of_models[kMaxContents];
shared vec4 of_shadows[kMaxContents];
shared vec4 touched[gl_WorkGroupSize.x];

vec4 join(vec4 a, vec4 b) { return vec4(min(a.xy, b.xy), max(a.zw, b.zw)); }
bool is_empty(vec4 rectangle) { return any(greaterThan(rectangle.xy, rectangle.zw)); }
vec4 meet(vec4 a, vec4 b) { return vec4(max(a.xy, b.xy), min(a.zw, b.zw)); }
vec3 box_corner(vec3 low, vec3 high, int corner) { return mix(low, high, ivec3(corner) >> ivec3(0, 1, 2) & 1); }

// If all of the layer had this lean. Edges that pass the camera's plane are cut off just before it.
vec4 cover_face(mat4 camera_from_target, vec3 low, vec3 high, vec2 lean) {
  const float kNear = 0.5 * kNearMetres;
  vec3 corners[8];
  for (int i = 0; i < 8; ++i) {
    vec4 point = camera_from_target * vec4(box_corner(low, high, i), 1);
    corners[i] = vec3(point.xy, point.z + dot(lean, point.xy));
  }
  vec4 covered = kNothing;
  for (int i = 0; i < 8; ++i) {
    if (corners[i].z <= kNear) continue;
    covered = join(covered, within(frame.view_bounds, corners[i].xy / corners[i].z).xyxy);
    for (int axis = 1; axis < 8; axis *= 2) {
      vec3 other = corners[i ^ axis];
      vec2 cut = mix(corners[i].xy, other.xy, (corners[i].z - kNear) / (corners[i].z - other.z));
      if (other.z <= kNear) covered = join(covered, within(frame.view_bounds, cut / kNear).xyxy);
    }
  }
  return covered;
}

// What a box covers of the layer.
vec4 cover(mat4 camera_from_target, vec3 low, vec3 high) {
  int across = bounds.lean > 0 ? 2 : 1;  // Faces of the layer.
  vec4 covered = kNothing;
  for (int i = 0; i < across * across; ++i) {
    vec2 face = vec2(i & 1, i >> 1);
    vec4 part = meet(cover_face(camera_from_target, low, high, bounds.lean * (2 * face - 1)), vec4(face, face + 1) / across);
    if (!is_empty(part)) covered = join(covered, part);
  }
  return covered;
}

void place_shadow(uint target, mat4 camera_from_target, vec3 low, vec3 high) {
  high.z = min(high.z, 0);
  vec4 fall = kNothing;
  for (int corner = 0; corner < 8; ++corner)
    fall = join(fall, cast_down(box_corner(low, high, corner), frame.light.to_lamp[target].xyz).xyxy);
  float side = max(max(fall.z - fall.x, fall.w - fall.y), 1e-9) / kShadowFill;
  vec2 start = (fall.xy + fall.zw - side) / 2;
  bounds.shadow_squares[target] = vec4(start, 1 / side, 0);
  mat3 ray_from_square = mat3(side * camera_from_target[0].xyz, side * camera_from_target[1].xyz,
                              (camera_from_target * vec4(start, 0, 1)).xyz);
  if (determinant(ray_from_square) <= 0) return;  // The camera is under the plane.
  bounds.square_from_ray[target] = mat4(inverse(ray_from_square));
  float margin = side * (1 - kShadowFill) / 2;
  of_shadows[target] = cover(camera_from_target, vec3(fall.xy - margin, 0), vec3(fall.zw + margin, 0));
}

// The cells of the lens's grid that show a part of the layer. A fisheye's bend too much to tell.
vec4 cells_showing(vec4 part, uint thread) {
  if (is_empty(part)) return kNothing;
  if (kFindsView == 0 || bounds.lean > 0) return vec4(0, 0, 1, 1);
  vec4 cells = kNothing;
  for (uint row = 0; row + 1 < kLensRows; ++row) {
    uint first = row * kLensColumns + thread;
    vec4 cell = join(join(frame.lens_grid[first].xyxy, frame.lens_grid[first + 1].xyxy),
                     join(frame.lens_grid[first + kLensColumns].xyxy, frame.lens_grid[first + kLensColumns + 1].xyxy));
    if (!is_empty(meet(part, vec4(within(frame.view_bounds, cell.xy), within(frame.view_bounds, cell.zw)))))
      cells = join(cells, vec4(thread, row, thread + 1, row + 1) / (vec2(kLensColumns, kLensRows) - 1).xyxy);
  }
  return cells;
}

void main() {
  uint thread = gl_LocalInvocationIndex;  // One for each column of cells.
  if (thread < bounds.count) {
    mat4 camera_from_target = frame.camera_from_target[thread];
    bounds.camera_from_target[thread] = camera_from_target;
    bounds.to_lamp[thread] = frame.light.to_lamp[thread];
    vec3 into = camera_from_target[2].xyz;
    float height = dot(into, camera_from_target[3].xyz);
    bounds.grounds[thread] = vec4(abs(height) > 1e-9 ? into / height : vec3(0), frame.depth.nearest[thread]);
    vec3 low = bounds.low[thread].xyz;
    vec3 high = bounds.high[thread].xyz;
    of_models[thread] = of_shadows[thread] = kNothing;
    bounds.shadow_squares[thread] = vec4(0);
    bounds.square_from_ray[thread] = mat4(0);
    if (camera_from_target[3].w != 0 && low.x <= high.x) {
      // The blur reaches beyond the models. A layer's pixel may be half a frame's.
      vec2 streak = frame.streaks[thread];
      vec4 covered = cover(camera_from_target, low, high);
      of_models[thread] = is_empty(covered) ? kNothing : covered + vec4(-abs(streak), abs(streak)) / bounds.view_size.xyxy;
      bounds.streaks[thread] = vec4(streak, 0, 0);
      if (bounds.shadows != 0 && low.z < 0) place_shadow(thread, camera_from_target, low, high);
    }
    bounds.reaches[thread] = of_models[thread] * bounds.layer_size.xyxy + vec4(-1, -1, 1, 1);
  }
  barrier();
  vec4 models = kNothing;
  vec4 everything = kNothing;
  for (uint target = 0; target < bounds.count; ++target) {
    models = join(models, of_models[target]);
    everything = join(everything, of_shadows[target]);
  }
  vec4 size = bounds.layer_size.xyxy;
  vec4 margin = vec4(-1, -1, 1, 1);
  touched[thread] = cells_showing(join(everything, models) + 2 * margin / size, thread);
  barrier();
  if (thread > 0) return;

  bounds.pixels = clamp(vec4(floor(models.xy * size.xy), ceil(models.zw * size.zw)) + margin, vec4(0), size);
  bounds.room_from_camera = frame.light.room_from_camera;
  bounds.illuminant = frame.light.illuminant;
  bounds.grain = frame.grain;
  bounds.depth_region = frame.depth.hides != 0 ? frame.depth.region : vec4(0);
  bounds.seen = frame.view_bounds;
  vec4 view = kNothing;
  for (uint i = 0; i < (kFindsView == 0 ? 1 : gl_WorkGroupSize.x); ++i) view = join(view, touched[i]);
  if (is_empty(view)) view = vec4(0);
  bounds.view_corner = floor(view.xy * bounds.view_size);
  vec2 extent = ceil(view.zw * bounds.view_size) - bounds.view_corner;
  bounds.view_groups = uvec4(ceil(extent / vec2(kGroupWidth, kGroupHeight)), 1, 0);
}
