#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cinttypes>
#include <cstdio>

namespace downshift::base {

std::string shader_hash(std::span<const uint32_t> words) {
  std::array<char, 17> text{};
  std::snprintf(text.data(), text.size(), "%016" PRIx64,
                XXH3_64bits(words.data(), words.size_bytes()));
  return text.data();
}

bool is_shader_hash(std::string_view text) {
  return text.size() == 16 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

Fingerprint Fingerprint::of(std::span<const std::byte> data) {
  return std::bit_cast<Fingerprint>(XXH3_128bits(data.data(), data.size()));
}

Fingerprint Fingerprint::extended(std::span<const std::byte> data) const {
  const std::array both = {*this, of(data)};
  return of(std::as_bytes(std::span(both)));
}

void Fingerprint::toggle(std::span<uint8_t> name) const {
  for (size_t i = 0; i < name.size(); ++i) {
    name[i] ^= bytes.at(i % bytes.size());
  }
}

}  // namespace downshift::base
