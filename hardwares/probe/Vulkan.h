// The Vulkan 1.1 loader, and what finding devices hands to the back end.
#pragma once

#include "tac/hardwares/probe/Backend.h"
#include "tac/hardwares/probe/Driver.h"

#include <vulkan/vulkan_core.h>

namespace tac::probe {

/// The loader's functions, and an instance.
struct Vulkan {
  DriverLibrary library{"libvulkan"};
  TAC_DRIVER_FUNCTION(vkAllocateCommandBuffers);
  TAC_DRIVER_FUNCTION(vkAllocateDescriptorSets);
  TAC_DRIVER_FUNCTION(vkAllocateMemory);
  TAC_DRIVER_FUNCTION(vkBeginCommandBuffer);
  TAC_DRIVER_FUNCTION(vkBindBufferMemory);
  TAC_DRIVER_FUNCTION(vkCmdBindDescriptorSets);
  TAC_DRIVER_FUNCTION(vkCmdBindPipeline);
  TAC_DRIVER_FUNCTION(vkCmdCopyBuffer);
  TAC_DRIVER_FUNCTION(vkCmdDispatch);
  TAC_DRIVER_FUNCTION(vkCmdPipelineBarrier);
  TAC_DRIVER_FUNCTION(vkCmdPushConstants);
  TAC_DRIVER_FUNCTION(vkCreateBuffer);
  TAC_DRIVER_FUNCTION(vkCreateCommandPool);
  TAC_DRIVER_FUNCTION(vkCreateComputePipelines);
  TAC_DRIVER_FUNCTION(vkCreateDescriptorPool);
  TAC_DRIVER_FUNCTION(vkCreateDescriptorSetLayout);
  TAC_DRIVER_FUNCTION(vkCreateDevice);
  TAC_DRIVER_FUNCTION(vkCreateInstance);
  TAC_DRIVER_FUNCTION(vkCreatePipelineLayout);
  TAC_DRIVER_FUNCTION(vkCreateShaderModule);
  TAC_DRIVER_FUNCTION(vkDestroyBuffer);
  TAC_DRIVER_FUNCTION(vkDestroyCommandPool);
  TAC_DRIVER_FUNCTION(vkDestroyDescriptorPool);
  TAC_DRIVER_FUNCTION(vkDestroyDescriptorSetLayout);
  TAC_DRIVER_FUNCTION(vkDestroyDevice);
  TAC_DRIVER_FUNCTION(vkDestroyInstance);
  TAC_DRIVER_FUNCTION(vkDestroyPipeline);
  TAC_DRIVER_FUNCTION(vkDestroyPipelineLayout);
  TAC_DRIVER_FUNCTION(vkDestroyShaderModule);
  TAC_DRIVER_FUNCTION(vkEndCommandBuffer);
  TAC_DRIVER_FUNCTION(vkEnumerateDeviceExtensionProperties);
  TAC_DRIVER_FUNCTION(vkEnumeratePhysicalDevices);
  TAC_DRIVER_FUNCTION(vkFlushMappedMemoryRanges);
  TAC_DRIVER_FUNCTION(vkFreeMemory);
  TAC_DRIVER_FUNCTION(vkGetBufferMemoryRequirements);
  TAC_DRIVER_FUNCTION(vkGetDeviceQueue);
  TAC_DRIVER_FUNCTION(vkGetPhysicalDeviceFeatures2);
  TAC_DRIVER_FUNCTION(vkGetPhysicalDeviceMemoryProperties);
  TAC_DRIVER_FUNCTION(vkGetPhysicalDeviceProperties);
  TAC_DRIVER_FUNCTION(vkGetPhysicalDeviceQueueFamilyProperties);
  TAC_DRIVER_FUNCTION(vkInvalidateMappedMemoryRanges);
  TAC_DRIVER_FUNCTION(vkMapMemory);
  TAC_DRIVER_FUNCTION(vkQueueSubmit);
  TAC_DRIVER_FUNCTION(vkQueueWaitIdle);
  TAC_DRIVER_FUNCTION(vkUpdateDescriptorSets);

  VkInstance instance = VK_NULL_HANDLE;
  Releaser releaser;
};

struct VulkanDevice {
  std::shared_ptr<const Vulkan> vk;
  VkPhysicalDevice physical;
  /// One that can compute, and so also copy.
  uint32_t queueFamily;
  bool hasHalf;
};

/// "cannot `action`: ...", unless `result` is success.
Error checkVulkan(VkResult result, StringRef action);

Expected<std::unique_ptr<Backend>> openVulkanBackend(const VulkanDevice &device,
                                                     size_t bufferBytes);

} // namespace tac::probe
