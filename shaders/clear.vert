#version 450
// Covers the content's bounds, at the far plane.
#include "common.glsl"

CONTENT_BOUNDS(readonly);

void main() {
  vec2 pixel = mix(bounds.pixels.xy, max(bounds.pixels.xy, bounds.pixels.zw), quad_corner(gl_VertexIndex));
  gl_Position = vec4(2 * pixel / bounds.layer_size - 1, 0, 1);
}
