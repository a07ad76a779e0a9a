// What the kernels and the renderer write for the shaders to read, as both GLSL (std430) and C++.
#ifndef ORRERY_SHADERS_LAYOUT_H
#define ORRERY_SHADERS_LAYOUT_H

#ifdef __cplusplus
#include <array>
#include <cstdint>

namespace orrery::layout {
using uint = std::uint32_t;
using vec2 = std::array<float, 2>;
using vec4 = std::array<float, 4>;
using uvec4 = std::array<uint, 4>;
using mat4 = std::array<vec4, 4>;  // Columns.
#define ORRERY_ARRAY(type, name, count) std::array<type, count> name
#else
#define ORRERY_ARRAY(type, name, count) type name[count]
#endif

const int kMaxContents = 48;  // Each stands on a target or an anchor, and "target" means either.
const int kLensColumns = 65;
const int kLensRows = 37;
const int kLensNodes = kLensColumns * kLensRows;
const int kMaxSegments = 6144;
const int kVerticesPerQuad = 6;
const int kContentSamples = 4;  // Every Vulkan device offers this many.
const int kContentTile = 16;    // The side of the squares in which the content layer is cleared.
// A fisheye sees too much for one flat layer, so its layer is four faces of a pyramid: a ray lands at
// (x, y) / (z + kLean (|x| + |y|)). Each face is a pinhole's, so edges stay straight on it, and the faces meet without
// a seam. This lean keeps the layer's pixels most even over half a sphere.
const float kLean = 0.6F;
// The trail's states are a rotation vector and a position.
const int kTrailStates = 256;
const int kTrailParameters = 6;
const int kTrailFloats = kTrailStates * (kTrailParameters + kTrailParameters * (kTrailParameters + 1) / 2);
const int kTrailDots = 4096;
// Its view draws the background, the map's dots, 4 lines for the target, a dot and an ellipsoid for each state, and 8
// lines for the camera.
const int kTrailQuads = 1 + kTrailDots + 4 + 8 + 2 * kTrailStates;
// Of the compute shaders that fill an image.
const int kGroupWidth = 32;
const int kGroupHeight = 4;
// The room's light is a cube map, whose levels are ever more blurred. The last is what a matt surface receives.
const int kLightSide = 64;
const int kLightLevels = 5;
const int kLightTexels = 6 * (64 * 64 + 32 * 32 + 16 * 16 + 8 * 8 + 4 * 4);
// Each target's shadow is a square of so many texels on its plane. It is drawn twice as large, and then blurred.
const int kShadowSide = 96;
// See RealDepth.
const int kInFront = 65535;
const float kMostDoubt = 0.5F;

// Every pass has the same bindings.
const uint kFrameBinding = 0;
const uint kBoundsBinding = 1;
const uint kPoseBinding = 2;  // Joints' matrices, and morph targets with their weights.
const uint kMorphBinding = 3;
const uint kMaterialBinding = 4;
const uint kFactsBinding = 5;
const uint kOutputBinding = 6;
const uint kImageBinding = 7;  // The first of the sampled images.
const uint kImageBindings = 8;

// A material's textures, which are also the first sampled images. The room's light comes after them, and then the
// heights that the lamp sees, and the real depth.
const uint kBaseColourTexture = 0;
const uint kMetallicRoughnessTexture = 1;
const uint kNormalTexture = 2;
const uint kOcclusionTexture = 3;
const uint kEmissiveTexture = 4;
const uint kMaterialTextures = 5;

// The bits that specialise the content's shaders. Those below the first say which textures there are.
const uint kMasked = 1 << kMaterialTextures;
const uint kBlended = kMasked << 1;
const uint kUnlit = kMasked << 2;
const uint kFlat = kMasked << 3;  // There are no normals.
const uint kTangents = kMasked << 4;
const uint kSkinned = kMasked << 5;
const uint kMorphed = kMasked << 6;
const uint kCastsShadow = kMasked << 7;  // It is drawn into the shadow, and not for the camera.
const uint kFromOutside = kMasked << 8;  // It is drawn into the window's view from outside.
const uint kPicture = kMasked << 9;      // Its texture holds encoded levels times alpha, and is drawn as it is.

// A line over the video, between two pixels of the source frame.
struct Segment {
  vec2 start;
  vec2 end;
  uint colour;  // RGBA, red in the lowest byte.
  float width;  // In pixels of the window.
};

// A point of the map, where it lands in the view from outside.
struct Dot {
  vec2 place;
  uint colour;
  uint padding;
};

// The camera's last poses in the world, and the map.
struct Trail {
  // For a view from outside, without perspective: a point p lands at dot(axis, (p, 1)), within (2, 1) of 0.
  vec4 right;
  vec4 down;
  vec2 target_half_size;
  uint written;                              // State i is at i % kTrailStates.
  float deviations;                          // The size of the ellipsoids, in standard deviations.
  ORRERY_ARRAY(float, store, kTrailFloats);  // An orrery::TrajectoryStore.
  uint dot_count;
  ORRERY_ARRAY(uint, padding, 3);
  ORRERY_ARRAY(Dot, dots, kTrailDots);
  ORRERY_ARRAY(mat4, view_from_target, kMaxContents);  // All zero if its content is hidden.
};

struct RoomLight {
  mat4 room_from_camera;
  vec4 illuminant;                            // Linear. It lights the directions that the camera has not seen.
  ORRERY_ARRAY(vec4, to_lamp, kMaxContents);  // The way to the main light, in each target's frame.
  ORRERY_ARRAY(uint, texels, kLightTexels);   // RGBA: the root of the light, times alpha, the share that was seen.
};

// Of an image of the frame's size. A texel's red and green are the low and the high byte of the real surface's inverse
// distance, of which kInFront - 1 is `nearest`. kInFront itself is a thing before all content. Blue is how much less
// that may be, up to kMostDoubt times `nearest`, and alpha is how much of what is behind it the surface hides.
struct RealDepth {
  vec4 region;                                 // That was written: the first column and row, and those after the last.
  ORRERY_ARRAY(float, nearest, kMaxContents);  // In each content's own metres. Zero if those are not known.
  uint hides;                                  // 1 if it hides content.
  ORRERY_ARRAY(uint, padding, 3);
};

struct SharedFrame {
  // A VkDrawIndirectCommand that draws the segments.
  ORRERY_ARRAY(uint, draw_segments, 4);
  // The part of the plane z = 1, or of a fisheye's pyramid, that the lens sees: least x and y, then greatest x and y.
  vec4 view_bounds;
  // All zero for a target whose content is hidden.
  ORRERY_ARRAY(mat4, camera_from_target, kMaxContents);
  ORRERY_ARRAY(vec2, streaks, kMaxContents);  // How far each moves while the frame is exposed, in its pixels.
  vec4 grain;                                 // The deviation of the frame's noise, and a seed.
  RealDepth depth;
  RoomLight light;
  Trail trail;
  // The point of the plane z = 1 that is seen at each node of an even grid, which spans the frame from edge to edge.
  // For a fisheye, whose points there grow without bound, it is the ray's stereographic point (x, y) / (z + length).
  ORRERY_ARRAY(vec2, lens_grid, kLensNodes);
  // The reverse, for a grid that spans the content layer: the place in the frame, in its pixels from its corner.
  ORRERY_ARRAY(vec2, frame_grid, kLensNodes);
  ORRERY_ARRAY(Segment, segments, kMaxSegments);
};

// The host writes a box around each target's content, and a shader finds what the boxes and their shadows cover.
struct ContentBounds {
  ORRERY_ARRAY(vec4, low, kMaxContents);
  ORRERY_ARRAY(vec4, high, kMaxContents);
  vec2 layer_size;
  vec2 view_size;
  uint count;
  uint shadows;  // 1 if they are cast.
  float lean;    // kLean for a fisheye, and else zero.
  uint drawing;  // Counts from 1.
  uint tiles_across;
  uint bent;  // 1 unless the layer has the frame's own pixels.

  // The rest is the shader's.
  vec2 view_corner;   // Where the part of the AR view starts that content may touch,
  uvec4 view_groups;  // and a VkDispatchIndirectCommand that covers it.
  vec4 pixels;        // Of the content layer: the first column and row, and those after the last.
  // For each target, the square of its plane that holds the shadow: least x and y, and one over its side.
  ORRERY_ARRAY(vec4, shadow_squares, kMaxContents);
  // From a ray of the camera to (x, y, 1) within that square. All zero if there is no shadow to see.
  ORRERY_ARRAY(mat4, square_from_ray, kMaxContents);
  // For each target, what it may cover of the content layer, as `pixels`; and its streak, in xy.
  ORRERY_ARRAY(vec4, reaches, kMaxContents);
  ORRERY_ARRAY(vec4, streaks, kMaxContents);
  // For each target: its plane, whose product with a unit ray is the inverse distance, and the depth's `nearest`.
  ORRERY_ARRAY(vec4, grounds, kMaxContents);
  vec4 depth_region;  // Empty if nothing is hidden.
  // Copied from the shared frame, whose buffer is too large for uniforms.
  vec4 seen;
  vec4 grain;
  mat4 room_from_camera;
  vec4 illuminant;
  ORRERY_ARRAY(vec4, to_lamp, kMaxContents);
  ORRERY_ARRAY(mat4, camera_from_target, kMaxContents);
};

struct MaterialConstants {
  vec4 base_colour;
  vec4 emissive;
  float metallic;
  float roughness;
  float normal_scale;
  float occlusion_strength;
  // For each texture, its u and its v from (u, v, 1) of the mesh. w is 1 if those are its second set.
  ORRERY_ARRAY(vec4, u_from_uv, kMaterialTextures);
  ORRERY_ARRAY(vec4, v_from_uv, kMaterialTextures);
  float alpha_cutoff;
};

// The push constants of one glTF primitive.
struct PrimitiveConstants {
  mat4 target_from_mesh;
  vec2 lean;  // Of the face that is drawn, with the signs of its x and y. Zero for a flat layer. From outside, the
              // view's scale.
  uint target;
  // In the pose buffer, a joint is four columns. A weight is an x, with the place of its target's morphs as the y.
  uint first_joint;
  uint first_weight;
  uint weight_count;
  uint first_vertex;
};

// The push constants of everything flat: a position times `scale` plus `offset` is in clip space.
struct FlatConstants {
  vec2 scale;
  vec2 offset;
  vec2 pixel;  // The size in clip space of one pixel of the window.
};

#ifdef __cplusplus
}  // namespace orrery::layout
#endif
#endif
