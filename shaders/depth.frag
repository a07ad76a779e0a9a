#version 450
// The real depth in false colours, over a grey picture: from blue, far, to red, near. What is in front is white.
#include "common.glsl"
#include "real_depth.glsl"

layout(binding = kImageBinding) uniform sampler2D image;
layout(binding = kImageBinding + 1) uniform sampler2D depth;
SHARED_FRAME;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
  float grey = dot(textureLod(image, uv, 0).rgb, vec3(0.3, 0.59, 0.11));
  RealSurface real = real_surface(depth, frame.depth.region, uv * textureSize(depth, 0));
  float near = clamp(0.55 + 0.6 * log2(3 * real.share + 1e-6), 0, 1);  // A typical surface is at about a third.
  vec3 colour = real.in_front ? vec3(1) : clamp(1.5 - abs(4 * mix(0.1, 0.9, near) - vec3(3, 2, 1)), 0, 1);
  result = vec4(mix(vec3(0.35 * grey), colour * (0.7 + 0.3 * grey), real.opacity), 1);
}
