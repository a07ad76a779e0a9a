#version 450
// Covers the tiles that the last drawing used, at the far plane.
#include "common.glsl"

CONTENT_BOUNDS(readonly);

void main() {
  uint tile = gl_VertexIndex / kVerticesPerQuad;
  vec2 corner = last_used[tile] == bounds.drawing ? quad_corner(gl_VertexIndex) : vec2(0);
  vec2 pixel = (vec2(tile % bounds.tiles_across, tile / bounds.tiles_across) + corner) * kContentTile;
  gl_Position = vec4(2 * pixel / bounds.layer_size - 1, 0, 1);
}
