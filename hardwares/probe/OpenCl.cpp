// The OpenCL back end, which needs version 1.2.
#include "tac/hardwares/probe/Backend.h"
#include "tac/hardwares/probe/Driver.h"
#include "tac/support/Files.h"

#include <bit>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

namespace tac::probe {
namespace {

constexpr EmbeddedFile kernelFiles[] = {
#include "OpenClKernels.inc"
};

struct KernelSource {
  StringLiteral file;
  const char *options;
};
constexpr KernelSource kernelSources[kernelCount] = {
    {"add.cl", ""}, {"count.cl", ""}, {"count.cl", "-DHALF"}};

struct OpenCl {
  DriverLibrary library{"libOpenCL"};
  TAC_DRIVER_FUNCTION(clBuildProgram);
  TAC_DRIVER_FUNCTION(clCreateBuffer);
  TAC_DRIVER_FUNCTION(clCreateCommandQueue);
  TAC_DRIVER_FUNCTION(clCreateContext);
  TAC_DRIVER_FUNCTION(clCreateKernel);
  TAC_DRIVER_FUNCTION(clCreateProgramWithSource);
  TAC_DRIVER_FUNCTION(clEnqueueNDRangeKernel);
  TAC_DRIVER_FUNCTION(clEnqueueReadBuffer);
  TAC_DRIVER_FUNCTION(clEnqueueWriteBuffer);
  TAC_DRIVER_FUNCTION(clFinish);
  TAC_DRIVER_FUNCTION(clGetDeviceIDs);
  TAC_DRIVER_FUNCTION(clGetDeviceInfo);
  TAC_DRIVER_FUNCTION(clGetKernelWorkGroupInfo);
  TAC_DRIVER_FUNCTION(clGetPlatformIDs);
  TAC_DRIVER_FUNCTION(clGetProgramBuildInfo);
  TAC_DRIVER_FUNCTION(clReleaseCommandQueue);
  TAC_DRIVER_FUNCTION(clReleaseContext);
  TAC_DRIVER_FUNCTION(clReleaseKernel);
  TAC_DRIVER_FUNCTION(clReleaseMemObject);
  TAC_DRIVER_FUNCTION(clReleaseProgram);
  TAC_DRIVER_FUNCTION(clSetKernelArg);
};

Error check(cl_int status, StringRef action) {
  if (status == CL_SUCCESS)
    return Error::success();
  return makeError("cannot {0}: OpenCL error {1}", action, status);
}

/// Calls one of the clGet...Info functions whose answer is a string.
template <typename Query, typename... Args>
std::string queryText(Query *query, Args... args) {
  size_t size = 0;
  query(args..., 0, nullptr, &size);
  std::vector<char> text(size + 1);
  query(args..., size, text.data(), nullptr);
  return StringRef(text.data()).trim().str();
}

/// Likewise for a number, which is zero if the driver does not say.
template <typename T, typename Query, typename... Args>
T queryNumber(Query *query, Args... args) {
  T number = 0;
  query(args..., sizeof number, &number, nullptr);
  return number;
}

class OpenClBackend : public Backend {
public:
  OpenClBackend(OpenCl cl, cl_device_id device)
      : cl(std::move(cl)), device(device) {}

  Error start(cl_platform_id platform, size_t bytes, bool hasHalf) {
    cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform),
        0};
    TAC_ASSIGN(context, create("create a context", cl.clCreateContext,
                               cl.clReleaseContext, properties, 1, &device,
                               nullptr, nullptr));
    TAC_ASSIGN(queue, create("create a queue", cl.clCreateCommandQueue,
                             cl.clReleaseCommandQueue, context, device, 0));
    TAC_ASSIGN(buffer, create("allocate a buffer", cl.clCreateBuffer,
                              cl.clReleaseMemObject, context, CL_MEM_READ_WRITE,
                              bytes, nullptr));
    for (const KernelSource &source :
         ArrayRef(kernelSources).drop_back(!hasHalf))
      TAC_TRY(compile(source));
    return Error::success();
  }

  Error upload(size_t first, ArrayRef<float> values) override {
    // Even a blocking write may return before the device has the data.
    return finish(cl.clEnqueueWriteBuffer(queue, buffer, CL_FALSE,
                                          first * sizeof(float),
                                          values.size() * sizeof(float),
                                          values.data(), 0, nullptr, nullptr),
                  "upload");
  }

  Error download(size_t first, llvm::MutableArrayRef<float> values) override {
    return finish(cl.clEnqueueReadBuffer(queue, buffer, CL_FALSE,
                                         first * sizeof(float),
                                         values.size() * sizeof(float),
                                         values.data(), 0, nullptr, nullptr),
                  "download");
  }

  Error execute(const Run &run) override {
    auto [kernel, groupSize] = kernels[llvm::to_underlying(run.kernel)];
    KernelArguments arguments{run.steps};
    TAC_TRY(setArgument(kernel, 0, buffer));
    TAC_TRY(setArgument(kernel, 1, arguments.steps));
    TAC_TRY(setArgument(kernel, 2, arguments.flip));
    TAC_TRY(setArgument(kernel, 3, arguments.offset));
    size_t items = run.items;
    cl_int status = CL_SUCCESS;
    for (uint32_t i = 0; i < run.repeats && status == CL_SUCCESS; ++i)
      status = cl.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items,
                                         &groupSize, 0, nullptr, nullptr);
    return finish(status, "run a kernel");
  }

private:
  /// Calls a clCreate... function, whose object then lives as long as this.
  template <typename Make, typename Handle, typename... Args>
  Expected<Handle> create(StringRef action, Make *make,
                          cl_int (*release)(Handle), Args... args) {
    cl_int status = CL_SUCCESS;
    Handle handle = make(args..., &status);
    TAC_TRY(check(status, action));
    releaser.add(release, handle);
    return handle;
  }

  Error compile(const KernelSource &source) {
    const char *text = llvm::find_if(kernelFiles, [&](const auto &file) {
                         return file.path == source.file;
                       })->text.data();
    TAC_ASSIGN(cl_program program,
               create("create a program", cl.clCreateProgramWithSource,
                      cl.clReleaseProgram, context, 1, &text, nullptr));
    if (cl_int status = cl.clBuildProgram(program, 1, &device, source.options,
                                          nullptr, nullptr))
      return makeError("cannot compile {0}: OpenCL error {1}\n{2}", source.file,
                       status,
                       queryText(cl.clGetProgramBuildInfo, program, device,
                                 CL_PROGRAM_BUILD_LOG));
    TAC_ASSIGN(cl_kernel kernel, create("create a kernel", cl.clCreateKernel,
                                        cl.clReleaseKernel, program, "probe"));
    auto limit = queryNumber<size_t>(cl.clGetKernelWorkGroupInfo, kernel,
                                     device, CL_KERNEL_WORK_GROUP_SIZE);
    kernels.push_back(
        {kernel, std::bit_floor(std::clamp<size_t>(limit, 1, groupItems))});
    return Error::success();
  }

  template <typename T>
  Error setArgument(cl_kernel kernel, cl_uint position, T value) {
    return check(cl.clSetKernelArg(kernel, position, sizeof(T),
                                   static_cast<const void *>(&value)),
                 "set a kernel's argument");
  }

  Error finish(cl_int enqueued, StringRef action) {
    cl_int finished = cl.clFinish(queue);
    return check(enqueued == CL_SUCCESS ? finished : enqueued, action);
  }

  struct CompiledKernel {
    cl_kernel kernel;
    size_t groupSize;
  };

  OpenCl cl;
  Releaser releaser;
  cl_device_id device;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_mem buffer = nullptr;
  SmallVector<CompiledKernel> kernels;
};

DeviceKind kindOf(const OpenCl &cl, cl_device_id id) {
  auto type =
      queryNumber<cl_device_type>(cl.clGetDeviceInfo, id, CL_DEVICE_TYPE);
  if (type & CL_DEVICE_TYPE_CPU)
    return DeviceKind::Cpu;
  if (!(type & CL_DEVICE_TYPE_GPU))
    return DeviceKind::Other;
  return queryNumber<cl_bool>(cl.clGetDeviceInfo, id,
                              CL_DEVICE_HOST_UNIFIED_MEMORY)
             ? DeviceKind::IntegratedGpu
             : DeviceKind::DiscreteGpu;
}

Device describe(const OpenCl &cl, cl_platform_id platform, cl_device_id id) {
  bool hasHalf = queryText(cl.clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS)
                     .find("cl_khr_fp16") != std::string::npos;
  return {.name = queryText(cl.clGetDeviceInfo, id, CL_DEVICE_NAME),
          .kind = kindOf(cl, id),
          .hasHalf = hasHalf,
          .maxBufferBytes = queryNumber<cl_ulong>(cl.clGetDeviceInfo, id,
                                                  CL_DEVICE_MAX_MEM_ALLOC_SIZE),
          .open = [=](size_t bytes) -> Expected<std::unique_ptr<Backend>> {
            auto backend = std::make_unique<OpenClBackend>(cl, id);
            TAC_TRY(backend->start(platform, bytes, hasHalf));
            return backend;
          }};
}

/// Calls clGetPlatformIDs or clGetDeviceIDs, which fail if there are none.
template <typename T, typename List, typename... Args>
std::vector<T> listIds(List *list, Args... args) {
  cl_uint count = 0;
  if (list(args..., 0, nullptr, &count) != CL_SUCCESS)
    return {};
  std::vector<T> ids(count);
  if (list(args..., count, ids.data(), nullptr) != CL_SUCCESS)
    return {};
  return ids;
}

} // namespace

Expected<std::vector<Device>> findOpenClDevices() {
  OpenCl cl;
  TAC_TRY(cl.library.check());
  std::vector<Device> devices;
  for (cl_platform_id platform : listIds<cl_platform_id>(cl.clGetPlatformIDs))
    for (cl_device_id id :
         listIds<cl_device_id>(cl.clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))
      devices.push_back(describe(cl, platform, id));
  return devices;
}

} // namespace tac::probe
