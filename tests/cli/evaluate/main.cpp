// A Vulkan program for the command's tests. It makes a shader of each argument, an expression of
// the invocation's index `i`, and prints what invocation 0 of 128 computes.

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>

#include "samples/runtime/compute.h"
#include "samples/runtime/glsl.h"

namespace {

// Starting the compiler takes longer than the rest of a run, and tests repeat runs many times.
std::vector<uint32_t> compile_once(const std::string& source) {
  namespace fs = std::filesystem;
  const std::string file = ".evaluate-" + std::to_string(std::hash<std::string>()(source));
  std::vector<uint32_t> words;
  if (std::ifstream cached{file}) {
    words.assign(std::istream_iterator<uint32_t>(cached), {});
    return words;
  }
  words = downshift::runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source);
  const std::string draft = file + "." + std::to_string(getpid());
  {
    std::ofstream out(draft);
    std::ranges::copy(words, std::ostream_iterator<uint32_t>(out, " "));
  }
  fs::rename(draft, file);
  return words;
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace downshift::runtime;
  const Instance instance;
  const Device device(instance);
  for (const char* expression : std::span(argv + 1, argv + argc)) {
    const std::string source = std::string(R"(#version 450
        #extension GL_KHR_shader_subgroup_arithmetic : require
        #extension GL_KHR_shader_subgroup_clustered : require
        #extension GL_KHR_shader_subgroup_shuffle_relative : require
        #extension GL_KHR_shader_subgroup_vote : require
        layout(local_size_x = 128) in;
        layout(binding = 0) buffer Out { uint outputs[]; };
        void main() {
          uint i = gl_LocalInvocationIndex;
          outputs[i] = uint()") +
                               expression + "); }";
    const Buffer output(device, 128 * sizeof(uint32_t));
    Kernel(device, {compile_once(source)}, {.buffers = {output}}).dispatch();
    std::cout << output.read().front() << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "evaluate: " << error.what() << '\n';
  return 1;
}
