#include "plan/features/formatless_reads.h"

#include <algorithm>
#include <array>

#include "plan/device/required_limits.h"

namespace downshift::plan {
namespace {

using passes::formatless::FormatCode;

struct ShaderFormat {
  VkFormat format;
  spv::ImageFormat declared;
};

// Vulkan's table of compatible formats. A packed A8B8G8R8 has the bytes of an R8G8B8A8.
constexpr auto shader_formats = [] {
  using enum spv::ImageFormat;
  return std::to_array<ShaderFormat>({
      {VK_FORMAT_R8_UNORM, R8},
      {VK_FORMAT_R8_SNORM, R8Snorm},
      {VK_FORMAT_R8_UINT, R8ui},
      {VK_FORMAT_R8_SINT, R8i},
      {VK_FORMAT_R8G8_UNORM, Rg8},
      {VK_FORMAT_R8G8_SNORM, Rg8Snorm},
      {VK_FORMAT_R8G8_UINT, Rg8ui},
      {VK_FORMAT_R8G8_SINT, Rg8i},
      {VK_FORMAT_R8G8B8A8_UNORM, Rgba8},
      {VK_FORMAT_R8G8B8A8_SNORM, Rgba8Snorm},
      {VK_FORMAT_R8G8B8A8_UINT, Rgba8ui},
      {VK_FORMAT_R8G8B8A8_SINT, Rgba8i},
      {VK_FORMAT_A8B8G8R8_UNORM_PACK32, Rgba8},
      {VK_FORMAT_A8B8G8R8_SNORM_PACK32, Rgba8Snorm},
      {VK_FORMAT_A8B8G8R8_UINT_PACK32, Rgba8ui},
      {VK_FORMAT_A8B8G8R8_SINT_PACK32, Rgba8i},
      {VK_FORMAT_A2B10G10R10_UNORM_PACK32, Rgb10A2},
      {VK_FORMAT_A2B10G10R10_UINT_PACK32, Rgb10a2ui},
      {VK_FORMAT_R16_UNORM, R16},
      {VK_FORMAT_R16_SNORM, R16Snorm},
      {VK_FORMAT_R16_UINT, R16ui},
      {VK_FORMAT_R16_SINT, R16i},
      {VK_FORMAT_R16_SFLOAT, R16f},
      {VK_FORMAT_R16G16_UNORM, Rg16},
      {VK_FORMAT_R16G16_SNORM, Rg16Snorm},
      {VK_FORMAT_R16G16_UINT, Rg16ui},
      {VK_FORMAT_R16G16_SINT, Rg16i},
      {VK_FORMAT_R16G16_SFLOAT, Rg16f},
      {VK_FORMAT_R16G16B16A16_UNORM, Rgba16},
      {VK_FORMAT_R16G16B16A16_SNORM, Rgba16Snorm},
      {VK_FORMAT_R16G16B16A16_UINT, Rgba16ui},
      {VK_FORMAT_R16G16B16A16_SINT, Rgba16i},
      {VK_FORMAT_R16G16B16A16_SFLOAT, Rgba16f},
      {VK_FORMAT_R32_UINT, R32ui},
      {VK_FORMAT_R32_SINT, R32i},
      {VK_FORMAT_R32_SFLOAT, R32f},
      {VK_FORMAT_R32G32_UINT, Rg32ui},
      {VK_FORMAT_R32G32_SINT, Rg32i},
      {VK_FORMAT_R32G32_SFLOAT, Rg32f},
      {VK_FORMAT_R32G32B32A32_UINT, Rgba32ui},
      {VK_FORMAT_R32G32B32A32_SINT, Rgba32i},
      {VK_FORMAT_R32G32B32A32_SFLOAT, Rgba32f},
      {VK_FORMAT_R64_UINT, R64ui},
      {VK_FORMAT_R64_SINT, R64i},
      {VK_FORMAT_B10G11R11_UFLOAT_PACK32, R11fG11fB10f},
  });
}();

// Every set of a pipeline may hold a table. Applications rely on Vulkan's minimums without asking,
// so no limit drops below those.
Emulation read_through_tables(Feature /*feature*/, const Situation& situation) {
  const DeviceDescription& driver = situation.driver;
  const std::vector<RequiredLimit> required = required_limits(driver);
  const uint32_t tables = driver.get(DOWNSHIFT_LIMIT(maxBoundDescriptorSets));
  Possible possible{.terms = "takes a storage buffer in each descriptor set with storage images"};
  for (const Fact& limit :
       {DOWNSHIFT_LIMIT(maxPerStageDescriptorStorageBuffers),
        DOWNSHIFT_LIMIT(maxDescriptorSetStorageBuffers), DOWNSHIFT_LIMIT(maxPerStageResources)}) {
    const auto found = std::ranges::find(required, limit, &RequiredLimit::fact);
    const auto least = static_cast<uint32_t>(found == required.end() ? 0 : found->weakest);
    possible.limits.push_back({limit, std::max(driver.get(limit), least + tables) - tables});
  }
  return possible;
}

}  // namespace

FeatureRow formatless_reads_row() {
  return {.feature = Feature::formatless_reads,
          .flags = {DOWNSHIFT_FLAG(Features2, features.shaderStorageImageReadWithoutFormat)},
          .emulation = read_through_tables};
}

bool emulates_formatless_reads(const Plan& plan) {
  return std::ranges::find(plan.features, Feature::formatless_reads, &FeatureStatus::feature)
             ->support == Support::emulated;
}

FormatCode format_code_of(VkFormat format, const passes::Target& target) {
  if (target.decodes_declared_format && format == VK_FORMAT_B8G8R8A8_UNORM) {
    return FormatCode::bgra8;
  }
  if (target.decodes_declared_format && format == VK_FORMAT_B8G8R8A8_SRGB) {
    return FormatCode::bgra8_srgb;
  }
  const auto* found = std::ranges::find(shader_formats, format, &ShaderFormat::format);
  return found == shader_formats.end() ? FormatCode::unknown
                                       : passes::formatless::code_of(found->declared);
}

VkFormatFeatureFlags2 with_formatless_reads(VkFormat format, VkFormatFeatureFlags2 features,
                                            const Plan& plan, const Settings& settings) {
  constexpr VkFormatFeatureFlags2 readable = VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT;
  constexpr VkFormatFeatureFlags2 storage =
      VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT;
  if (!emulates_formatless_reads(plan)) {
    return settings.hide.contains(Feature::formatless_reads) ? features & ~readable : features;
  }
  const bool is_served = (features & storage) != 0 &&
                         format_code_of(format, plan.lowering.target) != FormatCode::unknown;
  return is_served ? features | readable : features & ~readable;
}

}  // namespace downshift::plan
