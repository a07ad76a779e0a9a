#version 450

layout(location = 0) in vec4 colour;
layout(location = 1) in vec2 in_ball;
layout(location = 0) out vec4 result;

// An ellipsoid is as dense as it is thick along the line of sight.
void main() { result = sqrt(max(1 - dot(in_ball, in_ball), 0)) * colour; }
