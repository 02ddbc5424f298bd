// Kernel::CountInFloat of Backend.h, or with HALF defined, CountInHalf.
#version 450
#extension GL_GOOGLE_include_directive : require

#ifdef HALF
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Vector f16vec4
#else
#define Vector vec4
#endif

#include "interface.glsl"

// Written out, as not every driver unrolls loops or keeps arrays in registers.
#define EACH_CHAIN(DO)                                                         \
  DO(x0, 0.0) DO(x1, 4.0) DO(x2, 8.0) DO(x3, 12.0)                             \
  DO(x4, 16.0) DO(x5, 20.0) DO(x6, 24.0) DO(x7, 28.0)
#define START(x, shift) Vector x = Vector(start + shift);
#define FLIP(x, shift) x = fma(x, factor, low);
#define RISE(x, shift) x = fma(x, factor, high);
#define GATHER(x, shift) counted += vec4(x) - (start + shift);

void main() {
  uint item = gl_GlobalInvocationID.x;
  vec4 start = float(item & 255u) + vec4(0.0, 1.0, 2.0, 3.0);
  Vector factor = Vector(flip);
  Vector low = Vector(offset);
  Vector high = Vector(offset + 1.0);

  EACH_CHAIN(START)
  for (uint i = 0u; i < steps; ++i) {
    EACH_CHAIN(FLIP) EACH_CHAIN(FLIP) EACH_CHAIN(FLIP) EACH_CHAIN(FLIP)
    EACH_CHAIN(FLIP) EACH_CHAIN(FLIP) EACH_CHAIN(FLIP) EACH_CHAIN(RISE)
  }
  vec4 counted = vec4(0.0);
  EACH_CHAIN(GATHER)
  data[item] += counted * 0.125;
}
