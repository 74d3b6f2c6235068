#pragma once

#include <string>
#include <vector>

#include "samples/runtime/glsl.h"
#include "tests/support/dumps.h"

namespace downshift::test {

struct ElementType {
  std::string name = "%uint";
  uint32_t stride = 4;
};

// A compute shader in SPIR-V assembly, for what GLSL cannot express. It has an array %in at binding
// 0, and %out at binding 1.
struct AssemblyKernel {
  runtime::SpirvVersion version = runtime::SpirvVersion::v1_5;
  std::vector<std::string> capabilities;  // Besides Shader.
  std::string extensions;                 // And imports.
  uint32_t invocations = 1;
  std::string annotations;   // Further execution modes of %main, and then decorations.
  std::string declarations;  // May use %void, %uint and its %zero.
  ElementType input;
  ElementType output;
  // %row is the global invocation's index. %from and %to point to those elements of the arrays, and
  // have the types %input_pointer and %output_pointer.
  std::string body;

  std::string text() const;
  Words assemble() const;
};

}  // namespace downshift::test
