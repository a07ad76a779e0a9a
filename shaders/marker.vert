#version 450
// Makes a rectangle of each segment in the shared buffer.
#include "common.glsl"

SHARED_FRAME;
layout(push_constant) uniform Push { FlatConstants view; };

layout(location = 0) out vec4 colour;

void main() {
  Segment segment = frame.segments[gl_VertexIndex / kVerticesPerQuad];
  vec2 corner = quad_corner(gl_VertexIndex);
  vec2 margin = outwards(segment.start, segment.end, corner) * segment.width;
  gl_Position = vec4(mix(segment.start, segment.end, corner.x) * view.scale + view.offset + margin * view.pixel, 0, 1);
  colour = unpackUnorm4x8(segment.colour);
}
