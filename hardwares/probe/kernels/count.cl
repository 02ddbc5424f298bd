// Kernel::CountInFloat of Backend.h, or with HALF defined, CountInHalf.

#ifdef HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half4 Vector;
#define TO_VECTOR convert_half4
#else
typedef float4 Vector;
#define TO_VECTOR convert_float4
#endif

// Written out, as not every driver unrolls loops or keeps arrays in registers.
#define EACH_CHAIN(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define START(n) Vector x##n = TO_VECTOR(start + (float)(4 * n));
#define FLIP(n) x##n = mad(x##n, factor, low);
#define RISE(n) x##n = mad(x##n, factor, high);
#define GATHER(n) counted += convert_float4(x##n) - (start + (float)(4 * n));

kernel void probe(global float4 *data, uint steps, float flip, float offset) {
  size_t item = get_global_id(0);
  float4 start = (float)(item & 255) + (float4)(0.0f, 1.0f, 2.0f, 3.0f);
  Vector factor = TO_VECTOR((float4)(flip));
  Vector low = TO_VECTOR((float4)(offset));
  Vector high = TO_VECTOR((float4)(offset + 1.0f));

  EACH_CHAIN(START)
  for (uint i = 0; i < steps; ++i) {
    EACH_CHAIN(FLIP) EACH_CHAIN(FLIP) EACH_CHAIN(FLIP) EACH_CHAIN(FLIP)
    EACH_CHAIN(FLIP) EACH_CHAIN(FLIP) EACH_CHAIN(FLIP) EACH_CHAIN(RISE)
  }
  float4 counted = (float4)(0.0f);
  EACH_CHAIN(GATHER)
  data[item] += counted * 0.125f;
}
