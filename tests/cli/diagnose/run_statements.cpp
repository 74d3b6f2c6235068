// A Vulkan program for the tests of `diagnose`. Each argument becomes line 6 of a shader of its
// own, in "shader.glsl", and is run by 4 invocations. The argument "kill" ends the program on the
// spot.

#include <csignal>
#include <iostream>

#include "samples/runtime/compute.h"
#include "samples/runtime/glsl.h"

int main(int argc, char** argv) try {
  using namespace downshift::runtime;
  const Instance instance;
  const Device device(instance);
  for (const std::string statements : std::span(argv + 1, argv + argc)) {
    if (statements == "kill") {
      std::raise(SIGKILL);
    }
    const std::string source = R"(#version 450
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Out { uint outputs[]; };
        shared uint tile[4];
        void main() { uint i = gl_LocalInvocationIndex; uint table[2] = uint[](1, 2);
        )" + statements + "\n}";
    const Buffer output(device, 4 * sizeof(uint32_t));
    const Shader shader = {
        compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source, SpirvVersion::v1_5, DebugInfo::lines)};
    Kernel(device, shader, {.buffers = {output}}).dispatch();
    std::cout << "ran a shader\n" << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "run_statements: " << error.what() << '\n';
  return 1;
}
