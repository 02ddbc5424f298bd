// groupItems, the buffer and KernelArguments of Backend.h.

layout(local_size_x = 128) in;
layout(std430, binding = 0) buffer Data { vec4 data[]; };
layout(push_constant) uniform Arguments {
  uint steps;
  float flip;
  float offset;
};
