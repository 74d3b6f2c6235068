#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <vector>

#include "passes/check.h"

// The contract between a checked shader and the host. Lowering gives a table of sites. The shader
// fills a block of the layer's memory, which has a header and then one record for each site.
// read_findings() turns the two into text.
namespace downshift::passes::checks {

inline constexpr std::string_view findings_block = "findings";

struct BlockHeader {
  uint32_t ready_records;  // Grows after each record becomes ready, so the host need only poll it.
  uint32_t dropped;        // Faults that an invocation had no room to remember until its end.
  std::array<uint32_t, 2> padding;
};

// Details are those of the first invocation to add to `count`. Nothing is ever cleared.
struct Record {
  uint32_t count;
  uint32_t is_ready;  // Set once the details are written.
  uint32_t partner;   // The index of the other site involved, or 0 for none.
  std::array<uint32_t, 2> values;
  std::array<uint32_t, 3> invocation;
};

// Where an instruction is in the application's shader.
struct Location {
  std::string file;  // Empty, and `line` is 0, without debug information.
  uint32_t line = 0;
  uint32_t column = 0;
  std::string instruction;  // "%12 = OpIAdd", with the ids of the original module.

  auto operator<=>(const Location&) const = default;
};

// Names the parts of a variable, whose scalars are numbered from 0 in the order of declaration.
struct VariableShape {
  uint32_t scalars = 1;
  std::vector<VariableShape> parts;  // An array has one, which repeats.
  std::vector<std::string> labels;   // ".x" or ".member" for each part. An array has none.
};

// How to print a record's first value.
enum class NumberKind { unsigned_integer, signed_integer, floating };

// A mistake in words. `what` follows the invocation's name, and has these fields:
//
//   {0} {1}    the record's values        {name}     the variable
//   {number}   Site::number               {element}  the part of the variable that {0} numbers
struct Wording {
  std::string_view what;
  std::string_view advice;
};

enum class SiteKind {
  fault,   // Wrong in itself.
  origin,  // Makes a value that must not be used. Its record's partner is the sink that did.
  sink,    // Uses a value. It has no record of its own.
  // The two sides of a race. Each is followed by its twin for races within one subgroup.
  read,
  write,
};

struct Site {
  SiteKind kind = SiteKind::fault;
  Check check = Check::undefined;
  Wording wording;
  Location location;
  std::string name;
  std::shared_ptr<const VariableShape> shape;
  uint32_t number = 0;
  NumberKind value_kind = NumberKind::unsigned_integer;
};

// Marks a value that must not be used, in one word: its origin's site above `detail_bits` bits of
// the operand that was at fault. An integer saturates there, and a float loses its low bits.
struct TaintFormat {
  uint32_t detail_bits = 16;
};

struct SiteTable {
  spv::ExecutionModel model = spv::ExecutionModel::GLCompute;
  TaintFormat taint;
  std::vector<Site> sites;  // Empty if the shader records nothing. Index 0 is never used.

  uint64_t block_bytes() const { return sizeof(BlockHeader) + sites.size() * sizeof(Record); }
};

struct RelatedLocation {
  Location location;
  std::string role;  // "used here" or "the other access".
};

struct Finding {
  Check check;
  Location location;
  std::string key;      // The same each time that this mistake is found in this shader.
  std::string message;  // "invocation 9 reads tile[3], which invocation 3 wrote at line 38 with..."
  std::string advice;   // One sentence.
  std::optional<RelatedLocation> related;
  uint64_t count = 0;  // Since the block was made.
};

// One finding for each key, in the order of the source. `block` may be a copy of one in use.
std::vector<Finding> read_findings(const SiteTable& table, std::span<const uint32_t> block);

}  // namespace downshift::passes::checks
