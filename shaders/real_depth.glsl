// The real surface that the frame shows at a pixel, as RealDepth in layout.h describes it.

struct RealSurface {
  float share, doubt;  // Of `nearest`.
  float opacity;
  bool in_front;
};

RealSurface real_surface(sampler2D depth, vec4 region, vec2 pixel) {
  if (any(lessThan(pixel, region.xy)) || any(greaterThanEqual(pixel, region.zw))) return RealSurface(0, 0, 0, false);
  vec4 texel = texelFetch(depth, min(ivec2(pixel), textureSize(depth, 0) - 1), 0);
  float level = round(255 * texel.r) + 256 * round(255 * texel.g);
  return RealSurface(level / (kInFront - 1), kMostDoubt * texel.b, texel.a, level == kInFront);
}

// The factor on the inverse distance of a content's ground within which a surface counts as that ground. It allows for
// a rough surface and for an anchor that is a little too deep. `slant` is the sine of the ray's angle with the ground.
float ground_margin(float slant) {
  const float kHeight = 0.015;  // Over the distance.
  return 1 + kHeight / max(abs(slant), 0.06);
}
