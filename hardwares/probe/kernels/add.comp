// Kernel::Add of Backend.h.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "interface.glsl"

void main() { data[gl_GlobalInvocationID.x] += float(steps); }
