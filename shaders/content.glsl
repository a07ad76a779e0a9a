// glTF's metallic-roughness shading, under the room that the camera has seen and one lamp.
#include "common.glsl"
#include "real_depth.glsl"

layout(constant_id = 0) const uint kFeatures = 0;
layout(std140, binding = kMaterialBinding) uniform Material { MaterialConstants material; };
layout(binding = kImageBinding + kBaseColourTexture) uniform sampler2D base_colour_texture;
layout(binding = kImageBinding + kMetallicRoughnessTexture) uniform sampler2D metallic_roughness_texture;
layout(binding = kImageBinding + kNormalTexture) uniform sampler2D normal_texture;
layout(binding = kImageBinding + kOcclusionTexture) uniform sampler2D occlusion_texture;
layout(binding = kImageBinding + kEmissiveTexture) uniform sampler2D emissive_texture;
layout(binding = kImageBinding + kMaterialTextures) uniform samplerCube room;
layout(binding = kImageBinding + kMaterialTextures + 1) uniform sampler2D heights;
layout(binding = kImageBinding + kMaterialTextures + 2) uniform sampler2D depth;
CONTENT_FACTS;
SHARED_FRAME;

layout(location = 0) in vec4 normal;
layout(location = 1) in vec4 tangent;
layout(location = 2) in vec3 to_eye;
layout(location = 3) in vec4 uvs;
layout(location = 4) in vec4 colour;
layout(location = 5) flat in vec3 up;
layout(location = 6) flat in vec3 to_lamp;
layout(location = 7) flat in vec3 illuminant;

layout(location = 8) in vec2 in_shadows;
layout(location = 9) in vec3 ground;

layout(location = 0) out vec4 result;
#ifdef CASTS_SHADOW
layout(location = 1) out float height_seen;
#endif

// Of the illuminant. Lamps are seldom in the picture, and clipped when they are, so one is always added.
const float kLamp = 0.58;
const float kUnseenBelow = 0.2;
const float kUnseenAbove = 0.46;

#define HAS(feature) ((kFeatures & (feature)) != 0)
#define UV(index) uv_of(material.u_from_uv[index], material.v_from_uv[index])
#define TEXEL(image, index) (HAS(1 << index) ? texture(image, UV(index)) : vec4(1))

vec2 uv_of(vec4 u, vec4 v) {
  vec3 own = vec3(mix(uvs.xy, uvs.zw, u.w), 1);
  return vec2(dot(u.xyz, own), dot(v.xyz, own));
}

vec3 surroundings(vec3 direction, float roughness) {
  float smoothness = 1 - roughness;
  vec4 seen = textureLod(room, direction, (kLightLevels - 1) * (1 - smoothness * smoothness * smoothness));
  float height = smoothstep(-0.15 - roughness, 0.25 + roughness, dot(direction, up));
  return seen.rgb * seen.rgb / max(seen.a, 1.0 / 255) + (1 - seen.a) * mix(kUnseenBelow, kUnseenAbove, height) * illuminant;
}

vec3 shading_normal() {
  float side = gl_FrontFacing ? 1 : -1;
  vec3 across = -dFdx(to_eye);
  vec3 down = -dFdy(to_eye);
  vec3 n = HAS(kFlat) ? side * normalize(cross(normalize(down), normalize(across))) : normalize(normal.xyz);
  if (!HAS(1 << kNormalTexture)) return side * n;
  vec3 t = tangent.xyz;
  vec3 b = cross(n, t) * tangent.w;
  if (!HAS(kTangents)) {  // The texture's u runs along the tangent, and its v against the bitangent.
    mat2 d_uv = mat2(dFdx(UV(kNormalTexture)), dFdy(UV(kNormalTexture)));
    float turn = sign(determinant(d_uv));
    t = turn * (d_uv[1].y * across - d_uv[0].y * down);
    t -= dot(t, n) * n;
    t /= max(length(t), 1e-30);
    b = cross(n, t);
    b *= sign(turn * dot(b, d_uv[1].x * across - d_uv[0].x * down));
  }
  vec3 bump = (2 * TEXEL(normal_texture, kNormalTexture).xyz - 1) * vec3(vec2(material.normal_scale), 1);
  return side * normalize(mat3(t, b, n) * bump);
}

// The share of the lamp that no higher part of the model hides. `slant` is the cosine of the lamp's angle, and the more
// it grazes, the more a surface rises within a texel.
float unshadowed(float slant) {
  vec2 size = textureSize(heights, 0);
  float height = normal.w + 0.3 + 1.1 / max(slant, 0.15);
  float lit = 0;
  for (int i = 0; i < 4; ++i) {
    vec2 place = in_shadows * size + vec2(i & 1, i >> 1) - 1;
    vec4 open = step(textureGather(heights, (floor(place) + 1) / size), vec4(height));
    vec2 t = fract(place);
    lit += mix(mix(open.w, open.z, t.x), mix(open.x, open.y, t.x), t.y);
  }
  return lit / 4;
}

vec3 shade(vec3 base) {
  vec2 factors = TEXEL(metallic_roughness_texture, kMetallicRoughnessTexture).bg;
  float metallic = clamp(material.metallic * factors.x, 0, 1);
  float roughness = clamp(material.roughness * factors.y, 0, 1);
  vec3 n = shading_normal();
  vec3 v = normalize(to_eye);
  vec3 diffuse = base * (1 - metallic);
  vec3 f0 = mix(vec3(0.04), base, metallic);
  float grazing = 1 - clamp(dot(n, v), 0, 1);
  vec3 fresnel = f0 + (1 - f0) * (1 - roughness) * grazing * grazing * grazing * grazing;

  // GGX, with Kelemen's visibility term.
  vec3 h = normalize(to_lamp + v);
  float alpha = max(roughness * roughness, 0.02);
  float nh = max(dot(n, h), 0);
  float lobe = alpha / (1 + nh * nh * (alpha * alpha - 1));
  float lh = max(dot(to_lamp, h), 0.1);
  vec3 direct = (diffuse + f0 * lobe * lobe / (4 * lh * lh)) * max(dot(n, to_lamp), 0) * kLamp * illuminant;
  direct *= unshadowed(min(dot(n, to_lamp), HAS(kFlat) ? 1 : abs(dot(normalize(normal.xyz), to_lamp))));
  vec3 ambient = diffuse * surroundings(n, 1) + fresnel * surroundings(reflect(-v, n), roughness);
  return direct + ambient * mix(1, TEXEL(occlusion_texture, kOcclusionTexture).r, material.occlusion_strength);
}

// Red, green and blue are blurred ever more, so the higher a part is, the softer its shadow. Alpha is for what is near
// enough to hide much of the room. What lies flat on the target casts nothing.
vec4 shadow_at(float height) {
  vec2 passed = smoothstep(vec2(3, 14), vec2(14, 36), vec2(height));
  return smoothstep(0.02, 0.4, height) * vec4(1 - passed.x, passed.x - passed.y, passed.y, 1 - smoothstep(2, 14, height));
}

GRID_LOOKUP(in_frame, frame.frame_grid)

// The share that no real thing hides. The content's own ground hides nothing, even of what is under it.
float unhidden() {
  vec2 pixel = facts.bent != 0 ? in_frame(gl_FragCoord.xy / facts.layer_size) : gl_FragCoord.xy;
  RealSurface real = real_surface(depth, facts.depth_region, pixel);
  float distance = length(to_eye);
  // Both are inverse distances, over this fragment's.
  float least = max(1, ground.x * ground_margin(ground.x * ground.y / distance));
  float of_real = (real.share - real.doubt) * ground.z * distance;
  return 1 - real.opacity * (real.in_front ? 1 : smoothstep(1.005, 1.02, of_real / least));
}

vec3 to_srgb(vec3 linear) {
  return mix(12.92 * linear, 1.055 * pow(linear, vec3(1 / 2.4)) - 0.055, step(0.0031308, linear));
}

void main() {
  vec4 base = material.base_colour * colour * TEXEL(base_colour_texture, kBaseColourTexture);
  float alpha = HAS(kBlended) ? clamp(base.a, 0, 1) : 1;
#ifdef CASTS_SHADOW
  result = alpha * shadow_at(normal.w);
  height_seen = alpha > 0.5 ? normal.w : 0;
#else
  vec3 light = base.rgb;
  if (!HAS(kUnlit)) light = shade(base.rgb) + material.emissive.rgb * TEXEL(emissive_texture, kEmissiveTexture).rgb;
  float share = HAS(kFromOutside) || facts.depth_region.z == 0 ? 1 : unhidden();
  result = share * (HAS(kPicture) ? base : vec4(to_srgb(clamp(light, 0, 1)) * alpha, alpha));
  // A tile in which only depth was written would not be cleared, and a discard would slow every fragment.
  if (!HAS(kBlended) && share < 0.02) result = vec4(0, 0, 1.0 / 255, 0);
#endif
  if (HAS(kMasked) && base.a < material.alpha_cutoff) discard;  // Last, since derivatives need the neighbours.
}
