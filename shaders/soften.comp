#version 450
// Blurs the shadows, each channel by its own width: first across, while halving them, and then down.
#include "common.glsl"

layout(local_size_x = kGroupWidth, local_size_y = kGroupHeight) in;
layout(constant_id = 0) const uint kDown = 0;
layout(binding = kImageBinding) uniform sampler2D shadows;
OUTPUT_IMAGE;

const vec4 kDeviations = vec4(0.7, 1.6, 3.2, 3.2);  // In texels of the result.
const int kReach = 7;
// The share of the video's level that is taken where the lamp is hidden, and where the model is near.
const float kLampShare = 0.42;
const float kAmbientShare = 0.4;

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  ivec2 size = imageSize(result);
  vec4 total = vec4(0);
  vec4 weights = vec4(0);
  for (int i = -kReach; i <= kReach; ++i) {
    vec4 weight = exp(-0.5 * i * i / (kDeviations * kDeviations));
    total += weight * (kDown == 0 ? textureLod(shadows, (texel + vec2(i + 0.5, 0.5)) / size, 0)
                                  : texelFetch(shadows, ivec2(texel.x, clamp(texel.y + i, 0, size.y - 1)), 0));
    weights += weight;
  }
  total /= weights;
  if (kDown != 0) total = vec4((1 - kLampShare * min(total.r + total.g + total.b, 1)) * (1 - kAmbientShare * total.a));
  imageStore(result, texel, total);
}
