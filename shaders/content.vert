#version 450
// Draws glTF content through an ideal pinhole, posed on the device, or else flat into its shadow or the view from outside.
#include "common.glsl"

layout(constant_id = 0) const uint kFeatures = 0;
CONTENT_FACTS;
SHARED_FRAME;
layout(std430, binding = kPoseBinding) readonly buffer Pose { vec4 pose[]; };
layout(std430, binding = kMorphBinding) readonly buffer Morphs { vec4 morphs[]; };
layout(push_constant) uniform Push { PrimitiveConstants primitive; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec4 uvs;
layout(location = 4) in vec4 colour;
layout(location = 5) in vec4 weights;
layout(location = 6) in uvec4 joints;

// Directions are in the frame of the room's light.
layout(location = 0) out vec4 out_normal;  // w is the height over the target, in texels of the shadow.
layout(location = 1) out vec4 out_tangent;
layout(location = 2) out vec3 to_eye;
layout(location = 3) out vec4 out_uvs;
layout(location = 4) out vec4 out_colour;
layout(location = 5) flat out vec3 up;
layout(location = 6) flat out vec3 to_lamp;
layout(location = 7) flat out vec3 illuminant;
layout(location = 8) out vec2 in_shadows;  // Where the lamp sees it, among the squares of all targets.
// Its distance over that of the target's plane along its ray; the camera's height over that; and the depth's `nearest`.
layout(location = 9) out vec3 ground;

mat4 joint(uint index) {
  uint first = primitive.first_joint + 4 * index;
  return mat4(pose[first], pose[first + 1], pose[first + 2], pose[first + 3]);
}

vec3 unit(vec3 v) { return v / max(length(v), 1e-30); }

void main() {
  mat3 vertex = mat3(position, normal, tangent.xyz);
  for (uint i = 0; (kFeatures & kMorphed) != 0 && i < primitive.weight_count; ++i) {
    vec4 weight = pose[primitive.first_weight + i];
    uint first = 3 * (uint(weight.y) + gl_VertexIndex - primitive.first_vertex);
    vertex += weight.x * mat3(morphs[first].xyz, morphs[first + 1].xyz, morphs[first + 2].xyz);
  }
  mat4 target_from_mesh = primitive.target_from_mesh;
  if ((kFeatures & kSkinned) != 0) {
    target_from_mesh *= weights.x * joint(joints.x) + weights.y * joint(joints.y) + weights.z * joint(joints.z) +
                        weights.w * joint(joints.w);
  }
  vec3 in_target = (target_from_mesh * vec4(vertex[0], 1)).xyz;
  vec3 lamp = facts.to_lamp[primitive.target].xyz;
  out_uvs = uvs;
  out_colour = colour;
  gl_PointSize = 1;

  vec4 square = facts.shadow_squares[primitive.target];
  vec2 in_square = square.z * (cast_down(in_target, lamp) - square.xy);
  float height = -in_target.z * square.z * kShadowSide;
  if ((kFeatures & kCastsShadow) != 0) {
    gl_Position = vec4(2 * in_square - 1, 0, 1);
    out_normal = vec4(height);
    return;
  }

  mat4 camera_from_target = facts.camera_from_target[primitive.target];
  vec3 point = (camera_from_target * vec4(in_target, 1)).xyz;
  vec4 seen = facts.seen;
  float depth = point.z + dot(primitive.lean, point.xy);
  // Depth is reversed, and has no far plane. A hidden target's zero matrix puts every vertex before the near one.
  gl_Position = vec4((2 * point.xy - depth * (seen.xy + seen.zw)) / (seen.zw - seen.xy), kNearMetres, depth);

  mat3 room_from_camera = mat3(facts.room_from_camera);
  mat3 room_from_target = room_from_camera * mat3(camera_from_target);
  mat3 m = room_from_target * mat3(target_from_mesh);
  m /= max(length(m[0] + m[1] + m[2]), 1e-30);  // Or the cube of a small scale would round to zero.
  float handedness = determinant(m) < 0 ? -1 : 1;
  out_normal = vec4(handedness * unit(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * vertex[1]), square.z > 0 ? max(height, 0) : 1e4);
  in_shadows = vec2((primitive.target + in_square.x) / facts.count, in_square.y);
  out_tangent = vec4(unit(m * vertex[2]), handedness * tangent.w);
  to_eye = room_from_camera * -point;
  vec4 plane = facts.grounds[primitive.target];
  ground = vec3(dot(plane.xyz, point), 1 / max(length(plane.xyz), 1e-30), plane.w);
  up = -room_from_target[2];
  to_lamp = room_from_target * lamp;
  illuminant = facts.illuminant.rgb;
  if ((kFeatures & kFromOutside) == 0 || camera_from_target[3].w == 0) return;

  const float kEyeDistance = 50;  // In the view's units. It has no perspective, but the shading needs an eye.
  mat4 view_from_target = frame.trail.view_from_target[primitive.target];
  vec4 in_view = view_from_target * vec4(in_target, 1);
  gl_Position = vec4(primitive.lean * in_view.xy, 0.5 - in_view.z / (4 * kEyeDistance), in_view.w);
  to_eye = room_from_target * (vec3(-in_view.xy, -in_view.z - kEyeDistance) * mat3(view_from_target));
}
