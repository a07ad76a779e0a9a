#version 450
// Dear ImGui's triangles.
#include "layout.h"

layout(push_constant) uniform Push { FlatConstants view; };

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 colour;

layout(location = 0) out vec2 out_uv;
layout(location = 1) out vec4 out_colour;

void main() {
  gl_Position = vec4(position * view.scale + view.offset, 0, 1);
  out_uv = uv;
  out_colour = vec4(colour.rgb * colour.a, colour.a);
}
