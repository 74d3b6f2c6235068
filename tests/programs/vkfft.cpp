#include "tests/programs/vkfft.h"

#include "tests/support/environment.h"

#if __has_include(<vkFFT.h>)

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <vulkan/vulkan.h>  // Or VkFFT takes the one beside it, which may be of another version.

namespace {

// VkFFT 1.2 fills in glslang's limits by position, and glslang has since added members. This takes
// the place of that struct, and hands over glslang's defaults when its address is taken.
struct DefaultLimits {
  struct Ignored {
    Ignored(int /*limit*/) {}
    Ignored(std::initializer_list<int> /*limits*/) {}
  };
  DefaultLimits(std::initializer_list<Ignored> /*limits*/) {}
  const glslang_resource_t* operator&() const { return glslang_default_resource(); }
};

}  // namespace

#define VKFFT_BACKEND 0
#define glslang_resource_t DefaultLimits
#include <vkFFT.h>

namespace downshift::test {
namespace {

void check(VkFFTResult result) {
  if (result != VKFFT_SUCCESS) {
    throw std::runtime_error("VkFFT failed with error " + std::to_string(result));
  }
}

// VkFFT keeps the addresses of the handles that it is given.
class Plan {
 public:
  Plan(const runtime::Device& device, const runtime::Buffer& data, Precision precision,
       size_t length)
      : physical_device_(device.abilities().physical_device),
        device_(device.handle()),
        queue_(device.queue()),
        buffer_(data.handle()),
        size_(data.bytes().size()),
        owned_pool_(runtime::create(
            device_,
            VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = device.queue_family()},
            vkCreateCommandPool, vkDestroyCommandPool, "create a command pool")),
        owned_fence_(runtime::create(device_,
                                     VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO},
                                     vkCreateFence, vkDestroyFence, "create a fence")) {
    const bool is_half = precision == Precision::half;
    VkFFTConfiguration configuration{};
    configuration.FFTdim = 1;
    configuration.size[0] = length;
    configuration.numberBatches = size_ / (length * (is_half ? 4 : 16));
    (is_half ? configuration.halfPrecision : configuration.doublePrecision) = 1;
    configuration.makeForwardPlanOnly = 1;
    configuration.physicalDevice = &physical_device_;
    configuration.device = &device_;
    configuration.queue = &queue_;
    configuration.commandPool = &pool_;
    configuration.fence = &fence_;
    configuration.buffer = &buffer_;
    configuration.bufferSize = &size_;
    check(initializeVkFFT(&application_, configuration));
  }
  ~Plan() { deleteVkFFT(&application_); }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  void record(VkCommandBuffer commands) {
    constexpr int forward = -1;
    VkFFTLaunchParams launch{.commandBuffer = &commands};
    check(VkFFTAppend(&application_, forward, &launch));
  }

 private:
  VkPhysicalDevice physical_device_;
  VkDevice device_;
  VkQueue queue_;
  VkBuffer buffer_;
  uint64_t size_;
  runtime::Owned<VkCommandPool> owned_pool_;
  runtime::Owned<VkFence> owned_fence_;
  VkCommandPool pool_ = owned_pool_.get();
  VkFence fence_ = owned_fence_.get();
  VkFFTApplication application_{};
};

}  // namespace

std::function<void()> plan_fft(const runtime::Device& device, const runtime::Buffer& data,
                               Precision precision, size_t length) {
  return [&device, plan = std::make_shared<Plan>(device, data, precision, length)] {
    device.run([&](VkCommandBuffer commands) { plan->record(commands); });
  };
}

}  // namespace downshift::test

#else

std::function<void()> downshift::test::plan_fft(const runtime::Device& /*device*/,
                                                const runtime::Buffer& /*data*/,
                                                Precision /*precision*/, size_t /*length*/) {
  require_installed(DOWNSHIFT_VKFFT, "DOWNSHIFT_VKFFT");
  throw std::runtime_error("DOWNSHIFT_VKFFT must name a file called vkFFT.h");
}

#endif
