// Every integer operation on every width, against the CPU, on edge and random values.

#include <gtest/gtest.h>

#include <regex>

#include "tests/passes/types/integer_cases.h"
#include "tests/passes/types/mixes.h"
#include "tests/support/assembly.h"
#include "tests/support/effort.h"
#include "tests/support/features.h"
#include "tests/support/random.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using std::to_string;

constexpr uint32_t workgroup_size = 64;
constexpr std::array operand_names = {"a", "b", "c", "divisor", "shift", "count"};

struct IntegerType {
  uint32_t width;
  bool is_signed;
  uint32_t components;

  uint64_t all_ones() const { return ~uint64_t{0} >> (64 - width); }
  std::string prefix() const { return (is_signed ? "I" : "U") + to_string(width); }
};

std::string declarations(IntegerType type) {
  const std::string count = to_string(type.components);
  std::string text = "%scalar_B = OpTypeBool\n%B = OpTypeVector %scalar_B " + count + "\n";
  for (const std::string bits : {"8", "16", "32", "64"}) {
    for (const std::string sign : {"U", "I"}) {
      text += substitute(
          "%scalar_${name} = OpTypeInt ${bits} ${sign}\n"
          "%${name} = OpTypeVector %scalar_${name} ${count}\n",
          {{"name", sign + bits},
           {"bits", bits},
           {"sign", sign == "U" ? "0" : "1"},
           {"count", count}});
    }
  }
  const auto constant = [&](const std::string& name, const std::string& of, uint32_t value) {
    text += "%scalar_" + name + " = OpConstant %scalar_" + of + " " + to_string(value) + "\n";
    text += "%" + name + " = OpConstantComposite %" + of;
    for (uint32_t i = 0; i < type.components; ++i) {
      text += " %scalar_" + name;
    }
    text += "\n";
  };
  constant("four", type.prefix(), 4);
  constant("most", type.prefix(), type.width - 3);
  constant("eight", "U" + to_string(type.width), 8);
  for (const uint32_t bits : {8U, 16U, 32U, 64U}) {
    constant("half" + to_string(bits), "U8", bits / 2);
  }
  text =
      replace_all(replace_all(text, "%scalar_U32 = OpTypeInt 32 0\n", ""), "%scalar_U32", "%uint");
  if (type.components == 1) {
    text = std::regex_replace(text, std::regex(".*(OpTypeVector|OpConstantComposite).*\n"), "");
  }
  return text;
}

Words shader_for(IntegerType type, const std::vector<IntegerCase>& cases) {
  const bool is_wide = type.width == 64;
  std::string body = "%operands = OpIMul %uint %row %n6\n%results = OpIMul %uint %row %n" +
                     to_string(cases.size()) + "\n";
  const auto pointer = [&](const std::string& name, const std::string& buffer,
                           const std::string& first, size_t index) {
    body += "%" + name + "_index = OpIAdd %uint " + first + " %n" + to_string(index) + "\n%" +
            name + "_pointer = OpAccessChain %" + buffer + "put_pointer %" + buffer + " %n0 %" +
            name + "_index\n";
  };
  for (size_t i = 0; i < operand_names.size(); ++i) {
    const std::string name = operand_names.at(i);
    pointer(name, "in", "%operands", i);
    body += substitute("%${x}_wide = OpLoad %U64 %${x}_pointer\n%${x} = ${cast} %T %${x}_wide\n",
                       {{"x", name}, {"cast", is_wide ? "OpBitcast" : "OpSConvert"}});
  }
  std::string numbers;
  for (size_t i = 0; i <= cases.size(); ++i) {
    numbers += "%n" + to_string(i) + " = OpConstant %uint " + to_string(i) + "\n";
  }
  for (size_t i = 0; i < cases.size(); ++i) {
    const std::string name = "case" + to_string(i);
    pointer(name, "out", "%results", i);
    body +=
        replace_all(cases[i].assembly + "\n%@_wide = " + (is_wide ? "OpBitcast" : "OpUConvert") +
                        " %U64 %@r\nOpStore %@_pointer %@_wide\n",
                    "@", name);
  }

  // Operands and results travel as 64-bit integers, four to a vector whatever the type has.
  std::string text =
      AssemblyKernel{.capabilities = {"Int8", "Int16", "Int64"},
                     .extensions = R"(%glsl = OpExtInstImport "GLSL.std.450")",
                     .invocations = 64,
                     .declarations = declarations(type) + "%Pair = OpTypeStruct %U %U\n" + numbers,
                     .input = {"%U64", 32},
                     .output = {"%U64", 32},
                     .body = body}
          .text();
  text = replace_all(text, "%T ", "%" + type.prefix() + " ");
  text = replace_all(replace_all(text, "%U ", "%U" + to_string(type.width) + " "), "%U\n",
                     "%U" + to_string(type.width) + "\n");
  if (type.components == 1) {
    text = replace_all(replace_all(text, "%scalar_", "%"), "%U32", "%uint");
  }
  return assemble(text);
}

// Near a power of two, or with runs of equal bits, or of any size.
uint64_t draw_value(IntegerType type, Random& random) {
  const uint64_t power = uint64_t{1} << random.below(type.width);
  const std::array values = {power + random.below(5) - 2,
                             random.below(5) - 2 - power,
                             uint64_t{random.below(5)} - 2,
                             (type.all_ones() >> 1) + random.below(3),
                             (uint64_t{1} << 32) + random.below(3) - 1,
                             random.bits() >> random.below(64),
                             random.bits(),
                             random.bits()};
  return random.among(values) & type.all_ones();
}

IntegerOperands draw_operands(IntegerType type, Random& random) {
  IntegerOperands x{.width = type.width, .a = draw_value(type, random)};
  // Comparisons need operands that agree in all or in one half.
  const std::array differences = {uint64_t{0}, uint64_t{random.word()}, random.bits() << 32};
  x.b = random.one_in(3) ? (x.a ^ random.among(differences)) & type.all_ones()
                         : draw_value(type, random);
  x.c = draw_value(type, random);
  while (x.divisor == 0 || (x.divisor == type.all_ones() && x.a == type.all_ones() / 2 + 1)) {
    x.divisor = draw_value(type, random);
  }
  x.shift = random.one_in(8) ? 0 : random.below(type.width);
  x.count = random.one_in(4) ? type.width - x.shift : random.below(type.width - x.shift + 1);
  return x;
}

void check(const Gpu& gpu, IntegerType type, const std::vector<IntegerCase>& cases) {
  const uint32_t rows = 16 * workgroup_size * effort();
  Random random(type.width + type.components);
  std::vector<IntegerOperands> operands;
  std::vector<uint64_t> input(size_t{rows} * operand_names.size() * 4);
  for (size_t i = 0; i < size_t{rows} * type.components; ++i) {
    const IntegerOperands& x = operands.emplace_back(draw_operands(type, random));
    size_t at = i / type.components * operand_names.size() * 4 + i % type.components;
    for (const uint64_t operand : {x.a, x.b, x.c, x.divisor, x.shift, x.count}) {
      input[std::exchange(at, at + 4)] = operand;
    }
  }

  const Words code = shader_for(type, cases);
  const runtime::Buffer in(gpu.device(), input);
  const runtime::Buffer out(gpu.device(), rows * cases.size() * 4 * sizeof(uint64_t));
  runtime::Kernel(gpu.device(), {code}, {.buffers = {in, out}}).dispatch({rows / workgroup_size});
  EXPECT_TRUE(gpu.rewrote(code));

  const std::vector<uint64_t> results = out.read<uint64_t>();
  for (size_t which = 0; which < cases.size(); ++which) {
    for (size_t i = 0; i < operands.size(); ++i) {
      const IntegerOperands& x = operands[i];
      const uint64_t result =
          results[(i / type.components * cases.size() + which) * 4 + i % type.components];
      if (const uint64_t expected = cases[which].model(x) & type.all_ones(); result != expected) {
        ADD_FAILURE() << cases[which].assembly << "\non " << type.prefix() << " gave " << std::hex
                      << result << " and not " << expected << " for a = " << x.a << ", b = " << x.b
                      << ", divisor = " << x.divisor << ", shift = " << x.shift
                      << ", count = " << x.count;
        break;
      }
    }
  }
}

class Integers : public testing::TestWithParam<Mix> {
 protected:
  static std::vector<uint32_t> emulated_widths() {
    std::vector<uint32_t> widths;
    for (const auto& [feature, width] :
         {std::pair{Feature::int8, 8U}, {Feature::int16, 16U}, {Feature::int64, 64U}}) {
      if (GetParam().forced.contains(feature)) {
        widths.push_back(width);
      }
    }
    return widths;
  }
};

TEST_P(Integers, ComputeWhatTheCpuDoes) {
  const Gpu gpu(GetParam().options());
  // Lavapipe takes seconds to compile what SwiftShader takes tenths for.
  const bool does_vectors = current_driver().family != DriverFamily::lavapipe || effort() > 1;
  for (const uint32_t width : emulated_widths()) {
    const bool is_signed = GetParam().forced == type_features;
    check(gpu, {width, is_signed, 1}, arithmetic_integer_cases(width));
    if (does_vectors) {
      check(gpu, {width, !is_signed, width == 64 ? 2U : 4U}, arithmetic_integer_cases(width));
    }
  }
}

TEST_P(Integers, HaveBitFields) {
  const Gpu gpu(GetParam().options());
  for (const uint32_t width : emulated_widths()) {
    check(gpu, {width, width == 16, 1}, bit_field_cases());
  }
}

INSTANTIATE_TEST_SUITE_P(
    , Integers, testing::ValuesIn(mixes({{Feature::int8}, {Feature::int16}, {Feature::int64}})),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace downshift::test
