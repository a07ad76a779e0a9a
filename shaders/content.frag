#version 450
// Content as a camera sees it.
#include "content.glsl"
