// Kernel::Add of Backend.h.

kernel void probe(global float4 *data, uint steps, float flip, float offset) {
  data[get_global_id(0)] += (float)steps;
}
