#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <limits>

#include "passes/ir/binary/tools.h"
#include "passes/lower.h"
#include "samples/runtime/graphics.h"
#include "tests/support/effort.h"
#include "tests/support/gpu.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

using testing::HasSubstr;
using testing::Not;

GpuOptions emulating() {
  return {.force_lower = {Feature::float_atomics}};
}

constexpr const char* atomic_extensions = R"(#version 460
  #extension GL_EXT_shader_atomic_float : require
  #extension GL_EXT_shader_atomic_float2 : require
  #extension GL_KHR_memory_scope_semantics : require
)";

Words atomic_shader(const std::string& source,
                    runtime::SpirvVersion version = runtime::SpirvVersion::v1_5) {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, atomic_extensions + source, version);
}

Words bits_of(const std::vector<float>& floats) {
  Words words;
  std::ranges::transform(floats, std::back_inserter(words), std::bit_cast<uint32_t, float>);
  return words;
}

TEST(FloatAtomics, PresentOnlyTheBitsThatWork) {
  const Gpu gpu(emulating());
  const auto& add = gpu.presented().atomic_float;
  const auto& min_max = gpu.presented().atomic_float2;
  EXPECT_TRUE(add.shaderBufferFloat32Atomics && add.shaderBufferFloat32AtomicAdd &&
              add.shaderSharedFloat32Atomics && add.shaderSharedFloat32AtomicAdd &&
              min_max.shaderBufferFloat32AtomicMinMax && min_max.shaderSharedFloat32AtomicMinMax);
  EXPECT_FALSE(add.shaderImageFloat32AtomicAdd || add.shaderBufferFloat64AtomicAdd ||
               min_max.shaderImageFloat32AtomicMinMax || min_max.shaderBufferFloat16AtomicAdd);
  EXPECT_FALSE(Gpu({.settings = {{"hide", "float_atomics"}}})
                   .presented()
                   .has_extension(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME));
}

TEST(FloatAtomics, AddInEveryVersionAndMemoryModel) {
  using enum runtime::SpirvVersion;
  const Gpu gpu(emulating());
  for (const auto& [version, model] : {std::pair{v1_0, ""}, std::pair{v1_3, ""},
                                       std::pair{v1_6, "#pragma use_vulkan_memory_model\n"}}) {
    const Words code = atomic_shader(model + std::string(R"(
      layout(binding = 0) readonly buffer I { uint inp[]; };
      layout(binding = 1) restrict buffer O { float o[]; };
      layout(local_size_x = 64) in;
      void main() {
        atomicAdd(o[0], float(inp[1]) * 0.5);
        atomicAdd(o[1], 1.0, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
      })"),
                                     version);
    EXPECT_EQ(gpu.compute({code}, {0, 1}, 2, {50}), bits_of({1600, 3200}));
  }
}

// The operands are positive, so sorting by the old value recovers the order in which they came.
void expect_one_at_a_time(std::vector<std::pair<float, float>> olds_and_operands, float total) {
  std::ranges::sort(olds_and_operands);
  float sum = 0;
  for (const auto& [old, operand] : olds_and_operands) {
    ASSERT_EQ(old, sum);
    sum += operand;
  }
  EXPECT_EQ(total, sum);
}

TEST(FloatAtomics, RoundAsSomeSequenceOfSingleAdditions) {
  constexpr uint32_t invocations = 16 * 60;
  constexpr uint32_t bins = 8;
  const Words code = atomic_shader(R"(
    struct Job { uint bin; float operand; };
    layout(binding = 0) readonly buffer I { Job jobs[]; };
    layout(binding = 1) buffer O { float bins[8]; float olds[]; };
    layout(local_size_x = 60) in;
    void main() {
      const Job job = jobs[gl_GlobalInvocationID.x];
      if (job.bin < 8) olds[gl_GlobalInvocationID.x] = atomicAdd(bins[job.bin], job.operand);
    })");
  for (const std::optional<uint32_t> size : {std::optional<uint32_t>(), std::optional(32U)}) {
    const Gpu gpu({.force_lower = emulating().force_lower, .subgroup_size = size});
    for (uint32_t seed = 0; seed < 3 * effort(); ++seed) {
      Random random(seed);
      Words jobs;
      for (uint32_t i = 0; i < invocations; ++i) {
        const uint32_t bin = seed % 3 == 0 ? random.below(bins) : i / 30 % (seed % 3 * 3 - 2);
        jobs.push_back(random.one_in(4) ? bins : bin);
        jobs.push_back(
            std::bit_cast<uint32_t>(1 + static_cast<float>(random.below(1 << 20)) / 3e5F));
      }
      const Words out = gpu.compute({code}, jobs, bins + invocations, {16});
      std::vector<std::vector<std::pair<float, float>>> by_bin(bins + 1);
      for (size_t i = 0; i < invocations; ++i) {
        by_bin[jobs[2 * i]].emplace_back(std::bit_cast<float>(out[bins + i]),
                                         std::bit_cast<float>(jobs[2 * i + 1]));
      }
      for (uint32_t bin = 0; bin < bins; ++bin) {
        expect_one_at_a_time(by_bin[bin], std::bit_cast<float>(out[bin]));
      }
    }
  }
}

TEST(FloatAtomics, EndOnNaNAndNegativeZero) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  constexpr float tiny = std::numeric_limits<float>::denorm_min();
  const Gpu gpu(emulating());
  const runtime::Buffer operands(gpu.device(),
                                 std::vector{1.0F, -0.0F, nan, 3.0F, -0.0F, 0.0F, tiny, -2.0F});
  const runtime::Buffer cells(gpu.device(),
                              std::vector{nan, -0.0F, 5.0F, nan, 0.0F, -0.0F, 0.0F, -1.0F});
  runtime::Kernel(gpu.device(), {atomic_shader(R"(
    layout(binding = 0) readonly buffer I { float v[]; };
    layout(binding = 1) buffer O { float o[]; };
    layout(local_size_x = 16) in;
    void main() {
      const uint odd = gl_LocalInvocationIndex & 1;
      atomicAdd(o[odd], v[odd]);
      atomicAdd(o[0], v[0]);
      atomicMin(o[2], v[2]);
      atomicMax(o[3], v[3]);
      atomicMin(o[4], v[4]);
      atomicMax(o[5 + odd], v[5 + odd]);
      atomicMin(o[7], v[7]);
    })")},
                  {.buffers = {operands, cells}})
      .dispatch({4});

  const Words result = cells.read();
  EXPECT_TRUE(std::isnan(std::bit_cast<float>(result[0])));
  EXPECT_EQ(Words(result.begin() + 1, result.end()), bits_of({-0.0F, 5, 3, -0.0F, 0, tiny, -2}));
}

TEST(FloatAtomics, WorkInWorkgroupMemoryBesideOtherData) {
  const Words code = atomic_shader(R"(
    #extension GL_EXT_null_initializer : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    struct Cell { bool flag; vec3 sums; uint8_t tag; uint count; };
    shared Cell cells[2] = {};
    layout(binding = 1) buffer O { float o[]; };
    layout(local_size_x = 64) in;
    void main() {
      const uint i = gl_LocalInvocationIndex;
      atomicAdd(cells[i & 1].sums.x, 0.25);
      atomicMax(cells[1].sums.y, float(i));
      atomicMin(cells[1].sums.z, -float(i));
      atomicAdd(cells[1].count, 1);
      if (i == 0) { cells[1].flag = true; cells[1].tag = uint8_t(9); }
      barrier();
      const Cell cell = cells[1];
      o[0] = cell.sums.x; o[1] = cell.sums.y; o[2] = cell.sums.z;
      o[3] = cell.flag ? float(cell.count + cell.tag) : 0;
    })");
  EXPECT_EQ(Gpu(emulating()).compute({code}, {}, 4), bits_of({8, 63, -63, 73}));
}

TEST(FloatAtomics, LoadStoreAndExchangeThoughNoCapabilityShowsThem) {
  const Gpu gpu(emulating());
  const Words code = atomic_shader(R"(
    shared float cell;
    layout(binding = 1) buffer O { float o[]; };
    void main() {
      atomicStore(cell, 1.5, gl_ScopeWorkgroup, 0, 0);
      atomicStore(o[0], atomicExchange(cell, 2.5), gl_ScopeDevice, 0, 0);
      o[1] = atomicExchange(o[0], atomicLoad(cell, gl_ScopeWorkgroup, 0, 0));
    })");
  EXPECT_EQ(gpu.compute({code}, {}, 2), bits_of({2.5, 1.5}));
  EXPECT_THAT(gpu.lowered_assembly(code), Not(testing::ContainsRegex("OpAtomic[A-Za-z]* %float")));
}

TEST(FloatAtomics, FollowLayoutsDescriptorArraysAndAddresses) {
  const Gpu gpu(emulating());
  const runtime::Buffer first(gpu.device(), Words(8));
  const runtime::Buffer second(gpu.device(), Words(8));
  const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = second.handle()};
  runtime::Resources resources = {
      {first, second}, runtime::bytes_of(vkGetBufferDeviceAddress(gpu.device().handle(), &info))};
  resources.buffers[1].extends_array = true;
  runtime::Kernel(gpu.device(), {atomic_shader(R"(
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_nonuniform_qualifier : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(binding = 0, row_major) buffer B { float16_t h; mat2 m; } buffers[2];
    layout(buffer_reference) buffer Floats { float f[]; };
    layout(push_constant) uniform P { Floats floats; };
    layout(local_size_x = 32) in;
    void main() {
      const uint odd = gl_LocalInvocationIndex & 1;
      atomicAdd(buffers[nonuniformEXT(odd)].m[1][0], 1.0 + odd + float(buffers[0].h));
      atomicAdd(floats.f[6 + odd], 0.5);
      atomicMax(floats.f[1], float(gl_LocalInvocationIndex));
    })")},
                  resources)
      .dispatch({2});

  EXPECT_EQ(first.read(), bits_of({0, 0, 0, 32, 0, 0, 0, 0}));
  EXPECT_EQ(second.read(), bits_of({0, 31, 0, 64, 0, 0, 16, 16}));
}

TEST(FloatAtomics, DoNothingOutOfBoundsUnderRobustAccess) {
  const Gpu gpu({.force_lower = emulating().force_lower, .robustness = runtime::Robustness::on});
  const Words code = atomic_shader(R"(
    layout(binding = 1) buffer O { float o[]; };
    layout(local_size_x = 16) in;
    void main() { atomicAdd(o[gl_LocalInvocationIndex % 2 * 100000000], 1.0); })");
  EXPECT_EQ(gpu.compute({code}, {}, 4), bits_of({8, 0, 0, 0}));
}

// The triangle's edge leaves helper invocations in many quads.
TEST(FloatAtomicsDrawing, CountOnlyRealFragments) {
  const Gpu gpu(emulating());
  const runtime::Buffer total(gpu.device(), Words(1));
  const runtime::Canvas canvas(gpu.device(), {15, 15});
  const runtime::GraphicsPipeline pipeline(
      gpu.device(), canvas,
      {.vertex = {runtime::compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, R"(#version 460
          void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 0.9 : -1, gl_VertexIndex == 2 ? 1 : -1, 0, 1); })")},
       .fragment = {runtime::compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT,
                                          atomic_extensions + std::string(R"(
          layout(binding = 0) buffer O { float total; };
          layout(location = 0) out uvec4 color;
          void main() { atomicAdd(total, 1.0); color = uvec4(abs(dFdx(gl_FragCoord.x))); })"))}},
      {.buffers = {total}});
  const std::vector<runtime::Pixel> pixels = canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDraw(commands, 3, 1, 0, 0);
  });
  const auto covered = std::ranges::count(pixels, runtime::Pixel{1, 1, 1, 1});
  EXPECT_GT(covered, 90);
  EXPECT_EQ(total.read(), bits_of({static_cast<float>(covered)}));
}

TEST(FloatAtomics, FollowAPointerIntoEitherOfTwoBuffers) {
  const Gpu gpu(emulating());
  if (gpu.presented().features11.variablePointers == VK_FALSE) {
    GTEST_SKIP() << "this driver has no variable pointers, and the other one covers them";
  }
  const runtime::Buffer first(gpu.device(), Words(3));
  const runtime::Buffer second(gpu.device(), Words(3));
  runtime::Kernel(gpu.device(),
                  {ir::assemble(R"(
    OpCapability Shader
    OpCapability VariablePointers
    OpCapability AtomicFloat32AddEXT
    OpExtension "SPV_EXT_shader_atomic_float_add"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %a %b %index
    OpExecutionMode %main LocalSize 4 1 1
    OpDecorate %a DescriptorSet 0
    OpDecorate %a Binding 0
    OpDecorate %b DescriptorSet 0
    OpDecorate %b Binding 1
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %Floats Block
    OpMemberDecorate %Floats 0 Offset 0
    OpDecorate %floats ArrayStride 4
    OpDecorate %pointer ArrayStride 4
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %0 = OpConstant %uint 0
    %1 = OpConstant %uint 1
    %half = OpConstant %float 0.5
    %floats = OpTypeRuntimeArray %float
    %Floats = OpTypeStruct %floats
    %buffer = OpTypePointer StorageBuffer %Floats
    %pointer = OpTypePointer StorageBuffer %float
    %input = OpTypePointer Input %uint
    %index = OpVariable %input Input
    %a = OpVariable %buffer StorageBuffer
    %b = OpVariable %buffer StorageBuffer
    %action = OpTypeFunction %void
    %main = OpFunction %void None %action
    %body = OpLabel
    %i = OpLoad %uint %index
    %is_first = OpIEqual %bool %i %0
    %in_a = OpAccessChain %pointer %a %0 %0
    %in_b = OpAccessChain %pointer %b %0 %1
    %chosen = OpSelect %pointer %is_first %in_a %in_b
    %next = OpPtrAccessChain %pointer %chosen %1
    %old = OpAtomicFAddEXT %float %next %1 %0 %half
    OpReturn
    OpFunctionEnd)",
                                0x10500)},
                  {.buffers = {first, second}})
      .dispatch();
  EXPECT_EQ(first.read(), bits_of({0, 0.5, 0}));
  EXPECT_EQ(second.read(), bits_of({0, 0, 1.5}));
}

// As on NVIDIA's drivers, which add but have no minimum.
TEST(FloatAtomics, LeaveToTheDriverThoseThatItHas) {
  using enum passes::FloatAtomic;
  const passes::Options options = {
      .target = {.features = all_features - FeatureSet{Feature::float_atomics},
                 .float_atomics = {buffer_move, buffer_add, shared_move, shared_add}},
      .validate = true};
  const auto lowered = [&](const std::string& body) {
    return passes::lower(
        atomic_shader("layout(binding = 0) buffer O { float x; }; void main() {" + body + "}"),
        options);
  };
  EXPECT_TRUE(std::holds_alternative<passes::Unchanged>(lowered("atomicAdd(x, 1.0);")));
  EXPECT_THAT(
      ir::disassemble(
          std::get<passes::Lowered>(lowered("atomicAdd(x, 1.0); atomicMin(x, 1.0);")).words),
      testing::AllOf(HasSubstr("OpAtomicFAddEXT"), Not(HasSubstr("MinMax")),
                     Not(HasSubstr("min_max"))));
}

}  // namespace
}  // namespace downshift::test
