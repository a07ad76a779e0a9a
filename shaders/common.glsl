#include "layout.h"

// Every pass has the same bindings: 0 the shared frame, 1 and 2 images.
#define SHARED_FRAME layout(std430, binding = 0) readonly buffer Shared { SharedFrame frame; }

// The corners of a unit square, as two triangles.
vec2 quad_corner(int vertex) {
  const vec2 corners[kVerticesPerQuad] = vec2[](vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(0, 1), vec2(1, 0), vec2(1, 1));
  return corners[vertex % kVerticesPerQuad];
}

// From the part of the plane z = 1 that the lens sees to [0, 1].
vec2 within(vec4 bounds, vec2 point) { return (point - bounds.xy) / (bounds.zw - bounds.xy); }
