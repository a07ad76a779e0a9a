#version 450
// Finds the pixels of the content layer that the models may touch.
#include "common.glsl"

layout(local_size_x = 1) in;
SHARED_FRAME;
CONTENT_BOUNDS(restrict);

// What a target's box covers of the layer, as least x and y and then greatest, if all of the layer had this lean.
vec4 cover(uint target, vec2 lean) {
  vec2 low = vec2(2);
  vec2 high = vec2(-1);
  int behind = 0;
  for (int corner = 0; corner < 8; ++corner) {
    vec4 point = frame.camera_from_target[target] *
                 mix(bounds.low[target], bounds.high[target], ivec4(corner) >> ivec4(0, 1, 2, 3) & 1);
    float depth = point.z + dot(lean, point.xy);
    if (depth > 0) {
      vec2 place = within(frame.view_bounds, point.xy / depth);
      low = min(low, place);
      high = max(high, place);
    } else {
      ++behind;
    }
  }
  return behind > 0 && behind < 8 ? vec4(0, 0, 1, 1) : vec4(low, high);
}

void main() {
  vec2 low = vec2(2);
  vec2 high = vec2(-1);
  int across = bounds.lean > 0 ? 2 : 1;  // Faces of the layer.
  for (uint target = 0; target < bounds.count; ++target) {
    if (frame.camera_from_target[target][3].w == 0) continue;
    for (int i = 0; i < across * across; ++i) {
      vec2 face = vec2(i & 1, i >> 1);
      vec4 part = cover(target, bounds.lean * (2 * face - 1));
      part = vec4(max(part.xy, face / across), min(part.zw, (face + 1) / across));
      if (any(greaterThan(part.xy, part.zw))) continue;
      low = min(low, part.xy);
      high = max(high, part.zw);
    }
  }
  vec2 size = bounds.layer_size;
  bounds.pixels = vec4(clamp(floor(low * size) - 1, vec2(0), size), clamp(ceil(high * size) + 1, vec2(0), size));
}
