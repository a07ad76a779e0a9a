#version 450
// The video, under the shadows and the content as the lens bends them.
#include "common.glsl"

layout(local_size_x = kGroupWidth, local_size_y = kGroupHeight) in;
layout(constant_id = 0) const uint kVariant = 4;
const uint kBent = kVariant & 1;
const uint kPartial = kVariant & 2;  // It runs only where those may be.
const uint kTargets = kVariant >> 2;
SHARED_FRAME;
layout(binding = kImageBinding) uniform sampler2D camera;
layout(binding = kImageBinding + 1) uniform sampler2DMS content;
layout(binding = kImageBinding + 2) uniform sampler2D shadows;
OUTPUT_IMAGE;
CONTENT_BOUNDS(restrict);
CONTENT_FACTS;

bool touches(vec4 pixels, vec2 low, vec2 high) { return all(greaterThanEqual(high, pixels.xy)) && all(lessThan(low, pixels.zw)); }

// Also marks what the next drawing must clear. Outside the bounds there is nothing to read.
vec4 content_at(vec4 pixels, vec2 pixel) {
  vec4 total = vec4(0);
  if (touches(pixels, pixel, pixel)) {
    for (int i = 0; i < kContentSamples; ++i) total += texelFetch(content, ivec2(pixel), i);
    uvec2 tile = uvec2(pixel) / kContentTile;
    if (total != vec4(0)) last_used[tile.y * facts.tiles_across + tile.x] = facts.drawing;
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

// The share of the video's level that the shadows leave.
float brightness_along(vec3 ray) {
  float brightness = 1;
  for (uint i = 0; i < kTargets; ++i) {
    vec3 point = mat3(facts.square_from_ray[i]) * ray;
    vec2 place = point.xy / point.z;
    if (point.z > 0 && all(lessThan(abs(place - 0.5), vec2(0.49))))
      brightness *= textureLod(shadows, vec2((i + place.x) / kTargets, place.y), 0).r;
  }
  return brightness;
}

void main() {
  ivec2 pixel = ivec2(kPartial != 0 ? facts.view_corner : vec2(0)) + ivec2(gl_GlobalInvocationID.xy);
  ivec2 size = imageSize(result);
  if (any(greaterThanEqual(pixel, size))) return;
  vec4 pixels = facts.pixels;
  vec4 over = vec4(0);
  vec3 ray;
  if (kBent != 0) {
    vec2 last = facts.layer_size - 1;
    vec2 point = through_lens((pixel + 0.5) / size);
    ray = vec3(point, 1);
    if (facts.lean > 0) {
      ray = vec3(2 * point, 1 - dot(point, point));
      point = ray.xy / (max(ray.z, 0) + facts.lean * (abs(ray.x) + abs(ray.y)));
    }
    vec2 place = within(facts.seen, point);
    vec2 exact = clamp(place * facts.layer_size - 0.5, vec2(0), last);
    vec2 corner = floor(exact);
    if (ray.z > 0 && touches(pixels, corner, corner + 1)) {
      for (int i = 0; i < 4; ++i) {
        vec2 tap = corner + vec2(i & 1, i >> 1);
        vec2 weight = 1 - abs(tap - exact);
        over += weight.x * weight.y * content_at(pixels, tap);
      }
    }
  } else {
    ray = vec3(mix(facts.seen.xy, facts.seen.zw, (pixel + 0.5) / size), 1);
    over = content_at(pixels, pixel);
  }
  imageStore(result, pixel, vec4(over.rgb + (1 - over.a) * brightness_along(ray) * texelFetch(camera, pixel, 0).rgb, 1));
}
