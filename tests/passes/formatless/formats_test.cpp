// Every storage format, read without a format and compared with a decoding on the host.

#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "passes/ir/constants.h"
#include "tests/passes/formatless/rig.h"
#include "tests/support/features.h"
#include "tests/support/random.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

enum class Coding { unorm, snorm, uint, sint, floating, srgb };

struct KnownFormat {
  VkFormat format;
  Coding coding;
  std::vector<uint32_t> widths;  // From the lowest bits up.
  bool is_bgra = false;
};

std::vector<KnownFormat> known_formats() {
  using enum Coding;
  std::vector<KnownFormat> formats = {{VK_FORMAT_A2B10G10R10_UNORM_PACK32, unorm, {10, 10, 10, 2}},
                                      {VK_FORMAT_A2B10G10R10_UINT_PACK32, uint, {10, 10, 10, 2}},
                                      {VK_FORMAT_B10G11R11_UFLOAT_PACK32, floating, {11, 11, 10}},
                                      {VK_FORMAT_B8G8R8A8_UNORM, unorm, {8, 8, 8, 8}, true},
                                      {VK_FORMAT_B8G8R8A8_SRGB, srgb, {8, 8, 8, 8}, true}};
  // Vulkan numbers the codings of one layout in this order.
  const auto add = [&](VkFormat first, uint32_t channels, uint32_t width) {
    const std::vector<std::pair<int, Coding>> narrow = {
        {0, unorm}, {1, snorm}, {4, uint}, {5, sint}, {6, floating}};
    const std::vector<std::pair<int, Coding>> wide = {{0, uint}, {1, sint}, {2, floating}};
    for (const auto& [step, coding] : width == 32 ? wide : narrow) {
      if (width != 8 || coding != floating) {
        formats.push_back(
            {static_cast<VkFormat>(first + step), coding, std::vector(channels, width)});
      }
    }
  };
  add(VK_FORMAT_R8_UNORM, 1, 8);
  add(VK_FORMAT_R8G8_UNORM, 2, 8);
  add(VK_FORMAT_R8G8B8A8_UNORM, 4, 8);
  add(VK_FORMAT_A8B8G8R8_UNORM_PACK32, 4, 8);
  add(VK_FORMAT_R16_UNORM, 1, 16);
  add(VK_FORMAT_R16G16_UNORM, 2, 16);
  add(VK_FORMAT_R16G16B16A16_UNORM, 4, 16);
  add(VK_FORMAT_R32_UINT, 1, 32);
  add(VK_FORMAT_R32G32_UINT, 2, 32);
  add(VK_FORMAT_R32G32B32A32_UINT, 4, 32);
  return formats;
}

double decode_channel(uint64_t bits, uint32_t width, Coding coding) {
  const auto as_signed =
      static_cast<double>(static_cast<int64_t>(bits << (64 - width)) >> (64 - width));
  const double fraction = static_cast<double>(bits) / (std::exp2(width) - 1);
  switch (coding) {
    case Coding::unorm:
      return fraction;
    case Coding::snorm:
      return std::max(as_signed / (std::exp2(width - 1) - 1), -1.0);
    case Coding::uint:
      return static_cast<double>(bits);
    case Coding::sint:
      return as_signed;
    case Coding::srgb:
      return fraction <= 0.04045 ? fraction / 12.92 : std::pow((fraction + 0.055) / 1.055, 2.4);
    default:  // The floats of 10 and 11 bits are halves without a sign.
      return width < 16 ? ir::bits_to_float(bits << (15 - width), 16)
                        : ir::bits_to_float(bits, width);
  }
}

std::array<double, 4> decode_texel(const KnownFormat& known, const Words& contents) {
  std::array<double, 4> texel = {0, 0, 0, 1};
  uint32_t at = 0;
  for (size_t i = 0; i < known.widths.size(); ++i) {
    const uint32_t width = known.widths[i];
    const uint64_t bits = contents[at / 32] >> at % 32 & ((uint64_t{1} << width) - 1);
    const bool is_linear_alpha = i == 3 && known.coding == Coding::srgb;
    texel.at(i) = decode_channel(bits, width, is_linear_alpha ? Coding::unorm : known.coding);
    at += width;
  }
  if (known.is_bgra) {
    std::swap(texel[0], texel[2]);
  }
  return texel;
}

VkFormatProperties3 features_of_format(const Gpu& gpu, VkFormat format) {
  VkFormatProperties3 features{.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
  VkFormatProperties2 head{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, &features};
  vkGetPhysicalDeviceFormatProperties2(gpu.presented().physical_device, format, &head);
  return features;
}

constexpr VkFormatFeatureFlags2 read_bit = VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT;

void expect_texel(const KnownFormat& known, const Words& contents, std::span<const uint32_t> read) {
  const std::array<double, 4> expected = decode_texel(known, contents);
  for (size_t i = 0; i < 4; ++i) {
    const double value = decode_channel(read[i], 32,
                                        known.coding == Coding::uint || known.coding == Coding::sint
                                            ? known.coding
                                            : Coding::floating);
    const bool is_normalized = known.coding == Coding::unorm || known.coding == Coding::snorm;
    const double rounding = is_normalized ? 2e-7 : 0;
    const double tolerance = known.coding == Coding::srgb ? 1e-4 : rounding;
    EXPECT_THAT(value, testing::NanSensitiveDoubleNear(expected.at(i), tolerance))
        << "format " << known.format << ", channel " << i;
  }
}

// One pipeline for each kind of texel serves all its formats.
void read_all_formats(Gpu& gpu, const std::string& prefix, const std::vector<Coding>& codings) {
  const ImageKernel kernel(
      gpu.device(),
      substitute(R"(
        layout(binding = 1) readonly uniform ${prefix}image2D image;
        layout(binding = 2) readonly uniform ${prefix}imageBuffer texels;
        void main() {
          const uvec4 a = ${bits}(imageLoad(image, ivec2(0))), b = ${bits}(imageLoad(texels, 0));
          for (int i = 0; i < 4; ++i) { o[i] = a[i]; o[4 + i] = b[i]; }
        })",
                 {{"prefix", prefix}, {"bits", prefix.empty() ? "floatBitsToUint" : "uvec4"}}),
      {{storage_images(1),
        {2, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}}});
  VkDescriptorSet set = kernel.allocate_set();
  Random random(1);
  size_t count = 0;
  for (const KnownFormat& known : known_formats()) {
    const VkFormatProperties3 features = features_of_format(gpu, known.format);
    if (std::ranges::count(codings, known.coding) == 0 ||
        (features.optimalTilingFeatures & features.bufferFeatures & read_bit) == 0) {
      continue;
    }
    Words contents(8);
    std::ranges::generate(contents, [&] { return random.word(); });
    const Texels texels(gpu.device(), known.format, contents);
    const auto buffer_view = texels.make_buffer_view();
    const std::array images = {texels.image()};
    const std::array views = {buffer_view.get()};
    std::array writes = {image_write(set, 1, 0, images), image_write(set, 2, 0, images)};
    writes[1].descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    writes[1].pTexelBufferView = views.data();
    vkUpdateDescriptorSets(gpu.device().handle(), 2, writes.data(), 0, nullptr);

    const Words read = kernel.run(8, set);
    expect_texel(known, contents, std::span(read).first(4));
    expect_texel(known, contents, std::span(read).last(4));
    ++count;
  }
  EXPECT_GE(count, 9);
  excuse_other_formats(gpu);
}

TEST(FormatlessReads, DecodeEveryFormat) {
  using enum Coding;
  Gpu gpu({.force_lower = {Feature::formatless_reads}});
  ASSERT_TRUE(gpu.presented().features.features.shaderStorageImageReadWithoutFormat);
  read_all_formats(gpu, "", {unorm, snorm, floating, srgb});
  read_all_formats(gpu, "u", {uint});
  read_all_formats(gpu, "i", {sint});
}

TEST(FormatlessReads, ArePresentedForJustTheFormatsThatWereRead) {
  const Gpu gpu({.force_lower = {Feature::formatless_reads}});
  const bool is_forced = driver_features().contains(Feature::formatless_reads);
  const std::vector<KnownFormat> known = known_formats();
  for (int number = 1; number < VK_FORMAT_R64_UINT; ++number) {
    const auto format = static_cast<VkFormat>(number);
    const VkFormatFeatureFlags2 features = features_of_format(gpu, format).optimalTilingFeatures;
    const auto found = std::ranges::find(known, format, &KnownFormat::format);
    const bool is_served = !is_forced || (found != known.end() && !found->is_bgra);
    const bool is_storage = (features & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT) != 0;
    EXPECT_EQ((features & read_bit) != 0, is_storage && is_served) << format;
    EXPECT_TRUE((features & read_bit) == 0 || found != known.end()) << format;
  }
}

TEST(FormatlessReads, CanBeHidden) {
  const Gpu gpu({.settings = {{"hide", "formatless_reads"}}});
  EXPECT_FALSE(gpu.presented().features.features.shaderStorageImageReadWithoutFormat);
  EXPECT_EQ(features_of_format(gpu, VK_FORMAT_R8G8B8A8_UNORM).optimalTilingFeatures & read_bit, 0);
}

}  // namespace
}  // namespace downshift::test
