// The passes over local and global ids. Each invocation records what it sees, under the lane that
// the driver gave it.

#include <gmock/gmock.h>

#include <array>

#include "passes/ir/binary/tools.h"
#include "samples/runtime/graphics.h"
#include "tests/support/features.h"
#include "tests/support/gpu.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using enum OptIn;
using testing::HasSubstr;
using testing::Not;
using Triple = std::array<uint32_t, 3>;

struct Record {
  Triple workgroup;
  uint32_t lane;  // Counted through the workgroup's subgroups.
  uint32_t index;
  Triple local;
  Triple global;
  Triple size;

  auto operator<=>(const Record&) const = default;
};

constexpr const char* recorder = R"(#version 460
#extension GL_KHR_shader_subgroup_basic : require
${extensions}
layout(${size}) in;
struct Record { uint workgroup[3], lane, index, local[3], global[3], size[3]; };
layout(binding = 0) buffer Count { uint count; };
layout(binding = 1) buffer Records { Record records[]; };

uint index() { return gl_LocalInvocationIndex; }
uint global(uint axis) { return gl_GlobalInvocationID[axis]; }
uint[3] spread(uvec3 v) { return uint[](v.x, v.y, v.z); }

void main() {
  records[atomicAdd(count, 1)] = Record(
      spread(gl_WorkGroupID), gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID, index(),
      uint[](gl_LocalInvocationID.x, spread(gl_LocalInvocationID)[1], gl_LocalInvocationID.z),
      uint[](global(0), global(1), gl_GlobalInvocationID.z), spread(gl_WorkGroupSize));
  ${ending}
})";

// Which id each lane should have: row by row, or first all the 2x2 tiles and then what is left.
std::vector<Triple> deal_ids(Triple size, bool in_tiles) {
  const auto [width, height, depth] = size;
  const uint32_t tiled_rows = in_tiles && width % 2 == 0 ? height / 2 * 2 : 0;
  std::vector<Triple> tiles;
  std::vector<Triple> rest;
  for (uint32_t z = 0; z < depth; ++z) {
    for (uint32_t y = 0; y < height; ++y) {
      for (uint32_t x = 0; x < width; ++x) {
        if (y >= tiled_rows) {
          rest.push_back({x, y, z});
        } else if (x % 2 == 0 && y % 2 == 0) {
          tiles.insert(tiles.end(), {{x, y, z}, {x + 1, y, z}, {x, y + 1, z}, {x + 1, y + 1, z}});
        }
      }
    }
  }
  tiles.insert(tiles.end(), rest.begin(), rest.end());
  return tiles;
}

constexpr Triple workgroup_count = {2, 2, 2};

// What one dispatch of `workgroup_count` workgroups should record, and room for it to do so.
class Recording {
 public:
  Recording(const Gpu& gpu, Triple size, Triple base, OptInSet passes)
      : expected_(predict(size, base, passes.contains(quad_local_ids))),
        count_(gpu.device(), sizeof(uint32_t)),
        records_(gpu.device(), expected_.size() * sizeof(Record)) {}

  runtime::Resources resources() const { return {.buffers = {count_, records_}}; }

  void check() const {
    std::vector<Record> records = records_.read<Record>();
    std::ranges::sort(records);
    EXPECT_EQ(count_.read().front(), expected_.size());
    EXPECT_EQ(records, expected_);
  }

 private:
  static std::vector<Record> predict(Triple size, Triple base, bool in_tiles) {
    std::vector<Record> records;
    for (const Triple& offset : deal_ids(workgroup_count, false)) {
      uint32_t lane = 0;
      for (const Triple& id : deal_ids(size, in_tiles)) {
        Record record{.lane = lane++,
                      .index = id[0] + id[1] * size[0] + id[2] * size[0] * size[1],
                      .local = id,
                      .size = size};
        for (size_t axis = 0; axis < 3; ++axis) {
          record.workgroup[axis] = base[axis] + offset[axis];
          record.global[axis] = record.workgroup[axis] * size[axis] + id[axis];
        }
        records.push_back(record);
      }
    }
    std::ranges::sort(records);
    return records;
  }

  std::vector<Record> expected_;
  runtime::Buffer count_;
  runtime::Buffer records_;
};

// SPIR-V 1.3 specializes the size through the WorkgroupSize constant, and 1.6 through LocalSizeId.
enum class Sizing { literal, specialized_constant, specialized_mode };

runtime::Shader make_recorder(VkShaderStageFlagBits stage, Triple size, Sizing sizing) {
  runtime::Shader shader;
  std::string layout;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    layout += std::string(axis == 0 ? "" : ", ") + "local_size_" + "xyz"[axis];
    if (sizing == Sizing::literal) {
      layout += " = " + std::to_string(size[axis]);
    } else {
      layout += "_id = " + std::to_string(axis);
      shader.specialization[axis] = runtime::bytes_of(size[axis]);
    }
  }

  std::map<std::string, std::string> parts = {{"size", layout}, {"extensions", ""}, {"ending", ""}};
  auto version = runtime::SpirvVersion::v1_3;
  if (stage != VK_SHADER_STAGE_COMPUTE_BIT) {
    version = runtime::SpirvVersion::v1_4;
    parts["extensions"] = "#extension GL_EXT_mesh_shader : require";
    parts["ending"] = "EmitMeshTasksEXT(0, 0, 0);";
  }
  if (stage == VK_SHADER_STAGE_MESH_BIT_EXT) {
    parts["extensions"] += "\nlayout(triangles, max_vertices = 3, max_primitives = 1) out;";
    parts["ending"] = "SetMeshOutputsEXT(0, 0);";
  }
  shader.code = runtime::compile_glsl(
      stage, substitute(recorder, parts),
      sizing == Sizing::specialized_mode ? runtime::SpirvVersion::v1_6 : version);
  return shader;
}

void check_in_compute(const Gpu& gpu, const runtime::Shader& shader, Triple size, OptInSet passes) {
  SCOPED_TRACE(testing::PrintToString(size));
  constexpr Triple base = {3, 1, 2};
  const Recording recording(gpu, size, base, passes);
  const runtime::Kernel kernel(gpu.device(), shader, recording.resources(),
                               VK_PIPELINE_CREATE_DISPATCH_BASE_BIT);
  gpu.device().run([&](VkCommandBuffer commands) {
    kernel.bind(commands);
    const auto [x, y, z] = workgroup_count;
    vkCmdDispatchBase(commands, base[0], base[1], base[2], x, y, z);
  });
  recording.check();
}

struct Choice {
  std::string name;
  OptInSet passes;
  std::vector<std::string> removed;  // From the assembly.
};

void PrintTo(const Choice& choice, std::ostream* out) {
  *out << choice.name;
}

class Ids : public testing::TestWithParam<Choice> {
 protected:
  void expect_removed(const Words& code) const {
    const std::string assembly = gpu.lowered_assembly(code);
    for (const std::string& text : GetParam().removed) {
      EXPECT_THAT(assembly, Not(HasSubstr(text)));
    }
  }

  const OptInSet passes = GetParam().passes;
  const Gpu gpu{{.passes = passes}};
};

TEST_P(Ids, AreRightForAnyShapeAndBase) {
  for (const auto& [size, sizing] : {std::pair<Triple, Sizing>{{6, 3, 2}, Sizing::literal},
                                     {{10, 4, 3}, Sizing::specialized_constant},
                                     {{5, 2, 3}, Sizing::specialized_mode}}) {
    const runtime::Shader shader = make_recorder(VK_SHADER_STAGE_COMPUTE_BIT, size, sizing);
    check_in_compute(gpu, shader, size, passes);
    expect_removed(shader.code);
  }
}

std::vector<Choice> choices() {
  return {
      {"id_from_index", {local_id_from_index}, {"BuiltIn LocalInvocationId"}},
      {"index_from_id", {local_index_from_id}, {"BuiltIn LocalInvocationIndex"}},
      {"global_id", {global_id_from_workgroup}, {"BuiltIn GlobalInvocationId"}},
      {"quads", {quad_local_ids}, {"BuiltIn LocalInvocationId", "BuiltIn GlobalInvocationId"}},
      {"constant_size",
       {workgroup_size_constant, global_id_from_workgroup, local_id_from_index},
       {"BuiltIn WorkgroupSize", "LocalSizeId", "SpecId", "BuiltIn LocalInvocationId"}},
      {"quads_from_id",
       {quad_local_ids, local_index_from_id},
       {"BuiltIn LocalInvocationIndex", "BuiltIn GlobalInvocationId"}},
  };
}

INSTANTIATE_TEST_SUITE_P(, Ids, testing::ValuesIn(choices()), testing::PrintToStringParamName());

class IdsWhileDrawing : public Ids {};

TEST_P(IdsWhileDrawing, AreRightInTaskAndMeshShaders) {
  constexpr Triple size = {6, 2, 2};
  const runtime::Canvas canvas(gpu.device(), {1, 1});
  const auto draw = reinterpret_cast<PFN_vkCmdDrawMeshTasksEXT>(
      vkGetDeviceProcAddr(gpu.device().handle(), "vkCmdDrawMeshTasksEXT"));
  runtime::GraphicsState state{
      .fragment = {runtime::compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, R"(#version 460
          layout(location = 0) out uvec4 color;
          void main() { color = uvec4(0); })")},
      .mesh = make_recorder(VK_SHADER_STAGE_MESH_BIT_EXT, size, Sizing::literal)};
  const auto check = [&](const runtime::Shader& shader) {
    const Recording recording(gpu, size, {}, passes);
    const runtime::GraphicsPipeline pipeline(gpu.device(), canvas, state, recording.resources());
    canvas.render([&](VkCommandBuffer commands) {
      pipeline.bind(commands);
      draw(commands, workgroup_count[0], workgroup_count[1], workgroup_count[2]);
    });
    recording.check();
    expect_removed(shader.code);
  };
  check(*state.mesh);
  // It launches no mesh workgroup, so all the records are its own.
  state.task = make_recorder(VK_SHADER_STAGE_TASK_BIT_EXT, size, Sizing::specialized_mode);
  check(*state.task);
}

INSTANTIATE_TEST_SUITE_P(, IdsWhileDrawing,
                         testing::ValuesIn(driver_abilities().mesh_shader.taskShader == VK_TRUE
                                               ? choices()
                                               : std::vector<Choice>()),
                         testing::PrintToStringParamName());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(IdsWhileDrawing);

TEST(QuadIds, TileWhatTheyCanOfAnyShape) {
  const Gpu gpu({.passes = {quad_local_ids}});
  for (const Triple& size : {Triple{2, 2, 1}, {14, 6, 1}, {4, 1, 2}, {3, 4, 1}, {2, 5, 3}}) {
    for (const Sizing sizing : {Sizing::literal, Sizing::specialized_mode}) {
      check_in_compute(gpu, make_recorder(VK_SHADER_STAGE_COMPUTE_BIT, size, sizing), size,
                       {quad_local_ids});
    }
  }
}

TEST(QuadIds, FollowTheLanesOfAnEmulatedSubgroupSize) {
  constexpr Triple size = {10, 6, 1};
  constexpr OptInSet passes = {quad_local_ids, local_index_from_id, workgroup_size_constant};

  check_in_compute(Gpu({.passes = passes, .subgroup_size = 32}),
                   make_recorder(VK_SHADER_STAGE_COMPUTE_BIT, size, Sizing::specialized_constant),
                   size, passes);
}

// Two entry points of different shapes call one function, which reads the ids from a block.
// A decoration group names the buffer twice, as it may.
constexpr const char* shared_block = R"(
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %wide "wide" %ids
OpEntryPoint GLCompute %tall "tall" %ids
OpExecutionMode %wide LocalSize 4 2 1
OpExecutionMode %tall LocalSize 2 4 1
OpDecorate %Ids Block
OpMemberDecorate %Ids 0 BuiltIn LocalInvocationId
OpMemberDecorate %Ids 1 BuiltIn LocalInvocationIndex
OpMemberDecorate %Ids 2 BuiltIn GlobalInvocationId
OpDecorate %Words ArrayStride 4
OpDecorate %Out Block
OpMemberDecorate %Out 0 Offset 0
OpDecorate %first_set DescriptorSet 0
%first_set = OpDecorationGroup
OpGroupDecorate %first_set %out %out
OpDecorate %out Binding 1
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%uvec3 = OpTypeVector %uint 3
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%two = OpConstant %uint 2
%ten = OpConstant %uint 10
%Ids = OpTypeStruct %uvec3 %uint %uvec3
%in_ids = OpTypePointer Input %Ids
%in_uint = OpTypePointer Input %uint
%ids = OpVariable %in_ids Input
%Words = OpTypeRuntimeArray %uint
%Out = OpTypeStruct %Words
%out_block = OpTypePointer StorageBuffer %Out
%out_uint = OpTypePointer StorageBuffer %uint
%out = OpVariable %out_block StorageBuffer
%record = OpFunction %void None %action
%record_start = OpLabel
%all = OpLoad %Ids %ids
%index = OpCompositeExtract %uint %all 1
%x_pointer = OpAccessChain %in_uint %ids %zero %zero
%x = OpLoad %uint %x_pointer
%y_pointer = OpAccessChain %in_uint %ids %two %one
%y = OpLoad %uint %y_pointer
%tens = OpIMul %uint %y %ten
%digits = OpIAdd %uint %tens %x
%slot = OpAccessChain %out_uint %out %zero %index
OpStore %slot %digits
OpReturn
OpFunctionEnd
%wide = OpFunction %void None %action
%wide_start = OpLabel
%wide_call = OpFunctionCall %void %record
OpReturn
OpFunctionEnd
%tall = OpFunction %void None %action
%tall_start = OpLabel
%tall_call = OpFunctionCall %void %record
OpReturn
OpFunctionEnd)";

TEST_P(Ids, AreFoundInBlocksAndFollowTheEntryPoint) {
  const Words code = ir::assemble(shared_block, 0x10300);
  EXPECT_EQ(gpu.compute({.code = code, .entry_point = "wide"}, {}, 8),
            (Words{0, 1, 2, 3, 10, 11, 12, 13}));
  EXPECT_EQ(gpu.compute({.code = code, .entry_point = "tall"}, {}, 8),
            (Words{0, 1, 10, 11, 20, 21, 30, 31}));
  expect_removed(code);
}

}  // namespace
}  // namespace downshift::test
