#version 450
// The video, under the shadows and the content as the lens bends them. Content gets the video's blur and grain.
#include "common.glsl"
#include "real_depth.glsl"

layout(local_size_x = kGroupWidth, local_size_y = kGroupHeight) in;
layout(constant_id = 0) const uint kVariant = 4;
const uint kBent = kVariant & 1;
const uint kPartial = kVariant & 2;  // It runs only where those may be.
const uint kTargets = kVariant >> 2;
SHARED_FRAME;
layout(binding = kImageBinding) uniform sampler2D camera;
layout(binding = kImageBinding + 1) uniform sampler2DMS content;
layout(binding = kImageBinding + 2) uniform sampler2D shadows;
layout(binding = kImageBinding + 3) uniform sampler2D heights;
layout(binding = kImageBinding + 4) uniform sampler2D depth;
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

GRID_LOOKUP(through_lens, frame.lens_grid)

// Of one target, at a point of its square.
float shadow_in(uint target, vec2 place) {
  if (any(greaterThanEqual(abs(place - 0.5), vec2(0.49)))) return 1;
  return textureLod(shadows, vec2((target + place.x) / kTargets, place.y), 0).r;
}

// On a real surface at this point of the camera's frame, which is above the target's plane.
float shadow_at(uint target, vec3 point) {
  mat4 camera_from_target = facts.camera_from_target[target];
  vec3 in_target = (point - camera_from_target[3].xyz) * mat3(camera_from_target);
  vec4 square = facts.shadow_squares[target];
  vec2 place = square.z * (cast_down(in_target, facts.to_lamp[target].xyz) - square.xy);
  float height = -in_target.z * square.z * kShadowSide;
  float of_model = textureLod(heights, vec2((target + place.x) / kTargets, place.y), 0).r;
  return mix(shadow_in(target, place), 1, smoothstep(0, 4, height - of_model));
}

// The share of the video's level that the shadows leave. They fall on each target's plane, or on the real surface where
// that is plainly another.
float brightness_along(vec3 ray, ivec2 pixel) {
  RealSurface real = real_surface(depth, facts.depth_region, pixel + 0.5);
  float brightness = 1;
  for (uint i = 0; i < kTargets; ++i) {
    vec3 point = mat3(facts.square_from_ray[i]) * ray;
    float own = point.z > 0 ? shadow_in(i, point.xy / point.z) : 1;
    vec4 ground = facts.grounds[i];
    if (real.opacity > 0 && ground.w > 0 && facts.shadow_squares[i].z > 0) {
      vec3 unit_ray = normalize(ray);
      float of_plane = dot(ground.xyz, unit_ray);
      float doubt = ground.w * real.doubt;
      float of_real = ground.w * real.share;
      float above = (of_real - doubt) / max(of_plane * ground_margin(of_plane / length(ground.xyz)), 1e-9);
      if (above > 1) own = mix(own, shadow_at(i, unit_ray / of_real), real.opacity * smoothstep(1, 1.03, above));
      // What lies well below the plane is beyond a table's edge, and the shadow does not hang in the air.
      float below = (of_plane / max(of_real + doubt, 1e-9) - 1) / length(ground.xyz) * facts.shadow_squares[i].z;
      own = mix(own, 1, real.opacity * smoothstep(0.1, 0.25, below));
    }
    brightness *= own;
  }
  return real.in_front ? mix(brightness, 1, real.opacity) : brightness;
}

// Where on the layer a place of the view lies, in its pixels.
vec2 on_layer(vec2 place, out vec3 ray) {
  vec2 point = kBent != 0 ? through_lens(place) : mix(facts.seen.xy, facts.seen.zw, place);
  ray = vec3(point, 1);
  if (kBent != 0 && facts.lean > 0) {
    ray = vec3(2 * point, 1 - dot(point, point));
    point = ray.xy / (max(ray.z, 0) + facts.lean * (abs(ray.x) + abs(ray.y)));
  }
  return (kBent != 0 ? within(facts.seen, point) : place) * facts.layer_size;
}

// The mean of the layer along the way that its content goes during the exposure. `sharp` is the mean at its middle.
vec4 blurred(vec4 sharp, vec2 place, vec2 middle) {
  const float kMostTaps = 24;
  vec2 streak = vec2(0);
  for (uint i = 0; i < kTargets; ++i) {
    if (touches(facts.reaches[i], middle, middle)) streak = facts.streaks[i].xy;
  }
  float share = smoothstep(1, 2.5, length(streak));
  if (share == 0) return sharp;
  vec3 unused;
  vec2 first = on_layer(place - 0.5 * streak / facts.view_size, unused);
  vec2 last = on_layer(place + 0.5 * streak / facts.view_size, unused);
  int taps = int(clamp(2 * length(streak), 2 * kContentSamples, kMostTaps));
  vec4 total = vec4(0);
  for (int i = 0; i < taps; ++i) {
    vec2 tap = mix(first, last, (i + 0.5) / taps);
    if (touches(facts.pixels, tap, tap)) total += texelFetch(content, ivec2(tap), i % kContentSamples);
  }
  return mix(sharp, total / taps, share);
}

// Nearly normal: the sum of the four bytes of a hash (PCG: O'Neill, 2014).
float noise_at(ivec2 pixel) {
  uint state = (pixel.x + 8209 * pixel.y + 67108879 * uint(facts.grain.y)) * 747796405u + 2891336453u;
  for (int round = 0; round < 2; ++round) {
    state = (state >> ((state >> 28) + 4) ^ state) * 277803737u;
    state ^= state >> 22;
  }
  return (dot(unpackUnorm4x8(state), vec4(1)) - 2) * sqrt(3.0);
}

void main() {
  ivec2 pixel = ivec2(kPartial != 0 ? facts.view_corner : vec2(0)) + ivec2(gl_GlobalInvocationID.xy);
  ivec2 size = imageSize(result);
  if (any(greaterThanEqual(pixel, size))) return;
  vec4 pixels = facts.pixels;
  vec4 over = vec4(0);
  vec3 ray;
  vec2 place = (pixel + 0.5) / size;
  vec2 middle = on_layer(place, ray);
  if (kBent != 0) {
    vec2 exact = clamp(middle - 0.5, vec2(0), facts.layer_size - 1);
    vec2 corner = floor(exact);
    if (ray.z > 0 && touches(pixels, corner, corner + 1)) {
      for (int i = 0; i < 4; ++i) {
        vec2 tap = corner + vec2(i & 1, i >> 1);
        vec2 weight = 1 - abs(tap - exact);
        over += weight.x * weight.y * content_at(pixels, tap);
      }
    }
  } else {
    over = content_at(pixels, pixel);
  }
  if (ray.z > 0 && touches(pixels, middle, middle)) over = blurred(over, place, middle);
  // What is hidden leaves a mark with no alpha.
  over.rgb = over.a > 0 ? over.rgb + over.a * facts.grain.x * noise_at(pixel) : vec3(0);
  imageStore(result, pixel, vec4(over.rgb + (1 - over.a) * brightness_along(ray, pixel) * texelFetch(camera, pixel, 0).rgb, 1));
}
