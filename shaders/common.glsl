#include "layout.h"

#define SHARED_FRAME layout(std430, binding = kFrameBinding) readonly buffer Shared { SharedFrame frame; }
#define OUTPUT_IMAGE layout(binding = kOutputBinding, rgba8) writeonly uniform image2D result
// `last_used` holds, for each tile of the content layer, the last drawing that left something in it.
#define CONTENT_BOUNDS(access) \
  layout(std430, binding = kBoundsBinding) access buffer Bounds { ContentBounds bounds; uint last_used[]; }

// The same, once it is complete. On lavapipe, uniforms are read many times faster.
#define CONTENT_FACTS layout(std140, binding = kFactsBinding) uniform Facts { ContentBounds facts; }

const float kNearMetres = 0.001;

// The value of one of the shared frame's grids at `place`, which runs from 0 to 1 over it.
#define GRID_LOOKUP(name, grid)                                                  \
  vec2 name(vec2 place) {                                                        \
    vec2 node = clamp(place, 0, 0.99999) * vec2(kLensColumns - 1, kLensRows - 1); \
    int first = int(node.y) * kLensColumns + int(node.x);                        \
    vec2 t = fract(node);                                                        \
    return mix(mix(grid[first], grid[first + 1], t.x), mix(grid[first + kLensColumns], grid[first + kLensColumns + 1], t.x), t.y); \
  }

// The corners of a unit square, as two triangles.
vec2 quad_corner(int vertex) {
  const vec2 corners[kVerticesPerQuad] = vec2[](vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(0, 1), vec2(1, 0), vec2(1, 1));
  return corners[vertex % kVerticesPerQuad];
}

// From the line's own point to a corner of a rectangle around it, of width 1. A line of no length becomes a square.
vec2 outwards(vec2 start, vec2 end, vec2 corner) {
  vec2 along = end == start ? vec2(1, 0) : normalize(end - start);
  return mat2(along, vec2(-along.y, along.x)) * (corner - 0.5);
}

// From the part of the plane z = 1, or of the pyramid, that the lens sees to [0, 1].
vec2 within(vec4 view_bounds, vec2 point) { return (point - view_bounds.xy) / (view_bounds.zw - view_bounds.xy); }

// Where a point's shadow falls on its target's plane. Up is the target's -z.
vec2 cast_down(vec3 point, vec3 to_lamp) { return point.xy - to_lamp.xy * point.z / to_lamp.z; }
