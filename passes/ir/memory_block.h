#pragma once

#include <cstdint>
#include <span>
#include <string>

// Memory of the layer's that a lowered shader reaches by address: what the passes and the layer
// agree on. builder/layer_memory.h emits the accesses.
//
// An address is known only at run time, yet lowering must give the same code every time. So the
// code holds it as two specialization constants, whose defaults the layer fills in last of all.
namespace downshift::ir {

// Zeroed once, and kept for as long as the device lives.
struct MemoryBlock {
  enum class Owner {
    shader,  // Each distinct lowered shader has its own.
    device,  // Shaders that ask for the same name and size share one.
  };

  static constexpr uint64_t alignment = 256;

  std::string name;
  uint64_t bytes = 0;
  Owner owner = Owner::shader;
  bool is_read_by_host = false;
};

// The SpecIds from here on are the low and high word of each block's address in turn.
inline constexpr uint32_t first_address_spec_id = 0xD5AD0000;

constexpr bool is_address_spec_id(uint32_t spec_id) {
  return spec_id >> 16 == first_address_spec_id >> 16;
}

// Makes lowered code use these addresses, which are in the order of its blocks.
void set_addresses(std::span<uint32_t> words, std::span<const uint64_t> addresses);

}  // namespace downshift::ir
