#version 450
// Moves one level of the room's light from the shared buffer into the cube map. Copy commands take an H100 far longer.
#include "common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
SHARED_FRAME;
layout(binding = kOutputBinding, rgba8) writeonly uniform image2DArray faces;
layout(push_constant) uniform Push { uint first_texel; };

void main() {
  uvec3 texel = gl_GlobalInvocationID;
  uint side = imageSize(faces).x;
  if (texel.x >= side || texel.y >= side) return;
  imageStore(faces, ivec3(texel), unpackUnorm4x8(frame.light.texels[first_texel + (texel.z * side + texel.y) * side + texel.x]));
}
