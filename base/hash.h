#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace downshift::base {

// The name of a shader in messages and dumps: the 64-bit XXH3 of its bytes, in hexadecimal.
std::string shader_hash(std::span<const uint32_t> words);
bool is_shader_hash(std::string_view text);

// A 128-bit hash, as wide as Vulkan's UUIDs.
struct Fingerprint {
  std::array<uint8_t, 16> bytes;

  static Fingerprint of(std::span<const std::byte> data);
  // A hash of this fingerprint and `data` together.
  Fingerprint extended(std::span<const std::byte> data) const;

  // Scrambles an opaque name. Doing so again with the same fingerprint brings the name back.
  void toggle(std::span<uint8_t> name) const;

  friend bool operator==(const Fingerprint&, const Fingerprint&) = default;
};

}  // namespace downshift::base
