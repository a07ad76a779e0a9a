#version 450
// Metallic-roughness shading under a fixed studio light that stands over the target. Up is the target's -z.
#include "layout.h"

layout(constant_id = 0) const bool kOpaque = false;  // Without `discard`, depth is tested and written early.
layout(push_constant) uniform Push { PrimitiveConstants primitive; };
layout(binding = 1) uniform sampler2D base_texture;

layout(location = 0) in vec3 normal_in_target;
layout(location = 1) in vec3 to_eye;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 colour;

layout(location = 0) out vec4 result;

const vec3 kToLight = normalize(vec3(-0.45, 0.4, -0.8));

vec3 surroundings(vec3 direction, float blur) {
  float height = smoothstep(-0.15 - blur, 0.25 + blur, -direction.z);
  return mix(vec3(0.16, 0.13, 0.11), vec3(0.72, 0.74, 0.8), height);
}

vec3 shade(vec3 base, vec3 n, vec3 v) {
  vec3 diffuse = base * (1 - primitive.metallic);
  vec3 f0 = mix(vec3(0.04), base, primitive.metallic);
  float grazing = 1 - clamp(dot(n, v), 0, 1);
  vec3 fresnel = f0 + (1 - f0) * (1 - primitive.roughness) * grazing * grazing * grazing * grazing;

  // GGX, with Kelemen's visibility term.
  vec3 h = normalize(kToLight + v);
  float alpha = max(primitive.roughness * primitive.roughness, 0.02);
  float nh = max(dot(n, h), 0);
  float lobe = alpha / (1 + nh * nh * (alpha * alpha - 1));
  float lh = max(dot(kToLight, h), 0.1);
  vec3 direct = (diffuse + f0 * lobe * lobe / (4 * lh * lh)) * max(dot(n, kToLight), 0) * 0.65;
  return direct + 0.55 * diffuse * surroundings(n, 1) + fresnel * surroundings(reflect(-v, n), primitive.roughness);
}

vec3 to_srgb(vec3 linear) {
  return mix(12.92 * linear, 1.055 * pow(linear, vec3(1 / 2.4)) - 0.055, step(0.0031308, linear));
}

void main() {
  vec4 base = colour * texture(base_texture, uv);
  vec3 facet = cross(dFdy(to_eye), dFdx(to_eye));
  if (!kOpaque && base.a < primitive.alpha_cutoff) discard;
  vec3 light = base.rgb;
  if (primitive.unlit == 0) {
    // A mesh without normals is shaded flat, as glTF asks.
    bool smooth_normal = dot(normal_in_target, normal_in_target) > 0;
    vec3 n = normalize(smooth_normal ? (gl_FrontFacing ? normal_in_target : -normal_in_target) : facet);
    light = shade(base.rgb, n, normalize(to_eye)) + primitive.emissive.rgb;
  }
  float alpha = primitive.blended == 0 ? 1 : base.a;
  result = vec4(to_srgb(clamp(light, 0, 1)) * alpha, alpha);
}
