// The Vulkan back end. Kernels work in the device's own memory, and transfers
// pass through a staging buffer that the host can map.
#include "tac/hardwares/probe/Vulkan.h"

namespace tac::probe {
namespace {

constexpr uint32_t addCode[] = {
#include "add.spv.inc"
};
constexpr uint32_t countInFloatCode[] = {
#include "count-float.spv.inc"
};
constexpr uint32_t countInHalfCode[] = {
#include "count-half.spv.inc"
};
constexpr ArrayRef<uint32_t> kernelCodes[kernelCount] = {
    addCode, countInFloatCode, countInHalfCode};

struct Buffer {
  VkBuffer handle;
  VkDeviceMemory memory;
};

class VulkanBackend : public Backend {
public:
  explicit VulkanBackend(VulkanDevice described)
      : target(std::move(described)), vk(*target.vk) {}

  Error start(size_t bytes) {
    TAC_TRY(createDevice());
    TAC_TRY(createCommands());
    TAC_ASSIGN(data, createBuffer(bytes, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT));
    // Reading uncached memory would make downloads many times slower.
    TAC_ASSIGN(staging, createBuffer(maxTransferBytes,
                                     VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
                                     VK_MEMORY_PROPERTY_HOST_CACHED_BIT));
    TAC_TRY(checkVulkan(
        vk.vkMapMemory(device, staging.memory, 0, VK_WHOLE_SIZE, 0, &mapped),
        "map memory"));
    TAC_TRY(createLayouts());
    TAC_TRY(createDescriptors());
    for (auto code : ArrayRef(kernelCodes).drop_back(!target.hasHalf))
      TAC_TRY(compile(code));
    return Error::success();
  }

  Error upload(size_t first, ArrayRef<float> values) override {
    VkBufferCopy region{.dstOffset = first * sizeof(float),
                        .size = values.size() * sizeof(float)};
    llvm::copy(values, static_cast<float *>(mapped));
    TAC_TRY(syncStaging(vk.vkFlushMappedMemoryRanges, region.size));
    return submit("upload", [&] {
      vk.vkCmdCopyBuffer(commands, staging.handle, data.handle, 1, &region);
      barrier();
    });
  }

  Error download(size_t first, llvm::MutableArrayRef<float> values) override {
    VkBufferCopy region{.srcOffset = first * sizeof(float),
                        .size = values.size() * sizeof(float)};
    TAC_TRY(submit("download", [&] {
      vk.vkCmdCopyBuffer(commands, data.handle, staging.handle, 1, &region);
      barrier(deviceStages | VK_PIPELINE_STAGE_HOST_BIT);
    }));
    TAC_TRY(syncStaging(vk.vkInvalidateMappedMemoryRanges, region.size));
    std::copy_n(static_cast<float *>(mapped), values.size(), values.begin());
    return Error::success();
  }

  Error execute(const Run &run) override {
    KernelArguments arguments{run.steps};
    return submit("run a kernel", [&] {
      vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                           pipelines[llvm::to_underlying(run.kernel)]);
      vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                 layout, 0, 1, &descriptors, 0, nullptr);
      vk.vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            sizeof arguments, &arguments);
      for (uint32_t repeat = 0; repeat < run.repeats; ++repeat) {
        vk.vkCmdDispatch(commands, run.items / groupItems, 1, 1);
        barrier();
      }
    });
  }

private:
  static constexpr VkPipelineStageFlags deviceStages =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;

  /// Makes all that was written so far visible to later commands, in this
  /// submission or another, or to the host.
  void barrier(VkPipelineStageFlags readers = deviceStages) {
    VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                           .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                           .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                            VK_ACCESS_MEMORY_WRITE_BIT};
    vk.vkCmdPipelineBarrier(commands, deviceStages, readers, 0, 1, &memory, 0,
                            nullptr, 0, nullptr);
  }

  Error submit(StringRef action, function_ref<void()> record) {
    VkCommandBufferBeginInfo begin{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    TAC_TRY(checkVulkan(vk.vkBeginCommandBuffer(commands, &begin), action));
    record();
    TAC_TRY(checkVulkan(vk.vkEndCommandBuffer(commands), action));
    VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                      .commandBufferCount = 1,
                      .pCommandBuffers = &commands};
    TAC_TRY(
        checkVulkan(vk.vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE), action));
    return checkVulkan(vk.vkQueueWaitIdle(queue), action);
  }

  /// Flushes or invalidates, as cached memory is not coherent on many phones.
  Error syncStaging(PFN_vkFlushMappedMemoryRanges sync, size_t bytes) {
    VkMappedMemoryRange range{.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                              .memory = staging.memory,
                              .size = bytes};
    return checkVulkan(sync(device, 1, &range), "synchronize mapped memory");
  }

  /// Calls a vkCreate... function, whose object then lives as long as this.
  template <typename Info, typename Handle, typename Destroy>
  Expected<Handle> create(StringRef action,
                          VkResult (*make)(VkDevice, const Info *,
                                           const VkAllocationCallbacks *,
                                           Handle *),
                          Destroy *destroy, const Info &info) {
    Handle handle;
    TAC_TRY(checkVulkan(make(device, &info, nullptr, &handle), action));
    releaser.add(destroy, device, handle, nullptr);
    return handle;
  }

  Error createDevice() {
    float priority = 1;
    VkDeviceQueueCreateInfo queueInfo{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = target.queueFamily,
        .queueCount = 1,
        .pQueuePriorities = &priority};
    const char *halfExtension = VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME;
    VkPhysicalDeviceShaderFloat16Int8Features half{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
        .shaderFloat16 = VK_TRUE};
    VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                            .pNext = target.hasHalf ? &half : nullptr,
                            .queueCreateInfoCount = 1,
                            .pQueueCreateInfos = &queueInfo,
                            .enabledExtensionCount = target.hasHalf,
                            .ppEnabledExtensionNames = &halfExtension};
    TAC_TRY(
        checkVulkan(vk.vkCreateDevice(target.physical, &info, nullptr, &device),
                    "open the device"));
    releaser.add(vk.vkDestroyDevice, device, nullptr);
    vk.vkGetDeviceQueue(device, target.queueFamily, 0, &queue);
    return Error::success();
  }

  Error createCommands() {
    TAC_ASSIGN(VkCommandPool pool,
               create("create a command pool", vk.vkCreateCommandPool,
                      vk.vkDestroyCommandPool,
                      {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                       .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                       .queueFamilyIndex = target.queueFamily}));
    VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
        .commandBufferCount = 1};
    return checkVulkan(vk.vkAllocateCommandBuffers(device, &info, &commands),
                       "allocate a command buffer");
  }

  /// Drivers list the plainest and fastest types first.
  Expected<uint32_t> findMemoryType(uint32_t allowed,
                                    VkMemoryPropertyFlags needed,
                                    VkMemoryPropertyFlags wanted) const {
    VkPhysicalDeviceMemoryProperties memory;
    vk.vkGetPhysicalDeviceMemoryProperties(target.physical, &memory);
    for (VkMemoryPropertyFlags flags : {needed | wanted, needed})
      for (uint32_t type = 0; type < memory.memoryTypeCount; ++type)
        if ((allowed >> type & 1) &&
            (memory.memoryTypes[type].propertyFlags & flags) == flags)
          return type;
    return makeError("no type of memory has the properties {0:x}", needed);
  }

  Expected<Buffer> createBuffer(size_t bytes, VkMemoryPropertyFlags needed,
                                VkMemoryPropertyFlags wanted = 0) {
    TAC_ASSIGN(VkBuffer buffer,
               create("create a buffer", vk.vkCreateBuffer, vk.vkDestroyBuffer,
                      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                       .size = bytes,
                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                VK_BUFFER_USAGE_TRANSFER_DST_BIT}));
    VkMemoryRequirements needs;
    vk.vkGetBufferMemoryRequirements(device, buffer, &needs);
    TAC_ASSIGN(uint32_t type,
               findMemoryType(needs.memoryTypeBits, needed, wanted));
    TAC_ASSIGN(VkDeviceMemory memory,
               create("allocate a buffer", vk.vkAllocateMemory, vk.vkFreeMemory,
                      {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                       .allocationSize = needs.size,
                       .memoryTypeIndex = type}));
    TAC_TRY(checkVulkan(vk.vkBindBufferMemory(device, buffer, memory, 0),
                        "bind a buffer"));
    return Buffer{buffer, memory};
  }

  Error createLayouts() {
    VkDescriptorSetLayoutBinding binding{
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .descriptorCount = 1,
        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
    TAC_ASSIGN(
        setLayout,
        create("create a descriptor layout", vk.vkCreateDescriptorSetLayout,
               vk.vkDestroyDescriptorSetLayout,
               {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                .bindingCount = 1,
                .pBindings = &binding}));
    VkPushConstantRange arguments{.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .size = sizeof(KernelArguments)};
    TAC_ASSIGN(layout,
               create("create a pipeline layout", vk.vkCreatePipelineLayout,
                      vk.vkDestroyPipelineLayout,
                      {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                       .setLayoutCount = 1,
                       .pSetLayouts = &setLayout,
                       .pushConstantRangeCount = 1,
                       .pPushConstantRanges = &arguments}));
    return Error::success();
  }

  Error createDescriptors() {
    VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
    TAC_ASSIGN(VkDescriptorPool pool,
               create("create a descriptor pool", vk.vkCreateDescriptorPool,
                      vk.vkDestroyDescriptorPool,
                      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                       .maxSets = 1,
                       .poolSizeCount = 1,
                       .pPoolSizes = &size}));
    VkDescriptorSetAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &setLayout};
    TAC_TRY(
        checkVulkan(vk.vkAllocateDescriptorSets(device, &info, &descriptors),
                    "allocate descriptors"));
    VkDescriptorBufferInfo whole{data.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                               .dstSet = descriptors,
                               .descriptorCount = 1,
                               .descriptorType = size.type,
                               .pBufferInfo = &whole};
    vk.vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
    return Error::success();
  }

  Error compile(ArrayRef<uint32_t> code) {
    TAC_ASSIGN(VkShaderModule shader,
               create("load a shader", vk.vkCreateShaderModule,
                      vk.vkDestroyShaderModule,
                      {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                       .codeSize = code.size() * sizeof(uint32_t),
                       .pCode = code.data()}));
    VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader,
                  .pName = "main"},
        .layout = layout};
    VkPipeline &pipeline = pipelines.emplace_back();
    TAC_TRY(checkVulkan(vk.vkCreateComputePipelines(device, VK_NULL_HANDLE, 1,
                                                    &info, nullptr, &pipeline),
                        "compile a shader"));
    releaser.add(vk.vkDestroyPipeline, device, pipeline, nullptr);
    return Error::success();
  }

  VulkanDevice target;
  const Vulkan &vk;
  Releaser releaser;
  VkDevice device{};
  VkQueue queue{};
  VkCommandBuffer commands{};
  Buffer data{}, staging{};
  void *mapped = nullptr;
  VkDescriptorSetLayout setLayout{};
  VkPipelineLayout layout{};
  VkDescriptorSet descriptors{};
  SmallVector<VkPipeline> pipelines;
};

} // namespace

Expected<std::unique_ptr<Backend>> openVulkanBackend(const VulkanDevice &device,
                                                     size_t bufferBytes) {
  auto backend = std::make_unique<VulkanBackend>(device);
  TAC_TRY(backend->start(bufferBytes));
  return backend;
}

} // namespace tac::probe
