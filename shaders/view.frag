#version 450
#include "layout.h"

layout(binding = kImageBinding) uniform sampler2D image;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() { result = textureLod(image, uv, 0); }
