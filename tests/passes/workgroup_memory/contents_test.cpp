// What spilled variables can hold, and how they can be reached.

#include <gmock/gmock.h>

#include "passes/ir/binary/tools.h"
#include "passes/lower.h"
#include "tests/passes/workgroup_memory/shaders.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using testing::Each;
using testing::HasSubstr;

// Random nested structs, and the path and type of each scalar in the outermost.
class NestedStructs {
 public:
  struct Scalar {
    std::string path;
    std::string type;
  };

  explicit NestedStructs(Random& random) : random_(random) { name = add_struct(1, scalars); }

  std::string declarations;
  std::string name;
  std::vector<Scalar> scalars;

 private:
  std::string add_struct(uint32_t depth, std::vector<Scalar>& found) {
    std::string members;
    for (uint32_t member = 0; member < 3; ++member) {
      std::vector<Scalar> inner;
      const std::string type =
          depth > 0 && random_.one_in(3) ? add_struct(depth - 1, inner) : choose_leaf(inner);
      const std::string field = "m" + std::to_string(member);
      const bool is_array = random_.one_in(3);
      members += substitute("${type} ${field}${size}; ",
                            {{"type", type}, {"field", field}, {"size", is_array ? "[2]" : ""}});
      for (const std::string& index :
           is_array ? std::vector<std::string>{"[0]", "[1]"} : std::vector<std::string>{""}) {
        for (const Scalar& scalar : inner) {
          found.push_back({("." + field).append(index).append(scalar.path), scalar.type});
        }
      }
    }
    const std::string own = "S" + std::to_string(count_++);
    declarations += "struct " + own + " { " + members + "};\n";
    return own;
  }

  std::string choose_leaf(std::vector<Scalar>& found) {
    static const std::vector<std::pair<std::string, std::string>> kinds = {
        {"uint", "u32vec"},     {"float", "vec"},        {"bool", "bvec"},      {"int8_t", "i8vec"},
        {"uint16_t", "u16vec"}, {"float16_t", "f16vec"}, {"int64_t", "i64vec"}, {"double", "dvec"}};
    if (random_.one_in(8)) {
      found = {{"[0][0]", "float"}, {"[0][2]", "float"}, {"[1][1]", "float"}};
      return "mat2x3";
    }
    const auto& [scalar, vector] = random_.among(kinds);
    const uint32_t components = 1 + random_.below(4);
    for (uint32_t i = 0; i < components; ++i) {
      found.push_back({components == 1 ? "" : "[" + std::to_string(i) + "]", scalar});
    }
    return components == 1 ? scalar : vector + std::to_string(components);
  }

  Random& random_;
  uint32_t count_ = 0;
};

// Scalars are written one by one, moved on as whole structs, and read one by one again.
TEST(SpilledContents, SurviveRandomStructs) {
  const Gpu gpu(presenting(65536));
  for (uint32_t seed = 0; seed < 5 * effort(); ++seed) {
    Random random(seed);
    const NestedStructs structs(random);
    const auto count = static_cast<uint32_t>(structs.scalars.size());
    std::string writes;
    std::string reads;
    for (uint32_t k = 0; k < count; ++k) {
      const auto& [path, type] = structs.scalars[k];
      const std::map<std::string, std::string> values = {
          {"path", path}, {"type", type}, {"k", std::to_string(k)}};
      writes += substitute("all.items[i]${path} = ${type}((i * 7 + ${k}) % 101);\n", values);
      reads += substitute("o[${k} * 8 + i] = uint(all.items[7 - i]${path});\n", values);
    }
    const Words code = workgroup_shader(
        8,
        structs.declarations + "struct All { uint padding[8192]; " + structs.name +
            " items[8]; }; shared All all;",
        substitute("${writes} barrier(); ${type} next = all.items[(i + 1) % 8]; barrier();"
                   "all.items[i] = next; barrier(); ${reads}",
                   {{"writes", writes}, {"type", structs.name}, {"reads", reads}}));
    EXPECT_EQ(gpu.compute({code}, {}, size_t{count} * 8),
              tabulate(count * 8,
                       [&](uint32_t at) {
                         const uint32_t value = ((8 - at % 8) % 8 * 7 + at / 8) % 101;
                         return structs.scalars[at / 8].type == "bool" ? uint32_t{value != 0}
                                                                       : value;
                       }))
        << structs.declarations;
  }
}

TEST(SpilledContents, KeepNeighbouringBytesAndHalvesApart) {
  const Gpu gpu(presenting(131072));
  const Words code =
      workgroup_shader(64, "shared int8_t bytes[40000]; shared f16vec4 halves[5000];", R"(
    for (uint k = i; k < 40000; k += 64) bytes[k] = int8_t(k * 3);
    halves[4900 + i] = f16vec4(i, -1, 2, 0.5);
    barrier();
    halves[4963 - i].z = float16_t(bytes[39999 - i]);
    barrier();
    const vec4 v = vec4(halves[4900 + i]);
    o[i] = uint(v.x + v.y + v.z + v.w * 1000);)");
  EXPECT_EQ(gpu.compute({code}, {}, 64), tabulate(64, [](uint32_t i) {
              return i + 499 + static_cast<uint32_t>(static_cast<int8_t>((39936 + i) * 3));
            }));
}

TEST(SpilledContents, TakeAtomicsUnderBothMemoryModels) {
  const Gpu gpu(presenting(65536));
  for (const char* model : {"", "#pragma use_vulkan_memory_model\n"}) {
    const Words code = workgroup_shader(
        64, "struct All { int ints[5000]; float floats[5000]; }; shared All all;", R"(
      if (i < 4) { all.ints[4000 + i] = 0; all.floats[i] = 0; }
      barrier();
      atomicAdd(all.ints[4000], 2);
      atomicMin(all.ints[4001], -int(i));
      atomicCompSwap(all.ints[4002], 0, 5);
      atomicAdd(all.floats[i & 1], 0.5);
      barrier();
      o[0] = all.ints[4000]; o[1] = -all.ints[4001]; o[2] = all.ints[4002];
      o[3] = uint(all.floats[1]);)",
        model + std::string("#extension GL_KHR_memory_scope_semantics : require\n"
                            "#extension GL_EXT_shader_atomic_float : require"),
        runtime::DebugInfo::lines);
    EXPECT_EQ(gpu.compute({code}, {}, 4), (Words{128, 63, 5, 16})) << model;
    EXPECT_THAT(gpu.lowered_assembly(code), testing::Not(HasSubstr("%uint_2 %uint_2 %uint_264")))
        << "a barrier orders workgroup memory only";
  }
}

TEST(SpilledContents, StartAsZerosInASlotThatWasUsed) {
  const Gpu gpu(presenting(131072));
  const Words code = workgroup_shader(
      48, "shared uint dirty[9000]; shared uint zeros[9001] = {}; shared uint small = {};", R"(
    uint bits = small;
    for (uint k = i; k < 9001; k += 48) { bits |= zeros[k]; zeros[k] = 7; dirty[k % 9000] = 7; }
    atomicAdd(o[gl_WorkGroupID.x], bits + 1);)",
      "#extension GL_EXT_null_initializer : require");
  EXPECT_THAT(gpu.compute({code}, {}, 40, {40}), Each(48));
}

TEST(SpilledContents, AreCopiedAsWholeArrays) {
  const Gpu gpu(presenting(65536));
  const Words code = workgroup_shader(2, "shared uint rows[100][100];", R"(
    for (uint k = 0; k < 100; ++k) rows[i][k] = i * 100 + k;
    barrier();
    rows[98 + i] = rows[1 - i];
    barrier();
    o[i] = rows[98 + i][inp[0]];)",
                                      "", runtime::DebugInfo::non_semantic);
  EXPECT_EQ(gpu.compute({code}, {99}, 2), (Words{199, 99}));
}

TEST(SpilledContents, KeepAnExplicitLayoutAndWideAtomics) {
  const Gpu gpu(presenting(65536));
  if (gpu.presented().explicit_layout.workgroupMemoryExplicitLayout8BitAccess == VK_FALSE) {
    GTEST_SKIP() << "this driver has no explicit layouts, and the other one covers them";
  }
  const Words code = workgroup_shader(4, R"(
    shared AsWords { uint words[10000]; };
    shared AsParts {
      layout(offset = 36000) uint8_t bytes[4];
      layout(offset = 36008) uint64_t wide;
      layout(offset = 36016, row_major) mat2 matrix;
    };)",
                                      R"(
    bytes[i] = uint8_t(i + 1);
    words[9004 + i] = floatBitsToUint(i + 1.0);
    if (i == 0) wide = 0;
    barrier();
    atomicAdd(wide, 0x80000000ul);
    barrier();
    const vec2 column = matrix[inp[0]];
    o[0] = words[9000]; o[1] = words[9003]; o[2] = uint(column.x); o[3] = uint(column.y);)",
                                      "#extension GL_EXT_shared_memory_block : require\n"
                                      "#extension GL_EXT_shader_atomic_int64 : require");
  EXPECT_EQ(gpu.compute({code}, {1}, 4), (Words{0x04030201, 2, 2, 4}));
}

// A pointer into either of two arrays is stored through, passed on and compared.
Words variable_pointer_shader(const std::string& more) {
  return ir::assemble(substitute(R"(
    OpCapability Shader
    OpCapability VariablePointers
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %index %out %a %b
    OpExecutionMode %main LocalSize 2 1 1
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 1
    OpDecorate %Out Block
    OpMemberDecorate %Out 0 Offset 0
    OpDecorate %words ArrayStride 4
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %0 = OpConstant %uint 0
    %1 = OpConstant %uint 1
    %2 = OpConstant %uint 2
    %100 = OpConstant %uint 100
    %264 = OpConstant %uint 264
    %6000 = OpConstant %uint 6000
    %array = OpTypeArray %uint %6000
    %words = OpTypeRuntimeArray %uint
    %Out = OpTypeStruct %words
    %out_pointer = OpTypePointer StorageBuffer %Out
    %out_word = OpTypePointer StorageBuffer %uint
    %array_pointer = OpTypePointer Workgroup %array
    %word = OpTypePointer Workgroup %uint
    %holder = OpTypePointer Function %word
    %input = OpTypePointer Input %uint
    %index = OpVariable %input Input
    %out = OpVariable %out_pointer StorageBuffer
    %a = OpVariable %array_pointer Workgroup
    %b = OpVariable %array_pointer Workgroup
    %action = OpTypeFunction %void
    %writer = OpTypeFunction %void %word %uint
    %write = OpFunction %void None %writer
    %to = OpFunctionParameter %word
    %what = OpFunctionParameter %uint
    %write_body = OpLabel
    OpStore %to %what
    OpReturn
    OpFunctionEnd
    %main = OpFunction %void None %action
    %body = OpLabel
    %kept = OpVariable %holder Function
    %i = OpLoad %uint %index
    %is_first = OpIEqual %bool %i %0
    %in_a = OpAccessChain %word %a %100
    %in_b = OpAccessChain %word %b %100
    %own = OpSelect %word %is_first %in_a %in_b
    %other = OpSelect %word %is_first %in_b %in_a
    ${more}
    %mark = OpIAdd %uint %i %1
    %called = OpFunctionCall %void %write %own %mark
    OpControlBarrier %2 %2 %264
    %seen = OpLoad %uint %other
    %is_a = OpPtrEqual %bool %own %in_a
    %bonus = OpSelect %uint %is_a %100 %0
    %sum = OpIAdd %uint %seen %bonus
    %result = OpAccessChain %out_word %out %0 %i
    OpStore %result %sum
    OpReturn
    OpFunctionEnd)",
                                 {{"more", more}}),
                      0x10500);
}

TEST(SpilledContents, AreReachedThroughVariablePointers) {
  const Gpu gpu(presenting(65536));
  if (gpu.presented().features11.variablePointers == VK_FALSE) {
    GTEST_SKIP() << "this driver has no variable pointers, and the other one covers them";
  }
  EXPECT_EQ(gpu.compute({variable_pointer_shader("")}, {}, 2), (Words{102, 1}));
}

std::string refusal_of(const Words& code, passes::Target target) {
  target.features.erase(Feature::workgroup_memory);
  return std::get<passes::Failure>(passes::lower(code, {.target = target})).message;
}

TEST(SpilledContents, AreRefusedByNameIfTheyCannotMove) {
  EXPECT_THAT(refusal_of(variable_pointer_shader(
                             "OpStore %kept %own\n%again = OpLoad %word %kept\nOpStore %again %0"),
                         {}),
              testing::ContainsRegex("must stay in real workgroup memory.*OpStore"));
  EXPECT_THAT(refusal_of(variable_pointer_shader(""), {.has_device_addresses = false}),
              HasSubstr("bufferDeviceAddress"));
}

}  // namespace
}  // namespace downshift::test
