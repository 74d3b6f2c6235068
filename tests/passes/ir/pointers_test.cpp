#include "passes/ir/analysis/pointers.h"

#include "passes/ir/analysis/source_location.h"
#include "passes/ir/constants.h"
#include "tests/passes/ir/modules.h"

namespace downshift::test {
namespace {

using spv::Op;
using testing::UnorderedElementsAre;

// The store in %callee is reached through a parameter, a phi with a cycle, a select and a copy.
constexpr const char* winding_pointers = R"(
  OpCapability Shader
  OpCapability VariablePointers
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main" %a %b %c
  OpExecutionMode %main LocalSize 1 1 1
  OpName %a "a"
  OpName %b "b"
  OpName %c "c"
  %void = OpTypeVoid
  %bool = OpTypeBool
  %uint = OpTypeInt 32 0
  %one = OpConstant %uint 1
  %two = OpConstant %uint 2
  %three = OpConstant %uint 3
  %maybe = OpSpecConstantTrue %bool
  %row = OpTypeArray %uint %three
  %table = OpTypeArray %row %three
  %to_uint = OpTypePointer Workgroup %uint
  %to_row = OpTypePointer Workgroup %row
  %to_table = OpTypePointer Workgroup %table
  %a = OpVariable %to_table Workgroup
  %b = OpVariable %to_row Workgroup
  %c = OpVariable %to_row Workgroup
  %no_arguments = OpTypeFunction %void
  %takes_row = OpTypeFunction %void %to_row
  %callee = OpFunction %void None %takes_row
  %parameter = OpFunctionParameter %to_row
  %start = OpLabel
  %element = OpAccessChain %to_uint %parameter %two
  OpStore %element %one
  OpReturn
  OpFunctionEnd
  %main = OpFunction %void None %no_arguments
  %entry = OpLabel
  %in_a = OpAccessChain %to_row %a %one
  %copy = OpCopyObject %to_row %in_a
  OpBranch %loop
  %loop = OpLabel
  %carried = OpPhi %to_row %copy %entry %chosen %loop
  %chosen = OpSelect %to_row %maybe %carried %b
  OpLoopMerge %end %loop None
  OpBranchConditional %maybe %end %loop
  %end = OpLabel
  %call = OpFunctionCall %void %callee %chosen
  OpReturn
  OpFunctionEnd
)";

class Pointers : public testing::Test {
 protected:
  ir::Id variable(const std::string& name) const {
    return std::ranges::find_if(module->globals,
                                [&](const ir::Instruction& global) {
                                  return source_name(*module, global.result()) == name;
                                })
        .operator*()
        .result();
  }

  std::unique_ptr<ir::Module> module = ir::read(ir::assemble(winding_pointers, 0x10500));
  ir::Instruction* store = find_all(*module, Op::OpStore).at(0);
};

TEST_F(Pointers, TheExactPathEndsAtAParameter) {
  write_valid(*module);
  const ir::AccessPath path = access_path(*module, store->id(0));
  EXPECT_TRUE(path.root->is(Op::OpFunctionParameter));
  EXPECT_EQ(path.indices.size(), 1);
}

TEST_F(Pointers, EveryPathIsFound) {
  const auto paths = access_paths(*module, store->id(0));
  std::vector<std::string> texts;
  for (const ir::AccessPath& path : paths.value()) {
    texts.push_back(source_name(*module, path.root->result()));
    for (ir::Id index : path.indices) {
      texts.back() += '[' + std::to_string(*known_integer(*module, index)) + ']';
    }
  }
  EXPECT_THAT(texts, UnorderedElementsAre("a[1][2]", "b[2]"));
}

TEST_F(Pointers, RootsAndAccessesMirrorEachOther) {
  EXPECT_THAT(roots_of(*module, store->id(0)),
              UnorderedElementsAre(module->find(variable("a")), module->find(variable("b"))));
  EXPECT_THAT(accesses_to(*module, variable("a")), UnorderedElementsAre(store));
  EXPECT_THAT(accesses_to(*module, variable("b")), UnorderedElementsAre(store));
  EXPECT_THAT(accesses_to(*module, variable("c")), testing::IsEmpty());
}

}  // namespace
}  // namespace downshift::test
