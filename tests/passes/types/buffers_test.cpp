// What buffers can do besides holding structs: neighbours, aliases, arrays and atomics.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "tests/passes/types/mixes.h"
#include "tests/support/optimize.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using runtime::Buffer;
using runtime::Kernel;
using testing::HasSubstr;
using testing::Not;
using Bytes = std::vector<uint8_t>;

class Buffers : public testing::TestWithParam<Mix> {
 protected:
  Gpu gpu{GetParam().options()};
};

// The four bytes of a word belong to four workgroups, which CPU drivers run on different threads.
TEST_P(Buffers, KeepTheBytesThatOthersWrite) {
  const Words code = compile_with_types(R"(
    #pragma use_vulkan_memory_model
    #extension GL_KHR_memory_scope_semantics : require
    layout(local_size_x = 64) in;
    layout(binding = 0) volatile buffer Bytes { uint8_t bytes[]; };
    void main() {
      const uint at = gl_LocalInvocationIndex * 4 + gl_WorkGroupID.x;
      for (uint round = 0; round < 1001; ++round) {
        bytes[at] += uint8_t(at);
      }
    })");
  const Buffer bytes(gpu.device(), 256);
  Kernel(gpu.device(), {code}, {.buffers = {bytes}}).dispatch({4});
  Bytes expected = counting(256, 0);
  for (uint8_t& byte : expected) {
    byte = static_cast<uint8_t>(byte * 1001);
  }
  EXPECT_EQ(bytes.read<uint8_t>(), expected);
}

TEST_P(Buffers, StoreWholeWordsWithoutAtomics) {
  const Words code = compile_with_types(R"(
    struct Mixed { uint16_t a; uint8_t b, c; };
    layout(binding = 1) buffer Out { u8vec4 bytes[2]; i16vec2 shorts[2]; Mixed mixed[2]; };
    layout(local_size_x = 2) in;
    void main() {
      const uint i = gl_LocalInvocationIndex;
      bytes[i] = u8vec4(i, 2, 3, 4);
      shorts[i] = i16vec2(-2, i);
      mixed[i] = Mixed(uint16_t(i), uint8_t(7), uint8_t(8));
    })");
  EXPECT_EQ(gpu.compute({code}, {}, 6),
            (Words{0x04030200, 0x04030201, 0xFFFE, 0x1FFFE, 0x08070000, 0x08070001}));
  EXPECT_THAT(gpu.lowered_assembly(code), Not(HasSubstr("OpAtomic")));
}

TEST_P(Buffers, MayBeViewsOfOneBinding) {
  const Words code = compile_with_types(R"(
    layout(binding = 1) coherent buffer Bytes { uint8_t bytes[]; };
    layout(binding = 1) coherent buffer Shorts { uint16_t shorts[]; };
    layout(binding = 1) coherent buffer Words { uint words[]; };
    layout(binding = 1) coherent buffer Longs { uint64_t longs[]; };
    void main() {
      longs[0] = 0x8877665544332211ul;
      memoryBarrierBuffer();
      bytes[2] = uint8_t(shorts[3]);
      memoryBarrierBuffer();
      words[2] = words[0] + bytes[4];
    })");
  EXPECT_EQ(gpu.compute({code}, {}, 4), (Words{0x44772211, 0x88776655, 0x44772266, 0}));
}

TEST_P(Buffers, MayBeArraysOfDescriptors) {
  const Words code = compile_with_types(R"(
    #extension GL_EXT_nonuniform_qualifier : require
    layout(local_size_x = 2) in;
    layout(binding = 0) buffer Bytes { uint16_t sum; uint8_t bytes[]; } all[];
    void main() {
      const uint i = gl_LocalInvocationIndex;
      all[nonuniformEXT(i)].sum = uint16_t(all[nonuniformEXT(i)].bytes[i]) + uint16_t(all[1].bytes.length());
    })");
  const Buffer first(gpu.device(), counting(4, 10));
  const Buffer second(gpu.device(), counting(8, 20));
  runtime::Resources resources{.buffers = {first, second}};
  resources.buffers[1].extends_array = true;
  Kernel(gpu.device(), {code}, resources).dispatch();
  EXPECT_EQ(first.read<uint8_t>(), (Bytes{12 + 6, 0, 12, 13}));
  EXPECT_EQ(second.read<uint8_t>(), (Bytes{23 + 6, 0, 22, 23, 24, 25, 26, 27}));
  EXPECT_THAT(gpu.lowered_assembly(code), HasSubstr(" NonUniform\n"));
}

TEST_P(Buffers, HaveAtomicsBesideNarrowMembers) {
  const Words code = compile_with_types(R"(
    layout(local_size_x = 8) in;
    layout(binding = 1) buffer Out { uint8_t flags[8]; int least; uint sum; uint swapped; };
    void main() {
      const int i = int(gl_LocalInvocationIndex);
      flags[i] = uint8_t(i);
      atomicMin(least, -i);
      atomicAdd(sum, i);
      atomicCompSwap(swapped, 0, 9);
    })");
  EXPECT_EQ(gpu.compute({code}, {}, 5), (Words{0x03020100, 0x07060504, ~6U, 28, 9}));
}

TEST_P(Buffers, CopyLongArraysInLittleCode) {
  for (const auto version : {runtime::SpirvVersion::v1_0, runtime::SpirvVersion::v1_6}) {
    const Words code = compile_with_types(R"(
      struct Long { uint8_t head; uint8_t bytes[301]; float floats[70]; };
      layout(binding = 0) buffer Both { Long from, to; };
      void main() { to = from; })",
                                          version);
    constexpr size_t size = 304 + 280;
    Bytes expected = counting(2 * size);
    const Buffer both(gpu.device(), expected);
    Kernel(gpu.device(), {code}, {.buffers = {both}}).dispatch();

    std::copy_n(expected.begin(), 302, expected.begin() + size);
    std::copy_n(expected.begin() + 304, 280, expected.begin() + size + 304);
    EXPECT_EQ(both.read<uint8_t>(), expected);
    EXPECT_LT(gpu.lowered(code).at(0).size(), code.size() + 1500);
  }
}

// Without the capabilities for arithmetic, the types may only be loaded, stored and converted.
TEST_P(Buffers, HoldTypesThatAreOnlyStored) {
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
    #extension GL_EXT_shader_8bit_storage : require
    #extension GL_EXT_shader_16bit_storage : require
    layout(binding = 0) readonly buffer In { f16vec2 h; i8vec2 b; int16_t s; double d; } from;
    layout(binding = 1) writeonly buffer Out { f16vec2 h; i8vec2 b; int16_t s; double d; } to;
    void main() {
      to.h = f16vec2(vec2(from.h).yx * 2);
      to.b = i8vec2(ivec2(from.b) / 2);
      to.s = from.s;
      to.d = from.d;
    })");
  EXPECT_EQ(gpu.compute({code}, {0xC0003C00, 0x800108FC, 1, 2}, 4),
            (Words{0x4000C400, 0x800104FE, 1, 2}));
}

TEST_P(Buffers, LinkToEachOtherByAddress) {
  const Words code = compile_with_types(R"(
    #extension GL_EXT_buffer_reference2 : require
    #extension GL_EXT_buffer_reference_uvec2 : require
    layout(buffer_reference, buffer_reference_align = 1) buffer Byte { uint8_t value; };
    layout(buffer_reference) buffer Node;
    layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; int16_t value; uint visits; };
    layout(push_constant) uniform Push { layout(offset = 8) Node first; uint64_t bytes; };
    void visit(Node node, Byte to) {
      atomicAdd(node.visits, 1);
      to.value = uint8_t(node.value);
    }
    void main() {
      Byte to = Byte(bytes + 6);
      for (Node node = first; uint64_t(node) != bytes; node = node.next) {
        visit(node, to);
        to = Byte(uvec2(to)) - 3;
      }
    })");
  for (const Words& form : {code, optimized(code)}) {
    const Buffer nodes(gpu.device(), 32);
    const Buffer bytes(gpu.device(), counting(16));
    const VkDeviceAddress start = address_of(gpu, nodes);
    // The list ends at the bytes and not at null, which lavapipe would read after the last round.
    const std::array<uint64_t, 4> list = {address_of(gpu, bytes), 0x22, start, 0x11};
    std::memcpy(nodes.bytes().data(), list.data(), sizeof list);
    const std::array<uint64_t, 3> pushed = {0, start + 16, address_of(gpu, bytes)};
    Kernel(gpu.device(), {form}, {.buffers = {bytes}, .push_constants = runtime::bytes_of(pushed)})
        .dispatch();
    EXPECT_EQ(bytes.read<uint8_t>(),
              (Bytes{1, 2, 3, 0x22, 5, 6, 0x11, 8, 9, 10, 11, 12, 13, 14, 15, 16}));
    EXPECT_EQ(nodes.read()[3] + nodes.read()[7], 2);
  }
}

TEST_P(Buffers, AreIndexedBackwardsFromAnAddress) {
  const Words code = compile_with_types(R"(
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference, buffer_reference_align = 1) buffer Bytes { uint8_t at[]; };
    layout(push_constant) uniform Push { Bytes middle; };
    void main() { middle.at[int(gl_WorkGroupID.x) - 3] = middle.at[2]; })");
  const Buffer bytes(gpu.device(), counting(8));
  const runtime::Bytes pushed = runtime::bytes_of(address_of(gpu, bytes) + 5);
  Kernel(gpu.device(), {code}, {.buffers = {bytes}, .push_constants = pushed}).dispatch();
  EXPECT_EQ(bytes.read<uint8_t>(), (Bytes{1, 2, 8, 4, 5, 6, 7, 8}));
}

INSTANTIATE_TEST_SUITE_P(, Buffers, testing::ValuesIn(storage_mixes()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace downshift::test
