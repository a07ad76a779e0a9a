#version 450
// The video, untouched, under the content as the lens bends it.
#include "common.glsl"

layout(local_size_x = kGroupWidth, local_size_y = kGroupHeight) in;
layout(constant_id = 0) const bool kBent = false;
SHARED_FRAME;
layout(binding = 1) uniform sampler2D camera;
layout(binding = 2) uniform sampler2DMS content;
OUTPUT_IMAGE;
CONTENT_BOUNDS(restrict);

bool touches(vec4 pixels, vec2 low, vec2 high) { return all(greaterThanEqual(high, pixels.xy)) && all(lessThan(low, pixels.zw)); }

// Also marks what the next drawing must clear. Outside the bounds there is nothing to read.
vec4 content_at(vec4 pixels, vec2 pixel) {
  vec4 total = vec4(0);
  if (touches(pixels, pixel, pixel)) {
    for (int i = 0; i < kContentSamples; ++i) total += texelFetch(content, ivec2(pixel), i);
    uvec2 tile = uvec2(pixel) / kContentTile;
    if (total != vec4(0)) last_used[tile.y * bounds.tiles_across + tile.x] = bounds.drawing;
  }
  return total / kContentSamples;
}

// The lens grid's point at `place`, which runs from 0 to 1 over the frame.
vec2 through_lens(vec2 place) {
  vec2 node = place * vec2(kLensColumns - 1, kLensRows - 1);
  int first = int(node.y) * kLensColumns + int(node.x);
  vec2 t = fract(node);
  return mix(mix(frame.lens_grid[first], frame.lens_grid[first + 1], t.x),
             mix(frame.lens_grid[first + kLensColumns], frame.lens_grid[first + kLensColumns + 1], t.x), t.y);
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  ivec2 size = imageSize(result);
  if (any(greaterThanEqual(pixel, size))) return;
  vec4 pixels = bounds.pixels;
  vec4 over = vec4(0);
  if (kBent) {
    vec2 last = bounds.layer_size - 1;
    vec2 point = through_lens((pixel + 0.5) / size);
    bool ahead = true;
    if (bounds.lean > 0) {
      vec3 ray = vec3(2 * point, 1 - dot(point, point));
      ahead = ray.z > 0;
      point = ray.xy / (max(ray.z, 0) + bounds.lean * (abs(ray.x) + abs(ray.y)));
    }
    vec2 place = within(frame.view_bounds, point);
    vec2 exact = clamp(place * bounds.layer_size - 0.5, vec2(0), last);
    vec2 corner = floor(exact);
    if (ahead && touches(pixels, corner, corner + 1)) {
      for (int i = 0; i < 4; ++i) {
        vec2 tap = corner + vec2(i & 1, i >> 1);
        vec2 weight = 1 - abs(tap - exact);
        over += weight.x * weight.y * content_at(pixels, tap);
      }
    }
  } else {
    over = content_at(pixels, pixel);
  }
  imageStore(result, pixel, vec4(over.rgb + (1 - over.a) * texelFetch(camera, pixel, 0).rgb, 1));
}
