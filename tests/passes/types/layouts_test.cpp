// Random structs in each kind of memory, against Vulkan's layout rules worked out on the CPU.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "tests/passes/types/mixes.h"
#include "tests/passes/types/random_struct.h"
#include "tests/support/effort.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr uint32_t records = 4;
constexpr uint8_t untouched = 0xA5;

enum class Source { storage_buffer, uniform_buffer, push_constants, address };

// Each invocation copies its record as a whole, reads each number of it, and writes every other
// one. Half the indices are constants, and the rest are not known until the shader runs.
constexpr const char* shader = R"(
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 4) in;
${declarations}
layout(binding = 1) buffer Numbers { uint zero; uint64_t bits[]; };
${blocks}
uint64_t bits_of(uint8_t x) { return x; }
uint64_t bits_of(int8_t x) { return uint8_t(x); }
uint64_t bits_of(uint16_t x) { return x; }
uint64_t bits_of(int16_t x) { return uint16_t(x); }
uint64_t bits_of(float16_t x) { return float16BitsToUint16(x); }
uint64_t bits_of(uint32_t x) { return x; }
uint64_t bits_of(float32_t x) { return floatBitsToUint(x); }
uint64_t bits_of(int64_t x) { return x; }
uint64_t bits_of(float64_t x) { return doubleBitsToUint64(x); }
void main() {
  const uint i = gl_LocalInvocationIndex;
  const uint z = zero;
  whole.s[i] = ${record};
${body}
})";

constexpr const char* bound_targets = R"(
layout(binding = 2, ${qualifiers}) writeonly buffer Whole { S s[]; } whole;
layout(binding = 3, ${qualifiers}) buffer Parts { S s[]; } parts;)";

std::string blocks_for(Source source) {
  switch (source) {
    case Source::storage_buffer:
      return std::string("layout(binding = 0, ${qualifiers}) readonly buffer In { S s[]; } from;") +
             bound_targets;
    case Source::uniform_buffer:
      return std::string("layout(binding = 0, ${qualifiers}) uniform In { S s[4]; } from;") +
             bound_targets;
    case Source::push_constants:
      return std::string("layout(push_constant, ${qualifiers}) uniform In { S s; } from;") +
             bound_targets;
    default:
      return "layout(buffer_reference, ${qualifiers}) buffer Records { S s[]; };\n"
             "layout(push_constant) uniform Addresses { Records from, whole, parts; };";
  }
}

std::string statements(const RandomStruct& type, const std::string& record, Random& random) {
  std::string body;
  for (size_t n = 0; n < type.numbers.size(); ++n) {
    std::map<std::string, std::string> indices;
    for (const char* index : {"0", "1", "2", "3"}) {
      indices[index] = std::string(index) + (random.one_in(2) ? " + z" : "");
    }
    const std::map<std::string, std::string> names = {
        {"record", record},
        {"path", substitute(type.numbers[n].path, indices)},
        {"count", std::to_string(type.numbers.size())},
        {"n", std::to_string(n)}};
    body += substitute("  bits[i * ${count} + ${n}] = bits_of(${record}${path});\n", names);
    if (n % 2 == 0) {
      body += substitute("  parts.s[i]${path} = ${record}${path};\n", names);
    }
  }
  return body;
}

void check_random_struct(const Gpu& gpu, Source source, uint64_t seed) {
  Random random(seed);
  const bool is_pushed = source == Source::push_constants;
  const RandomStruct type =
      random_struct(static_cast<Packing>(seed % 3), is_pushed ? 128 : 512, random);
  const std::string record = is_pushed ? "from.s" : "from.s[i]";
  const std::string glsl = substitute(
      shader, {{"declarations", type.declarations},
               {"blocks", substitute(blocks_for(source), {{"qualifiers", type.qualifiers}})},
               {"record", record},
               {"body", statements(type, record, random)}});
  SCOPED_TRACE(glsl);

  Bytes input(size_t{records} * type.stride);
  std::ranges::generate(input, [&] { return static_cast<uint8_t>(random.word()); });
  const runtime::Buffer from(gpu.device(), input);
  const runtime::Buffer numbers(gpu.device(), (1 + records * type.numbers.size()) * 8);
  const runtime::Buffer whole(gpu.device(), Bytes(input.size(), untouched));
  const runtime::Buffer parts(gpu.device(), Bytes(input.size(), untouched));
  runtime::Resources resources{.buffers = {from, numbers, whole, parts}};
  if (source == Source::uniform_buffer) {
    resources.buffers[0].type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  } else if (is_pushed) {
    resources.push_constants.resize(128);
    std::memcpy(resources.push_constants.data(), input.data(), type.stride);
  } else if (source == Source::address) {
    resources.push_constants = runtime::bytes_of(
        std::array{address_of(gpu, from), address_of(gpu, whole), address_of(gpu, parts)});
  }
  const auto version = seed % 2 == 0 ? runtime::SpirvVersion::v1_5 : runtime::SpirvVersion::v1_3;
  runtime::Kernel(gpu.device(), {compile_with_types(glsl, version)}, resources).dispatch();

  std::vector<uint64_t> expected_numbers = {0};
  Bytes expected_whole(input.size(), untouched);
  Bytes expected_parts = expected_whole;
  for (size_t start = 0; start < input.size(); start += type.stride) {
    for (size_t n = 0; n < type.numbers.size(); ++n) {
      const Number& number = type.numbers[n];
      const uint8_t* bytes = &input[(is_pushed ? 0 : start) + number.offset];
      std::memcpy(&expected_numbers.emplace_back(), bytes, number.size);
      std::memcpy(&expected_whole[start + number.offset], bytes, number.size);
      if (n % 2 == 0) {
        std::memcpy(&expected_parts[start + number.offset], bytes, number.size);
      }
    }
  }
  EXPECT_EQ(numbers.read<uint64_t>(), expected_numbers);
  EXPECT_EQ(whole.read<uint8_t>(), expected_whole);
  EXPECT_EQ(parts.read<uint8_t>(), expected_parts);
}

class Layouts : public testing::TestWithParam<Mix> {
 protected:
  // SwiftShader gets every packing. On lavapipe they are shared among the mixes.
  static void check(Source source) {
    const Gpu gpu(GetParam().options());
    const bool is_shared = current_driver().family == DriverFamily::lavapipe;
    const uint64_t first = GetParam().forced.bits() / 256 + 1000 * static_cast<uint64_t>(source);
    for (uint64_t seed = first; seed < first + uint64_t{is_shared ? 1U : 3U} * effort(); ++seed) {
      check_random_struct(gpu, source, seed);
    }
  }
};

TEST_P(Layouts, HoldInStorageBuffers) {
  check(Source::storage_buffer);
}

TEST_P(Layouts, HoldInUniformBuffers) {
  check(Source::uniform_buffer);
}

TEST_P(Layouts, HoldInPushConstants) {
  check(Source::push_constants);
}

TEST_P(Layouts, HoldBehindAddresses) {
  check(Source::address);
}

INSTANTIATE_TEST_SUITE_P(, Layouts,
                         testing::ValuesIn(mixes({{Feature::storage8},
                                                  {Feature::storage16},
                                                  {Feature::int8, Feature::float16},
                                                  {Feature::int16, Feature::float64},
                                                  {Feature::int64}})),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace downshift::test
