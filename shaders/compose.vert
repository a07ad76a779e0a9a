#version 450
// A grid over the frame whose nodes know which ray the lens puts there.
#include "common.glsl"

SHARED_FRAME;

layout(location = 0) out vec2 content_uv;

void main() {
  int cell = gl_VertexIndex / kVerticesPerQuad;
  ivec2 node = ivec2(cell % (kLensColumns - 1), cell / (kLensColumns - 1)) + ivec2(quad_corner(gl_VertexIndex));
  content_uv = within(frame.view_bounds, frame.lens_grid[node.y * kLensColumns + node.x]);
  gl_Position = vec4(2 * vec2(node) / vec2(kLensColumns - 1, kLensRows - 1) - 1, 0, 1);
}
