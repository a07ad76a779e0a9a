#version 450
// Fills the viewport with a part of an image. Its texture coordinates run from `offset` over `scale`.
#include "common.glsl"

layout(push_constant) uniform Push { FlatConstants part; };

layout(location = 0) out vec2 uv;

void main() {
  vec2 corner = quad_corner(gl_VertexIndex);
  gl_Position = vec4(2 * corner - 1, 0, 1);
  uv = part.offset + corner * part.scale;
}
