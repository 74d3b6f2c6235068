// Forms that glslang does not emit by itself, and modes that change how a float is rounded.

#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "passes/ir/binary/binary.h"
#include "passes/ir/binary/tools.h"
#include "passes/ir/constants.h"
#include "passes/lower.h"
#include "tests/passes/floats/properties.h"
#include "tests/support/assembly.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Converts each number at binding 0 to a half at binding 1.
Words rounded_store(uint32_t width, const std::string& mode) {
  AssemblyKernel kernel{
      .version = runtime::SpirvVersion::v1_3,
      .capabilities = {"StorageBuffer16BitAccess"},
      .invocations = 64,
      .annotations = "OpDecorate %converted FPRoundingMode " + mode,
      .declarations = "%half = OpTypeFloat 16\n%source = OpTypeFloat " + std::to_string(width),
      .input = {"%source", 8},
      .output = {"%half", 2},
      .body =
          "%value = OpLoad %source %from\n%converted = OpFConvert %half %value\nOpStore %to "
          "%converted"};
  if (width == 64) {
    kernel.capabilities.insert(kernel.capabilities.end(), {"Float16", "Float64"});
  }
  return kernel.assemble();
}

// Steps back from the nearest half if that is further out.
uint64_t half_toward_zero(Real value) {
  const uint64_t nearest = *f16.encode(value);
  return std::abs(f16.decode(nearest)) > std::abs(value) ? nearest - 1 : nearest;
}

void check_rounded_store(const Gpu& gpu, const NumberType& source, const std::string& mode) {
  SCOPED_TRACE(mode + " from " + source.name);
  const Words code = rounded_store(source.width, mode);

  Random random(1);
  std::vector<uint64_t> inputs(4096);
  std::ranges::generate(inputs, [&] { return source.random(random); });
  const runtime::Buffer in(gpu.device(), inputs);
  const runtime::Buffer out(gpu.device(), inputs.size() * sizeof(uint16_t));
  runtime::Kernel(gpu.device(), {code}, {.buffers = {in, out}}).dispatch({4096 / 64});
  EXPECT_TRUE(gpu.rewrote(code));

  const std::vector<uint16_t> results = out.read<uint16_t>();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Real value = source.decode(inputs[i]);
    if (std::isnan(value)) {
      ASSERT_TRUE(std::isnan(f16.decode(results[i]))) << std::hex << inputs[i];
    } else {
      ASSERT_EQ(results[i], mode == "RTZ" ? half_toward_zero(value) : *f16.encode(value))
          << std::hex << inputs[i];
    }
  }
}

TEST(Forms, AStoreRoundsAsItAsks) {
  const Gpu gpu({.force_lower = {Feature::storage16}});
  for (const char* mode : {"RTE", "RTZ"}) {
    check_rounded_store(gpu, f32, mode);
    check_rounded_store(gpu, f64, mode);
  }
}

TEST(Forms, AStoreRoundsAsItAsksWithOneFloatTypeEmulated) {
  check_rounded_store(Gpu({.force_lower = {Feature::float16}}), f64, "RTZ");
  check_rounded_store(Gpu({.force_lower = {Feature::float64}}), f64, "RTZ");
}

TEST(Forms, FunctionsTakePointersAndOtherWidths) {
  const auto scaled = [](size_t x, size_t exponent) {
    return [=](const Reals& v) {
      return Reals{std::ldexp(v[x], static_cast<int>(std::clamp(v[exponent], -5000.0L, 5000.0L)))};
    };
  };
  const auto if_finite = [](size_t x, Real (*model)(Real)) {
    return [=](const Reals& v) {
      return std::isfinite(v[x]) && v[x] != 0 ? Reals{model(v[x])} : Reals{};
    };
  };
  const auto whole = [](Real x) { return std::trunc(x); };
  const auto exponent = [](Real x) { return std::logb(x) + 1; };

  check(Gpu({.force_lower = {Feature::int8, Feature::int64, Feature::float16, Feature::float64}}),
        {.inputs = {&f16, &f64, &i8, &i64},
         .generate =
             [](Random& random) {
               return std::vector{f16.random(random), f64.random(random), i8.random(random),
                                  i64.random(random)};
             },
         .samples = 1024,
         .functions = R"(
#define GLSL(number) spirv_instruction(set = "GLSL.std.450", id = number)
GLSL(35) float16_t split(float16_t x, spirv_by_reference float16_t whole);
GLSL(35) double split(double x, spirv_by_reference double whole);
GLSL(51) float16_t take_exponent(float16_t x, spirv_by_reference int exponent);
GLSL(51) double take_exponent(double x, spirv_by_reference int exponent);
GLSL(53) float16_t scale(float16_t x, uint8_t exponent);
GLSL(53) double scale(double x, int64_t exponent);)",
         .variables = "float16_t h; double d; int e;",
         .list = {{"(split(v0, h), h)", &f16, if_finite(0, whole)},
                  {"(split(v1, d), d)", &f64, if_finite(1, whole)},
                  {"(take_exponent(v0, e), e)", &i32, if_finite(0, exponent)},
                  {"(take_exponent(v1, e), e)", &i32, if_finite(1, exponent)},
                  {"scale(v0, uint8_t(v2))", &f16, scaled(0, 2)},
                  {"scale(v1, v3)", &f64, scaled(1, 3)}}});
}

TEST(Forms, AnExponentIsEmulatedWhereItsFloatIsNot) {
  const auto exponent = [](const Reals& v) {
    return std::isnormal(static_cast<float>(v[0])) && std::abs(v[0]) >= 0x1p-14
               ? Reals{std::logb(v[0]) + 1}
               : Reals{};
  };
  check(Gpu({.force_lower = {Feature::int16}}),
        {.inputs = {&f16},
         .generate = [](Random& random) { return std::vector{f16.random(random)}; },
         .samples = 1024,
         .variables = "int16_t e;",
         .list = {{"(frexp(v0, e), int(e))", &i32, exponent}}});
}

std::unique_ptr<ir::Module> module_with(const std::string& statements) {
  return ir::read(runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Input { uvec2 words; };
layout(binding = 1) buffer Output { float results[]; };
void main() { )" + statements + " }"));
}

Words without_wide_or_narrow_types(const ir::Module& module) {
  passes::Options options{.validate = true};
  options.target.features = subgroup_features;
  const passes::Outcome outcome = passes::lower(ir::write(module), options, {});
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    throw std::runtime_error(failure->message);
  }
  return std::get<passes::Lowered>(outcome).words;
}

TEST(Forms, AConversionToFloatFollowsTheRoundingModeOfFloats) {
  auto module = module_with(
      "results[0] = float(packDouble2x32(words)); results[1] = float(packUint2x32(words));");
  module->header.declare(spv::Capability::RoundingModeRTZ);
  module->entry_points.front().modes.push_back(
      {spv::ExecutionMode::RoundingModeRTZ, {ir::Literal{32}}});

  // Neither test driver has that mode, and the lowered shader has no float operation to need it.
  module = ir::read(without_wide_or_narrow_types(*module));
  module->header.withdraw(spv::Capability::RoundingModeRTZ);
  module->entry_points.front().modes.pop_back();
  EXPECT_EQ(
      Gpu().compute({ir::write(*module)}, {0xFFFFFFFF, 0x3FFFFFFF}, 2),
      (Words{std::bit_cast<uint32_t>(0x1.FFFFFEp0F), std::bit_cast<uint32_t>(0x1.FFFFFEp61F)}));
}

TEST(Forms, ExactStepsStayExactUnderAFastMathDefault) {
  const auto module = module_with(R"(
    f16vec2 h = unpackFloat2x16(words.x);
    results[0] = float(fma(h.x, h.y, h.x));
    results[1] = float(uint64_t(results[1]));)");
  module->header.declare(spv::Capability::FloatControls2);
  module->header.declare("SPV_KHR_float_controls2");
  const ir::Id may_contract = ir::constant_bits(
      ir::Type::uint(*module), static_cast<uint32_t>(spv::FPFastMathModeMask::AllowContract));
  for (const uint32_t width : {16U, 32U}) {
    module->entry_points.front().modes.push_back(
        {spv::ExecutionMode::FPFastMathDefault,
         {ir::Type::floating(*module, width), may_contract}});
  }

  const std::string lowered = ir::disassemble(without_wide_or_narrow_types(*module));
  EXPECT_THAT(lowered, HasSubstr("FPFastMathMode None"));
  EXPECT_THAT(lowered, Not(HasSubstr("NoContraction")));
}

TEST(Forms, TheDriverUnpacksHalvesUnlessTheyAreCopied) {
  const auto unpacks = [](const std::string& statements) {
    const passes::Target target{.features = all_features - FeatureSet{Feature::float16},
                                .half_conversion = passes::HalfConversion::exact};
    const auto module = module_with("f16vec2 h = unpackFloat2x16(words.x); " + statements);
    const passes::Outcome outcome =
        passes::lower(ir::write(*module), {.target = target, .validate = true});
    return count_occurrences(ir::disassemble(std::get<passes::Lowered>(outcome).words),
                             "UnpackHalf2x16") != 0;
  };
  EXPECT_TRUE(unpacks("words.y = packFloat2x16(h * h.yx);"));
  EXPECT_TRUE(unpacks("f16vec2 copy = h.yx; results[0] = float(copy.x);"));
  EXPECT_FALSE(
      unpacks("f16vec2 copy = words.y == 0 ? h * h : h.yx; words.y = packFloat2x16(copy);"));
}

// Neither test driver would drop a NaN without the mode, so this looks for it.
TEST(Forms, FloatsPreserveWhatHalvesWereAskedTo) {
  const auto module =
      module_with("f16vec2 h = unpackFloat2x16(words.x); results[0] = float(h.x * h.y);");
  module->header.declare(spv::Capability::SignedZeroInfNanPreserve);
  module->entry_points.front().modes.push_back(
      {spv::ExecutionMode::SignedZeroInfNanPreserve, {ir::Literal{16}}});
  const Words lowered = without_wide_or_narrow_types(*module);
  EXPECT_THAT(ir::disassemble(lowered), HasSubstr("SignedZeroInfNanPreserve 32"));
  EXPECT_THAT(ir::disassemble(lowered), Not(HasSubstr("SignedZeroInfNanPreserve 16")));
  EXPECT_EQ(Gpu().compute({lowered}, {0x3C008000}, 1), Words{0x80000000});
}

TEST(Forms, ASumOfWhatAreNoValuesIsRefused) {
  const auto module = module_with("results[0] = float(packDouble2x32(words) + 1);");
  for_each_instruction(*module, [](ir::Instruction& instruction) {
    if (instruction.is(spv::Op::OpFAdd)) {
      instruction.become(instruction.opcode, {instruction.type, instruction.type});
    }
  });
  passes::Options options;
  options.target.features = subgroup_features;
  EXPECT_TRUE(
      std::holds_alternative<passes::Failure>(passes::lower(ir::write(*module), options, {})));
}

}  // namespace
}  // namespace downshift::test
