// Shaders that must be refused, and stages that the tests have no way to run.

#include <gmock/gmock.h>

#include "passes/lower.h"
#include "tests/passes/types/mixes.h"
#include "tests/support/assembly.h"

namespace downshift::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Why the shader is refused, or nothing if it comes out valid and without those features.
std::string refusal_of(const Words& code, FeatureSet emulated) {
  const passes::Outcome outcome =
      passes::lower(code, {.target = {.features = all_features - emulated}, .validate = true});
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    return failure->message;
  }
  EXPECT_EQ(to_list(features_used_by(std::get<passes::Lowered>(outcome).words) & emulated), "");
  return "";
}

std::string refusal_of(VkShaderStageFlagBits stage, const std::string& source) {
  return refusal_of(compile_with_types(source, runtime::SpirvVersion::v1_5, stage), type_features);
}

// The pointer's type is the only sign that two bytes are stored, and not four.
TEST(Refusals, CoverUnknownInstructionsThatMakePointers) {
  const Words code =
      AssemblyKernel{.capabilities = {"Int16", "StorageBuffer16BitAccess", "RawAccessChainsNV"},
                     .extensions = R"(OpExtension "SPV_NV_raw_access_chains")",
                     .declarations = R"(%ushort = OpTypeInt 16 0
                         %seven = OpConstant %ushort 7
                         %to_ushort = OpTypePointer StorageBuffer %ushort)",
                     .body = R"(%raw = OpRawAccessChainNV %to_ushort %out %zero %zero %zero
                 OpStore %raw %seven Aligned 2)"}
          .assemble();
  EXPECT_THAT(refusal_of(code, {Feature::int16}),
              AllOf(HasSubstr("OpRawAccessChainNV"), HasSubstr("int16 is emulated")));
  EXPECT_THAT(refusal_of(code, {Feature::storage16}),
              AllOf(HasSubstr("OpRawAccessChainNV"), HasSubstr("storage16 is emulated")));
}

TEST(Refusals, SpareUnknownInstructionsOnOtherTypes) {
  const Words code = AssemblyKernel{.capabilities = {"Int64", "RawAccessChainsNV"},
                                    .extensions = R"(OpExtension "SPV_NV_raw_access_chains")",
                                    .declarations = "%ulong = OpTypeInt 64 0",
                                    .body = R"(%wide = OpUConvert %ulong %row
                 %narrow = OpUConvert %uint %wide
                 %raw = OpRawAccessChainNV %output_pointer %out %zero %zero %zero
                 OpStore %raw %narrow Aligned 4)"}
                         .assemble();
  EXPECT_EQ(refusal_of(code, type_features), "");
}

TEST(Refusals, NameTheInstructionAndTheFeature) {
  for (const std::string counter :
       {"layout(binding = 0) buffer B { uint64_t n; };", "shared uint64_t n;"}) {
    EXPECT_THAT(refusal_of(VK_SHADER_STAGE_COMPUTE_BIT,
                           "#extension GL_EXT_shader_atomic_int64 : require\n" + counter +
                               "void main() { atomicAdd(n, 1ul); }"),
                AllOf(HasSubstr("OpAtomicIAdd"), HasSubstr("int64 is emulated")));
  }
}

TEST(Refusals, SayWhatToDoAboutWideAttributes) {
  EXPECT_THAT(refusal_of(VK_SHADER_STAGE_VERTEX_BIT,
                         "layout(location = 0) in dvec4 p; void main() { gl_Position = vec4(p); }"),
              HasSubstr("twice as many 32-bit components"));
}

TEST(OtherStages, ComeOutValid) {
  EXPECT_EQ(refusal_of(VK_SHADER_STAGE_MESH_BIT_EXT, R"(
    #extension GL_EXT_mesh_shader : require
    layout(local_size_x = 3) in;
    layout(triangles, max_vertices = 3, max_primitives = 1) out;
    layout(location = 0) out dvec3 wide[];
    layout(location = 2) perprimitiveEXT out f16vec2 narrow[];
    taskPayloadSharedEXT uint8_t payload[3];
    shared uint8_t large[20000];
    void main() {
      SetMeshOutputsEXT(3, 1);
      const uint i = gl_LocalInvocationIndex;
      large[i] = payload[i];
      wide[i][i] = large[1];
      narrow[0].y = 1.0hf;
    })"),
            "");
  EXPECT_EQ(refusal_of(VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, R"(
    #extension GL_EXT_ray_tracing : require
    layout(shaderRecordEXT) buffer Record { uint64_t scene; uint16_t shorts[5]; };
    layout(location = 0) rayPayloadEXT i64vec3 payload;
    void main() {
      payload.x = shorts[gl_PrimitiveID];
      traceRayEXT(accelerationStructureEXT(scene), 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 1, 0);
    })"),
            "");
}

}  // namespace
}  // namespace downshift::test
