#pragma once

#include "passes/types/emulation.h"

// Variables without a layout have their narrow numbers widened to a word each, unless they would
// then outgrow a limit. These are packed into arrays of words instead.
namespace downshift::passes::types {

struct PackedVariable {
  Instruction* variable;
  uint32_t offset;
};

// Variables that are to share one array of words.
struct Packing {
  std::vector<PackedVariable> variables;
  uint32_t size = 0;
};

// Widened to a word for each number, narrow variables need no atomics. So none is packed while that
// takes no more than `available` bytes, and all of them are otherwise.
Packing pack_workgroup_variables(Module& module, const Emulation& emulation, uint32_t available);

// Whether it holds a ray payload, hit attributes or callable data.
bool is_ray_payload(spv::StorageClass storage);

// A pipeline may declare the size of its ray payloads, so they must not grow at all. A task payload
// may grow to what every device allows. Only the type decides, so that the stages agree.
std::vector<Packing> pack_payloads(Module& module, const Emulation& emulation);

}  // namespace downshift::passes::types
