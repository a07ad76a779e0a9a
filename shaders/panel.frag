#version 450
#include "layout.h"

layout(binding = kImageBinding) uniform sampler2D image;  // The font, which is white, or a picture.

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 colour;
layout(location = 0) out vec4 result;

void main() {
  const vec4 texel = textureLod(image, uv, 0);
  result = colour * vec4(texel.rgb, 1) * texel.a;
}
