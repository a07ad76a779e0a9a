#version 450
// The video, untouched, under the content as the lens bends it.

layout(binding = 1) uniform sampler2D camera;
layout(binding = 2) uniform sampler2D content;

layout(location = 0) in vec2 content_uv;
layout(location = 0) out vec4 result;

void main() {
  vec4 over = textureLod(content, content_uv, 0);
  result = vec4(over.rgb + (1 - over.a) * texelFetch(camera, ivec2(gl_FragCoord.xy), 0).rgb, 1);
}
