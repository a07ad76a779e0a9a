#version 450
// Content as the lamp sees it. It differs from the camera's shader by a second output, which no constant can add.
#define CASTS_SHADOW
#include "content.glsl"
