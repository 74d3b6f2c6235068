// What common_uniform_elim saves: loads, the bytes that they read, and the bytes of the shader.

#include "bench/compare.h"
#include "passes/ir/binary/binary.h"
#include "passes/ir/type.h"
#include "passes/lower.h"
#include "samples/runtime/glsl.h"

namespace downshift::bench {
namespace {

constexpr const char* lighting = R"(#version 460
struct Light { vec4 position; vec4 color; };
layout(binding = 0) uniform Scene { vec3 eye; float fog; vec4 ambient; Light sun; Light lamp; } scene;
layout(push_constant) uniform Material { vec4 albedo; float gloss; uint flags; } material;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;
#define SHADE(light) {                                                                         \
    vec3 way = normalize(light.position.xyz - position * light.position.w);                    \
    color += light.color * material.albedo * max(dot(normal, way), 0) * light.color.w;         \
    if ((material.flags & 1) != 0)                                                             \
      color += light.color * pow(dot(reflect(way, normal), position - scene.eye), material.gloss); }
void main() {
  color = scene.ambient * material.albedo;
  SHADE(scene.sun)
  if ((material.flags & 2) != 0) SHADE(scene.lamp)
  if (scene.fog > 0) color = mix(scene.ambient, color, exp(-scene.fog * distance(position, scene.eye)));
  color.a = material.albedo.a;
})";

constexpr const char* stencil = R"(#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Cells { float cells[]; };
layout(push_constant) uniform Grid { ivec2 size; int from; int to; vec3 weights; } grid;
#define AT(dx, dy) cells[grid.from + clamp(p.y + dy, 0, grid.size.y - 1) * grid.size.x + \
                         clamp(p.x + dx, 0, grid.size.x - 1)]
void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID);
  if (any(greaterThanEqual(p, grid.size))) return;
  cells[grid.to + p.y * grid.size.x + p.x] =
      grid.weights.x * AT(0, 0) + grid.weights.y * (AT(-1, 0) + AT(1, 0) + AT(0, -1) + AT(0, 1)) +
      grid.weights.z * (AT(-1, -1) + AT(1, -1) + AT(-1, 1) + AT(1, 1));
})";

// Counts instructions, not how often they run. Both shaders load only scalars and vectors.
void count_loads(benchmark::State& state, const std::vector<uint32_t>& words,
                 const std::string& suffix) {
  const auto module = ir::read(words);
  for_each_instruction(*module, [&](const ir::Instruction& instruction) {
    if (!instruction.is(spv::Op::OpLoad)) {
      return;
    }
    const ir::Type pointer = type_of(*module, instruction.id(0));
    const spv::StorageClass storage = pointer.storage_class();
    if (storage == spv::StorageClass::Uniform || storage == spv::StorageClass::PushConstant) {
      const uint32_t bytes = pointer.pointee().components() * pointer.pointee().width() / 8;
      state.counters["loads" + suffix] += 1;
      state.counters["loaded_bytes" + suffix] += bytes;
    }
  });
  state.counters["code_bytes" + suffix] = static_cast<double>(words.size() * sizeof(uint32_t));
}

void uniform_loads(benchmark::State& state, VkShaderStageFlagBits stage, const char* source) {
  const std::vector<uint32_t> before = runtime::compile_glsl(stage, source);
  const passes::Options options{.opt_in = {OptIn::common_uniform_elim}};
  std::vector<uint32_t> after;
  while (state.KeepRunning()) {
    after = std::get<passes::Lowered>(passes::lower(before, options)).words;
  }
  count_loads(state, before, "");
  count_loads(state, after, "_after");
}

BENCHMARK_CAPTURE(uniform_loads, lighting, VK_SHADER_STAGE_FRAGMENT_BIT, lighting);
BENCHMARK_CAPTURE(uniform_loads, stencil, VK_SHADER_STAGE_COMPUTE_BIT, stencil);

}  // namespace
}  // namespace downshift::bench
