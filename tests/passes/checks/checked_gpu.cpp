#include "tests/passes/checks/checked_gpu.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <sstream>

#include "samples/runtime/graphics.h"
#include "tests/support/optimize.h"
#include "tests/support/subgroup_glsl.h"

namespace downshift::test {
namespace {

using Twin = CheckedGpu::Twin;

constexpr const char* covering_triangle = R"(void main() {
  gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
})";

GpuOptions with_checks(GpuOptions options) {
  options.settings.insert({{"checks", "all"}, {"log_findings", "false"}});
  return options;
}

// Directives must come before the prelude's declarations.
Words compile_with_prelude(VkShaderStageFlagBits stage, const std::string& source,
                           const CheckedGpu::Run& how) {
  std::string text = subgroup_glsl_header;
  text += "#define FAULTY " + std::to_string(how.twin == Twin::faulty ? 1 : 0) + R"(
      #extension GL_EXT_nonuniform_qualifier : enable
      #extension GL_EXT_demote_to_helper_invocation : enable
      #extension GL_KHR_memory_scope_semantics : enable
      )";
  if (source.find("binding = 0") == std::string::npos) {
    text += "layout(binding = 0) readonly buffer In { uint inp[]; };\n";
  }
  if (stage != VK_SHADER_STAGE_VERTEX_BIT) {
    text +=
        "layout(binding = 1) buffer Words { uint o[]; };\n"
        "layout(binding = 1) buffer Floats { float f[]; };\n";
  }
  const Words code =
      runtime::compile_glsl(stage, text + "#line 1\n" + source, how.version, how.debug_info);
  return how.optimize ? optimized(code) : code;
}

Words counting_words() {
  Words words(CheckedGpu::input_words);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

}  // namespace

CheckedGpu::CheckedGpu(GpuOptions options) : Gpu(with_checks(std::move(options))) {}

Words CheckedGpu::run_unjudged(const std::string& compute, const Run& how) {
  return Gpu::compute({compile_with_prelude(VK_SHADER_STAGE_COMPUTE_BIT, compute, how)},
                      counting_words(), output_words, {how.workgroups});
}

Words CheckedGpu::run(const std::string& compute, const Run& how) {
  Words output = run_unjudged(compute, how);
  judge(compute, how.twin);
  return output;
}

Words CheckedGpu::draw(const std::string& vertex, const std::string& fragment, Twin twin) {
  const runtime::Buffer in(device(), counting_words());
  const runtime::Buffer out(device(), output_words * sizeof(uint32_t));
  const runtime::Canvas canvas(device(), {8, 8});
  // The fragment shader's lines are numbered on from the vertex shader's.
  const std::string blank_lines(static_cast<size_t>(std::ranges::count(vertex, '\n')) + 1, '\n');
  const runtime::GraphicsPipeline pipeline(
      device(), canvas,
      {.vertex = {compile_with_prelude(VK_SHADER_STAGE_VERTEX_BIT,
                                       vertex.empty() ? covering_triangle : vertex, {twin})},
       .fragment = {compile_with_prelude(VK_SHADER_STAGE_FRAGMENT_BIT, blank_lines + fragment,
                                         {twin})}},
      {.buffers = {in, out}});
  canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDraw(commands, 3, 1, 0, 0);
  });
  judge(vertex + '\n' + fragment, twin);
  return out.read();
}

void CheckedGpu::judge(const std::string& source, Twin twin) {
  std::vector<std::string> messages = take_messages();
  std::istringstream lines(twin == Twin::faulty ? source : "");
  std::string line;
  for (uint32_t number = 1; std::getline(lines, line); ++number) {
    for (size_t at = line.find("// "); at != std::string::npos;) {
      const size_t next = line.find(" // ", at);
      const std::string comment = line.substr(at + 3, next - at - 3);
      at = next == std::string::npos ? next : next + 1;
      const bool is_required = comment.starts_with("finds ");
      if (!is_required && !comment.starts_with("may find ")) {
        continue;
      }
      const size_t colon = comment.find(": ");
      const size_t space = comment.rfind(' ', colon);
      const std::string place =
          "shader.glsl:" + std::to_string(number) + ':' + comment.substr(space, colon + 1 - space);
      const auto found = std::ranges::find_if(messages, [&](const std::string& message) {
        return message.find(place) != std::string::npos &&
               message.find(comment.substr(colon + 2)) != std::string::npos;
      });
      if (found != messages.end()) {
        messages.erase(found);
      } else if (is_required) {
        ADD_FAILURE() << "nothing was found at line " << number << ": " << line;
      }
    }
  }
  for (const std::string& message : messages) {
    ADD_FAILURE() << "unexpected: " << message;
  }
}

std::vector<float> as_floats(const Words& words, size_t count) {
  std::vector<float> floats;
  std::ranges::transform(first_words(words, count), std::back_inserter(floats),
                         [](uint32_t word) { return std::bit_cast<float>(word); });
  return floats;
}

Words first_words(const Words& words, size_t count) {
  return {words.begin(), words.begin() + static_cast<ptrdiff_t>(count)};
}

}  // namespace downshift::test
