#pragma once

#include <cstdint>
#include <spirv/unified1/spirv.hpp11>

// What the pass and the layer agree on. Each descriptor set with storage images or storage texel
// buffers gets one more binding: a storage buffer of words that tells their formats.
//
//   the format of element `i` of binding `n` = table[table[n] + i]
namespace downshift::passes::formatless {

// Drivers keep a dense array of bindings, so it is low. It ends a range of 128, since compilers of
// HLSL start their kinds of registers at round numbers.
inline constexpr uint32_t table_binding = 383;

// A spv::ImageFormat, with these added.
enum class FormatCode : uint32_t {
  unknown = 0,
  // SPIR-V has no name for these. See Target::decodes_declared_format.
  bgra8 = 64,
  bgra8_srgb = 65,
};

constexpr FormatCode code_of(spv::ImageFormat format) {
  return static_cast<FormatCode>(format);
}

}  // namespace downshift::passes::formatless
