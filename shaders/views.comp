#version 450
// The window's background, with the AR view and the panorama in their places.
#include "common.glsl"

layout(local_size_x = kGroupWidth, local_size_y = kGroupHeight) in;
layout(push_constant) uniform Push { ViewConstants areas; };
layout(binding = 1) uniform sampler2D view;
layout(binding = 2) uniform sampler2D panorama;
OUTPUT_IMAGE;

const vec3 kBackground = vec3(0.055, 0.06, 0.075);

bool inside(vec2 point, vec4 area) { return all(greaterThan(point, area.xy)) && all(lessThan(point, area.xy + area.zw)); }

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, imageSize(result)))) return;
  vec2 centre = pixel + 0.5;
  vec4 over = vec4(0);
  if (inside(centre, areas.view)) {
    over = textureLod(view, (centre - areas.view.xy) / areas.view.zw, 0);
  } else if (inside(centre, areas.panorama)) {
    over = textureLod(panorama, (centre - areas.panorama.xy) / areas.panorama.zw, 0);
  }
  imageStore(result, pixel, vec4(over.rgb + (1 - over.a) * kBackground, 1));
}
