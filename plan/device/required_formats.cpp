#include <initializer_list>

#include "plan/device/required_limits.h"

namespace downshift::plan {
namespace {

using Features = VkFormatFeatureFlags2;

// Whatever can be sampled can also be copied.
constexpr Features sampled = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_BLIT_SRC_BIT |
                             VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
                             VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
constexpr Features filtered = sampled | VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
constexpr Features color = VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT;
constexpr Features blended = color | VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT;
constexpr Features storage = VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
constexpr Features atomic = storage | VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT;
constexpr Features depth = VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
constexpr Features vertex = VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT;
constexpr Features texel = VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
constexpr Features any_buffer = vertex | texel | VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT;

// From "Required Format Support" in the specification.
class FormatTable {
 public:
  explicit FormatTable(const DeviceDescription& device) : device_(device) {
    add_color_formats();
    add_depth_formats();
    add_formats_of_features();
  }

  Formats formats;

 private:
  void add(Features optimal, Features buffer, std::initializer_list<VkFormat> list) {
    for (const VkFormat format : list) {
      formats[format] = formats[format] | FormatFeatures{.optimal = optimal, .buffer = buffer};
    }
  }

  bool has(std::string_view feature) const { return device_.has({fact_named(feature)}); }

  void add_color_formats() {
    const Features extended = has("shaderStorageImageExtendedFormats") ? storage : 0;
    add(filtered, 0, {VK_FORMAT_B4G4R4A4_UNORM_PACK16, VK_FORMAT_E5B9G9R9_UFLOAT_PACK32});
    add(filtered | blended, 0,
        {VK_FORMAT_R5G6B5_UNORM_PACK16, VK_FORMAT_A1R5G5B5_UNORM_PACK16, VK_FORMAT_R8G8B8A8_SRGB,
         VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_A8B8G8R8_SRGB_PACK32});
    add(filtered | blended | extended, vertex | texel,
        {VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM, VK_FORMAT_A2B10G10R10_UNORM_PACK32,
         VK_FORMAT_R16_SFLOAT, VK_FORMAT_R16G16_SFLOAT});
    add(filtered | extended, vertex | texel, {VK_FORMAT_R8_SNORM, VK_FORMAT_R8G8_SNORM});
    add(sampled | color | extended, vertex | texel,
        {VK_FORMAT_R8_UINT, VK_FORMAT_R8_SINT, VK_FORMAT_R8G8_UINT, VK_FORMAT_R8G8_SINT,
         VK_FORMAT_R16_UINT, VK_FORMAT_R16_SINT, VK_FORMAT_R16G16_UINT, VK_FORMAT_R16G16_SINT});
    add(filtered | blended | storage, any_buffer,
        {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT});
    add(filtered | storage, any_buffer, {VK_FORMAT_R8G8B8A8_SNORM});
    add(sampled | color | storage, any_buffer,
        {VK_FORMAT_R8G8B8A8_UINT, VK_FORMAT_R8G8B8A8_SINT, VK_FORMAT_R16G16B16A16_UINT,
         VK_FORMAT_R16G16B16A16_SINT, VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_UINT,
         VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32A32_UINT,
         VK_FORMAT_R32G32B32A32_SINT, VK_FORMAT_R32G32B32A32_SFLOAT});
    add(filtered | blended, vertex | texel, {VK_FORMAT_B8G8R8A8_UNORM});
    add(filtered | blended, any_buffer, {VK_FORMAT_A8B8G8R8_UNORM_PACK32});
    add(filtered, any_buffer, {VK_FORMAT_A8B8G8R8_SNORM_PACK32});
    add(sampled | color, any_buffer,
        {VK_FORMAT_A8B8G8R8_UINT_PACK32, VK_FORMAT_A8B8G8R8_SINT_PACK32});
    add(sampled | color | extended, texel, {VK_FORMAT_A2B10G10R10_UINT_PACK32});
    add(extended, vertex,
        {VK_FORMAT_R16_UNORM, VK_FORMAT_R16_SNORM, VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16_SNORM,
         VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R16G16B16A16_SNORM});
    add(sampled | color | atomic, any_buffer | VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT,
        {VK_FORMAT_R32_UINT, VK_FORMAT_R32_SINT});
    add(0, vertex,
        {VK_FORMAT_R32G32B32_UINT, VK_FORMAT_R32G32B32_SINT, VK_FORMAT_R32G32B32_SFLOAT});
    add(filtered | extended, texel, {VK_FORMAT_B10G11R11_UFLOAT_PACK32});
  }

  void add_depth_formats() {
    const auto unless = [&](VkFormat other) {
      return (device_.features_of(other).optimal & depth) == 0 ? depth : 0;
    };
    add(sampled | depth, 0, {VK_FORMAT_D16_UNORM});
    add(sampled | unless(VK_FORMAT_X8_D24_UNORM_PACK32), 0, {VK_FORMAT_D32_SFLOAT});
    add(unless(VK_FORMAT_D24_UNORM_S8_UINT), 0, {VK_FORMAT_D32_SFLOAT_S8_UINT});
  }

  void add_compressed(std::string_view feature, VkFormat first, VkFormat last) {
    for (int format = first; has(feature) && format <= last; ++format) {
      add(filtered, 0, {static_cast<VkFormat>(format)});
    }
  }

  void add_formats_of_features() {
    add_compressed("textureCompressionBC", VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_FORMAT_BC7_SRGB_BLOCK);
    add_compressed("textureCompressionETC2", VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK,
                   VK_FORMAT_EAC_R11G11_SNORM_BLOCK);
    add_compressed("textureCompressionASTC_LDR", VK_FORMAT_ASTC_4x4_UNORM_BLOCK,
                   VK_FORMAT_ASTC_12x12_SRGB_BLOCK);
    add_compressed("textureCompressionASTC_HDR", VK_FORMAT_ASTC_4x4_SFLOAT_BLOCK,
                   VK_FORMAT_ASTC_12x12_SFLOAT_BLOCK);
    add(has("formatA4R4G4B4") ? filtered : 0, 0, {VK_FORMAT_A4R4G4B4_UNORM_PACK16});
    add(has("formatA4B4G4R4") ? filtered : 0, 0, {VK_FORMAT_A4B4G4R4_UNORM_PACK16});
    add(has("shaderImageFloat32Atomics") ? atomic : 0, 0, {VK_FORMAT_R32_SFLOAT});
    add(has("shaderImageInt64Atomics") ? atomic : 0, 0, {VK_FORMAT_R64_UINT, VK_FORMAT_R64_SINT});
    constexpr Features planar = (sampled & ~Features{VK_FORMAT_FEATURE_BLIT_SRC_BIT}) |
                                VK_FORMAT_FEATURE_MIDPOINT_CHROMA_SAMPLES_BIT;
    add(has("samplerYcbcrConversion") ? planar : 0, 0,
        {VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM, VK_FORMAT_G8_B8R8_2PLANE_420_UNORM});
  }

  const DeviceDescription& device_;
};

}  // namespace

Formats required_formats(const DeviceDescription& device) {
  return FormatTable(device).formats;
}

}  // namespace downshift::plan
