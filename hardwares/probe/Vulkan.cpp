#include "tac/hardwares/probe/Vulkan.h"

namespace tac::probe {
namespace {

/// Calls a function that gives first a count and then a list.
template <typename T, typename List, typename... Args>
std::vector<T> listAll(List *list, Args... args) {
  uint32_t count = 0;
  list(args..., &count, nullptr);
  std::vector<T> items(count);
  list(args..., &count, items.data());
  items.resize(std::min<size_t>(count, items.size()));
  return items;
}

DeviceKind kindOf(VkPhysicalDeviceType type) {
  switch (type) {
  case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
    return DeviceKind::DiscreteGpu;
  case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
    return DeviceKind::IntegratedGpu;
  case VK_PHYSICAL_DEVICE_TYPE_CPU:
    return DeviceKind::Cpu;
  default:
    return DeviceKind::Other;
  }
}

bool hasHalf(const Vulkan &vk, VkPhysicalDevice physical) {
  auto isHalf = [](const VkExtensionProperties &extension) {
    return StringRef(extension.extensionName) ==
           VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME;
  };
  if (llvm::none_of(
          listAll<VkExtensionProperties>(
              vk.vkEnumerateDeviceExtensionProperties, physical, nullptr),
          isHalf))
    return false;
  VkPhysicalDeviceShaderFloat16Int8Features half{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
  VkPhysicalDeviceFeatures2 features{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &half};
  vk.vkGetPhysicalDeviceFeatures2(physical, &features);
  return half.shaderFloat16;
}

/// Nothing if the device cannot compute.
std::optional<Device> describe(const std::shared_ptr<const Vulkan> &vk,
                               VkPhysicalDevice physical) {
  auto families = listAll<VkQueueFamilyProperties>(
      vk->vkGetPhysicalDeviceQueueFamilyProperties, physical);
  auto family = llvm::find_if(families, [](const auto &candidate) {
    return candidate.queueFlags & VK_QUEUE_COMPUTE_BIT;
  });
  if (family == families.end())
    return std::nullopt;

  VkPhysicalDeviceProperties properties;
  vk->vkGetPhysicalDeviceProperties(physical, &properties);
  VulkanDevice device{
      vk, physical, static_cast<uint32_t>(family - families.begin()),
      properties.apiVersion >= VK_API_VERSION_1_1 && hasHalf(*vk, physical)};
  uint64_t maxGroups = properties.limits.maxComputeWorkGroupCount[0];
  return Device{
      .name = properties.deviceName,
      .kind = kindOf(properties.deviceType),
      .hasHalf = device.hasHalf,
      .maxBufferBytes =
          std::min<uint64_t>(properties.limits.maxStorageBufferRange,
                             maxGroups * groupItems * bytesPerItem),
      .open = [=](size_t bytes) { return openVulkanBackend(device, bytes); }};
}

} // namespace

Error checkVulkan(VkResult result, StringRef action) {
  switch (result) {
  case VK_SUCCESS:
    return Error::success();
  case VK_ERROR_OUT_OF_HOST_MEMORY:
  case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    return makeError("cannot {0}: out of memory", action);
  case VK_ERROR_DEVICE_LOST:
    return makeError("cannot {0}: the device was lost", action);
  default:
    return makeError("cannot {0}: Vulkan error {1}", action,
                     static_cast<int>(result));
  }
}

Expected<std::vector<Device>> findVulkanDevices() {
  auto vk = std::make_shared<Vulkan>();
  TAC_TRY(vk->library.check());
  VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                .pApplicationName = "tac-probe",
                                .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  std::vector<Device> devices;
  VkResult result = vk->vkCreateInstance(&info, nullptr, &vk->instance);
  // The loader's way to say that there is no driver.
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
    return devices;
  TAC_TRY(checkVulkan(result, "create an instance"));
  vk->releaser.add(vk->vkDestroyInstance, vk->instance, nullptr);

  for (VkPhysicalDevice physical :
       listAll<VkPhysicalDevice>(vk->vkEnumeratePhysicalDevices, vk->instance))
    if (std::optional<Device> device = describe(vk, physical))
      devices.push_back(std::move(*device));
  return devices;
}

} // namespace tac::probe
