#pragma once

#include <string>
#include <vector>

#include "tests/support/random.h"

// Random GLSL structs of all number types, and where Vulkan's layout rules put each number.
namespace downshift::test {

enum class Packing { std140, std430, scalar };

struct Number {
  std::string path;  // As in ".m2[${1}].m0[${0}]", with each index in ${}.
  std::string type;
  uint32_t offset;
  uint32_t size;
};

struct RandomStruct {
  std::string declarations;  // The last one is that of `S`.
  std::string qualifiers;    // For the block that holds it.
  uint32_t stride;           // In an array.
  std::vector<Number> numbers;
};

// Its stride is at most `most_bytes`.
RandomStruct random_struct(Packing packing, uint32_t most_bytes, Random& random);

}  // namespace downshift::test
