#version 450

layout(binding = 1) uniform sampler2D picture;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() { result = textureLod(picture, uv, 0); }
