#version 450
// Finds the pixels of the content layer that the models may touch.
#include "common.glsl"

layout(local_size_x = 1) in;
SHARED_FRAME;
CONTENT_BOUNDS(restrict);

void main() {
  vec2 low = vec2(2);
  vec2 high = vec2(-1);
  for (uint target = 0; target < bounds.count; ++target) {
    mat4 camera_from_target = frame.camera_from_target[target];
    if (camera_from_target[3].w == 0) continue;
    int behind = 0;
    for (int corner = 0; corner < 8; ++corner) {
      vec4 point = camera_from_target * mix(bounds.low[target], bounds.high[target], ivec4(corner) >> ivec4(0, 1, 2, 3) & 1);
      if (point.z > 0) {
        vec2 place = within(frame.view_bounds, point.xy / point.z);
        low = min(low, place);
        high = max(high, place);
      } else {
        ++behind;
      }
    }
    if (behind > 0 && behind < 8) {
      low = vec2(0);
      high = vec2(1);
    }
  }
  vec2 size = bounds.layer_size;
  bounds.pixels = vec4(clamp(floor(low * size) - 1, vec2(0), size), clamp(ceil(high * size) + 1, vec2(0), size));
}
