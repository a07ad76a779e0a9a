#version 450
#include "layout.h"

layout(binding = kImageBinding) uniform sampler2D font;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 colour;
layout(location = 0) out vec4 result;

void main() { result = colour * textureLod(font, uv, 0).a; }
