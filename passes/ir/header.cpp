#include "passes/ir/header.h"

#include <algorithm>

#include "passes/ir/error.h"

namespace downshift::ir {
namespace {

constexpr size_t fixed_words = 5;
constexpr uint32_t byte_swapped_magic = 0x03022307;

std::string text_of(std::span<const uint32_t> words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

}  // namespace

bool Header::declares(spv::Capability capability) const {
  return std::ranges::find(capabilities, capability) != capabilities.end();
}

bool Header::declares(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

void Header::declare(spv::Capability capability) {
  if (!declares(capability)) {
    capabilities.push_back(capability);
  }
}

void Header::declare(std::string_view extension) {
  if (!declares(extension)) {
    extensions.emplace_back(extension);
  }
}

void Header::withdraw(spv::Capability capability) {
  std::erase(capabilities, capability);
}

void Header::withdraw(std::string_view extension) {
  std::erase(extensions, extension);
}

Header read_header(std::span<const uint32_t> words) {
  if (!words.empty() && words[0] == byte_swapped_magic) {
    throw Error("its byte order is not this machine's, which Vulkan requires");
  }
  if (!words.empty() && words[0] != spv::MagicNumber) {
    throw Error("it does not start with the SPIR-V magic number");
  }
  if (words.size() < fixed_words) {
    throw Error("it is shorter than a SPIR-V header");
  }

  Header header{.version = Version{words[1]}, .generator = words[2], .id_bound = words[3]};
  for (auto rest = words.subspan(fixed_words); !rest.empty();) {
    const auto opcode = static_cast<spv::Op>(rest[0] & spv::OpCodeMask);
    const size_t length = rest[0] >> spv::WordCountShift;
    if (opcode != spv::Op::OpCapability && opcode != spv::Op::OpExtension) {
      break;
    }
    if (length < 2 || length > rest.size()) {
      throw Error(std::string("an ") + spv::OpToString(opcode) + " is cut short");
    }
    if (opcode == spv::Op::OpCapability) {
      header.capabilities.push_back(static_cast<spv::Capability>(rest[1]));
    } else {
      header.extensions.push_back(text_of(rest.subspan(1, length - 1)));
    }
    rest = rest.subspan(length);
  }
  return header;
}

}  // namespace downshift::ir
