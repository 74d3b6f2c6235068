#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
struct Record { uint8_t tag; u16vec3 parts; float16_t weights[2]; };
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; uint16_t value; };
layout(binding = 0, std430) buffer Records { Record first; Record rest[]; } records[2];
layout(binding = 1) uniform Table { u8vec2 entries[3]; };
layout(push_constant) uniform Push { Node head; int16_t step; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  Record record = records[0].rest[i];
  record.parts[i] += head.next.value + uint16_t(step);
  records[nonuniformEXT(i & 1)].first = record;
  records[1].rest[records[1].rest.length() - 1].tag = entries[i].y;
  Node(uint64_t(head) + 16).value = record.parts.x;
}
