#version 450
// One image over the whole viewport.
#include "common.glsl"

layout(location = 0) out vec2 uv;

void main() {
  uv = quad_corner(gl_VertexIndex);
  gl_Position = vec4(2 * uv - 1, 0, 1);
}
