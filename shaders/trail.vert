#version 450
// The camera's trail and the map from outside, straight from the trajectory store in the shared buffer.
#include "common.glsl"

SHARED_FRAME;
layout(push_constant) uniform Push { FlatConstants view; };

layout(location = 0) out vec4 colour;
layout(location = 1) out vec2 in_ball;  // Of an ellipsoid, whose outline is the unit circle. Otherwise zero.

const int kRotation = 0;
const int kPosition = 3;
const uint kStatesPerEllipsoid = 16;
const vec2 kCorners[4] = vec2[](vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, 1));

float stored(uint state, int column) { return frame.trail.store[column * kTrailStates + state % kTrailStates]; }

vec3 parameters(uint state, int first) {
  return vec3(stored(state, first), stored(state, first + 1), stored(state, first + 2));
}

// The position's block is the last six columns of the upper triangle.
mat3 position_covariance(uint state) {
  const int first = kTrailFloats / kTrailStates - 6;
  vec3 x = parameters(state, first);
  vec3 rest = parameters(state, first + 3);
  return mat3(x, vec3(x.y, rest.xy), vec3(x.z, rest.yz));
}

vec3 rotate(vec3 turn, vec3 v) {
  float angle = max(length(turn), 1e-9);
  vec3 axis = turn / angle;
  return mix(dot(axis, v) * axis, v, cos(angle)) + sin(angle) * cross(axis, v);
}

vec2 seen(vec3 point) { return vec2(dot(frame.trail.right, vec4(point, 1)), dot(frame.trail.down, vec4(point, 1))); }

vec2 line(vec3 from, vec3 to, float width, vec2 corner) {
  return mix(seen(from), seen(to), corner.x) * view.scale + outwards(seen(from), seen(to), corner) * width * view.pixel;
}

// Edges 0 to 3 run from the camera's centre, and 4 to 7 around the end of its pyramid.
vec2 camera_edge(uint state, int edge, vec2 corner) {
  vec3 size = vec3(0.13, 0.09, 0.22) / length(frame.trail.right.xyz);
  vec3 centre = parameters(state, kPosition);
  vec3 turn = parameters(state, kRotation);
  vec3 from = edge < 4 ? centre : centre + rotate(turn, size * vec3(kCorners[(edge + 1) % 4], 1));
  return line(from, centre + rotate(turn, size * vec3(kCorners[edge % 4], 1)), 1.5, corner);
}

// Its outline is the ellipse of the covariance as seen, whose Cholesky factor maps the unit circle onto it.
vec2 ellipsoid(uint state, vec2 point) {
  mat2x3 axes = mat2x3(frame.trail.right.xyz, frame.trail.down.xyz);
  mat2 spread = transpose(axes) * position_covariance(state) * axes;
  vec2 first = spread[0] * inversesqrt(spread[0][0]);
  mat2 factor = mat2(first, vec2(0, sqrt(max(spread[1][1] - first.y * first.y, 0))));
  return (seen(parameters(state, kPosition)) + frame.trail.deviations * factor * point) * view.scale;
}

// In clip space. A quad that is not needed has all its corners in one place.
vec2 place(int quad, vec2 corner) {
  colour = vec4(0.085, 0.095, 0.12, 1);
  if (quad == 0) return 2 * corner - 1;
  uint written = frame.trail.written;
  if (written == 0) return vec2(0);

  if (quad <= kTrailDots) {
    if (quad > frame.trail.dot_count) return vec2(0);
    Dot point = frame.trail.dots[quad - 1];
    colour = unpackUnorm4x8(point.colour);
    return point.place * view.scale + (corner - 0.5) * 1.5 * view.pixel;
  }

  int edge = quad - 1 - kTrailDots;
  vec2 size = frame.trail.target_half_size;
  colour = vec4(255, 214, 90, 255) / 255;
  if (edge < 4 && size.x == 0) return vec2(0);
  if (edge < 4) return line(vec3(size * kCorners[edge], 0), vec3(size * kCorners[(edge + 1) % 4], 0), 2, corner);
  colour = vec4(1);
  if (quad >= kTrailQuads - 8) return camera_edge(written - 1, quad - (kTrailQuads - 8), corner);

  // Older states are drawn first, and fainter.
  uint age = kTrailStates - 1 - (edge - 4) / 2;
  if (age >= written) return vec2(0);
  uint state = written - 1 - age;
  float fade = 1 - 0.7 * age / kTrailStates;
  colour = fade * vec4(0.35, 1, 0.5, 1);
  if (edge % 2 == 1) return line(parameters(state, kPosition), parameters(state, kPosition), 2.5, corner);
  if (age > 0 && state % kStatesPerEllipsoid != 0) return vec2(0);
  colour = 0.6 * fade * vec4(0.3, 0.7, 1, 1);
  in_ball = 2 * corner - 1;
  return ellipsoid(state, in_ball);
}

void main() {
  in_ball = vec2(0);
  gl_Position = vec4(place(gl_VertexIndex / kVerticesPerQuad, quad_corner(gl_VertexIndex)), 0, 1);
}
