#version 450
// Draws glTF content through an ideal pinhole, posed straight from the shared buffer.
#include "common.glsl"

SHARED_FRAME;
layout(push_constant) uniform Push { PrimitiveConstants primitive; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 colour;

layout(location = 0) out vec3 normal_in_target;
layout(location = 1) out vec3 to_eye;
layout(location = 2) out vec2 out_uv;
layout(location = 3) out vec4 out_colour;

const float kNearMetres = 0.001;

void main() {
  mat4 camera_from_target = frame.camera_from_target[primitive.target];
  vec3 point = (camera_from_target * primitive.target_from_mesh * vec4(position, 1)).xyz;
  vec4 seen = frame.view_bounds;
  float depth = point.z + dot(primitive.lean, point.xy);
  // Depth is reversed, and has no far plane. A hidden target's zero matrix puts every vertex before the near one.
  gl_Position = vec4((2 * point.xy - depth * (seen.xy + seen.zw)) / (seen.zw - seen.xy), kNearMetres, depth);

  mat3 m = mat3(primitive.target_from_mesh);
  vec3 turned = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * normal;
  normal_in_target = turned * sign(determinant(m)) / max(length(turned), 1e-30);
  to_eye = -point * mat3(camera_from_target);
  out_uv = uv;
  out_colour = colour * primitive.base_colour;
}
