// What a shader can ask for to be spared a quirk. The test drivers lack some of these controls, so
// most cases only lower.

#include "passes/lower.h"
#include "tests/passes/quirks/kernels.h"
#include "tests/support/assembly.h"

namespace downshift::test {
namespace {

using spv::Capability;
using spv::ExecutionMode;
using testing::ElementsAre;

bool is_changed_by(Quirk quirk, const Words& code) {
  passes::Options options{.validate = true};
  options.quirks.enabled = {quirk};
  const passes::Outcome outcome = passes::lower(code, options, {});
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    ADD_FAILURE() << failure->message;
  }
  return std::holds_alternative<passes::Lowered>(outcome);
}

bool is_changed_by(Quirk quirk, const std::string& source) {
  return is_changed_by(quirk, quirk_kernel(source));
}

// `operation` makes %y from the float %x.
Words kernel_with_flags(const std::string& annotations, const std::string& operation) {
  return AssemblyKernel{.capabilities = {"FloatControls2"},
                        .extensions = R"(OpExtension "SPV_KHR_float_controls2")",
                        .annotations = annotations,
                        .declarations = "%float = OpTypeFloat 32\n%all = OpConstant %uint 0x7000F",
                        .input = {"%float"},
                        .output = {"%float"},
                        .body = "%x = OpLoad %float %from\n" + operation + "\nOpStore %to %y"}
      .assemble();
}

TEST(Yielding, FastMathFlagsGrantEachFreedomByItself) {
  const std::string strict = "OpExecutionModeId %main FPFastMathDefault %float %zero\n";
  const std::string fast = "OpExecutionModeId %main FPFastMathDefault %float %all\n";
  const std::string difference = "%y = OpFSub %float %x %x";
  const std::string sum = "%p = OpFMul %float %x %x\n%y = OpFAdd %float %p %x";
  const std::string quotient = "%y = OpFDiv %float %x %x";
  const auto flags = [](const std::string& id, const std::string& mask) {
    return "OpDecorate " + id + " FPFastMathMode " + mask + '\n';
  };
  const auto is_fast = [](const std::string& annotations, const std::string& operation) {
    return is_changed_by(Quirk::fast_math, kernel_with_flags(annotations, operation));
  };
  EXPECT_TRUE(is_fast(fast, difference));
  EXPECT_FALSE(is_fast(strict, difference));
  EXPECT_FALSE(is_fast(fast + flags("%y", "NotNaN"), difference));
  EXPECT_TRUE(is_fast(strict + flags("%y", "NotNaN|NotInf|NSZ"), difference));
  EXPECT_FALSE(is_fast(strict + flags("%y", "AllowContract"), sum));
  EXPECT_TRUE(is_fast(strict + flags("%y", "AllowContract") + flags("%p", "AllowContract"), sum));
  EXPECT_TRUE(is_changed_by(Quirk::loose_functions, kernel_with_flags(fast, quotient)));
  EXPECT_FALSE(is_changed_by(Quirk::loose_functions, kernel_with_flags(strict, quotient)));
}

TEST(Yielding, AConversionKeepsItsOwnRoundingMode) {
  AssemblyKernel kernel{
      .capabilities = {"StorageBuffer16BitAccess"},
      .declarations = "%float = OpTypeFloat 32\n%half = OpTypeFloat 16",
      .input = {"%float"},
      .output = {"%half", 2},
      .body = "%x = OpLoad %float %from\n%y = OpFConvert %half %x\nOpStore %to %y"};
  EXPECT_TRUE(is_changed_by(Quirk::round_toward_zero, kernel.assemble()));
  kernel.annotations = "OpDecorate %y FPRoundingMode RTE";
  EXPECT_FALSE(is_changed_by(Quirk::round_toward_zero, kernel.assemble()));
}

TEST(Yielding, EachQuirkYieldsToItsFloatControlOfTheSameWidth) {
  struct Case {
    Quirk quirk;
    Capability capability;
    ExecutionMode mode;
    uint32_t width;
    std::string statement;
  };
  const std::vector<Case> cases = {
      {Quirk::flush_denormals, Capability::DenormPreserve, ExecutionMode::DenormPreserve, 32,
       "o[0] = f[0] * f[1];"},
      {Quirk::flush_denormals, Capability::DenormPreserve, ExecutionMode::DenormPreserve, 16,
       "o[0] = unpackHalf2x16(inp[0]).x; o[1] = float(float16_t(f[0]) * 2.0hf);"},
      {Quirk::round_toward_zero, Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE, 16,
       "o[0] = float(float16_t(f[0]));"},
      {Quirk::loose_functions, Capability::SignedZeroInfNanPreserve,
       ExecutionMode::SignedZeroInfNanPreserve, 32, "o[0] = tanh(f[0]) / f[1];"},
      {Quirk::fast_math, Capability::SignedZeroInfNanPreserve,
       ExecutionMode::SignedZeroInfNanPreserve, 32, "words[0] = uint(isinf(f[0]));"},
  };
  for (const auto& [quirk, capability, mode, width, statement] : cases) {
    SCOPED_TRACE(statement);
    const std::string main = "void main() {" + statement + "}";
    EXPECT_TRUE(is_changed_by(quirk, float_mode(capability, mode, 64) + main));
    EXPECT_FALSE(is_changed_by(quirk, float_mode(capability, mode, width) + main));
  }
  EXPECT_FALSE(is_changed_by(Quirk::loose_functions,
                             "void main() { precise float q = f[0] / f[1]; o[0] = q; }"));
}

TEST(Yielding, AShaderThatNoQuirkCanAffectIsNotTouched) {
  const Gpu gpu(with_quirks("all"));
  const Words code = quirk_kernel("void main() { words[0] = inp[3] * inp[4]; o[1] = f[0]; }");
  EXPECT_THAT(gpu.compute({code}, counting_words(), 2), ElementsAre(12, 0));
  EXPECT_FALSE(gpu.rewrote(code));
}

}  // namespace
}  // namespace downshift::test
