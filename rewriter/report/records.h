#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "passes/lower.h"
#include "plan/plan.h"

// The lines of a `report_file`. Members are named as in the JSON, which docs/settings.md describes.
namespace downshift::rewriter {

// Goes up when a member is removed or changes its meaning, but not when one is added.
inline constexpr int report_version = 1;

struct InstanceRecord {
  std::string downshift;  // The version.
  std::string program;
  std::string dump_dir;
  int process = 0;
};

// A plan, in words. `downshift info` prints the same.
struct DeviceRecord {
  struct Verdict {
    std::string name;
    std::string status;
    std::string reason;
  };

  struct Quirk {
    std::string name;
    std::string reason;
  };

  struct Absence {
    std::string name;
    std::string reason;
  };

  std::string name;
  std::string api_version;
  std::string profile;
  uint32_t subgroup_size = 0;
  uint32_t min_subgroup_size = 0;
  uint32_t max_subgroup_size = 0;
  uint32_t driver_subgroup_size = 0;
  std::vector<std::string> subgroup_stages;
  uint32_t max_workgroup_memory = 0;
  std::vector<Verdict> features;
  std::vector<Absence> also_hidden;
  std::vector<Absence> unmatched;
  std::vector<std::string> not_imitated;  // What stays the driver's under the profile.
  std::vector<std::string> passes;
  std::vector<Quirk> quirks;
};

DeviceRecord record_of(const plan::Plan& plan);

// A `deferred` shader is lowered for each stage that uses it, and gets another record then.
enum class ShaderFate { unchanged, rewritten, deferred, failed };

std::string_view name_of(ShaderFate fate);

struct ShaderRecord {
  struct EntryPoint {
    std::string name;
    std::string stage;
  };

  std::string hash;
  std::vector<std::string> names;  // From VK_EXT_debug_utils. Those of modules come first.
  std::string source_file;
  std::vector<EntryPoint> entry_points;  // Only one, if it was lowered for a stage.
  std::vector<std::string> capabilities;
  std::vector<std::string> needs;
  bool uses_subgroups = false;
  bool selected = true;
  std::string replaced_by;

  ShaderFate outcome = ShaderFate::unchanged;
  std::vector<std::string> passes;
  std::vector<std::string> notes;
  std::vector<std::string> unchecked;
  std::string error;
  std::string lowered_hash;

  // The range that the shader sees, and the one that the driver runs it with.
  passes::SizeRange subgroup_size;
  passes::SizeRange driver_subgroup_size;
  uint64_t original_bytes = 0;
  uint64_t lowered_bytes = 0;
  uint64_t microseconds = 0;
};

// Fills in all that its arguments tell. `words` are those that the passes were given.
ShaderRecord record_of(std::span<const uint32_t> words, const passes::Options& options,
                       const passes::Stage* stage, const passes::Outcome& outcome);

// A debug name, which usually comes after the shader's own record.
struct NameRecord {
  std::string shader;  // The hash, here and below.
  std::string name;
  std::string object;  // "module", "pipeline" or "shader object".
};

struct SourcePosition {
  std::string file;  // Empty, and `line` is 0, without debug information.
  uint32_t line = 0;
  uint32_t column = 0;
  std::string instruction;  // "%12 = OpIAdd", with the ids of the original module.
};

struct FindingRecord {
  std::string check;
  std::string shader;
  std::vector<std::string> shader_names;
  std::vector<std::string> other_shaders;  // Only `diagnose` joins those that share a source line.
  std::string stage;
  std::string key;  // Tells the findings of one shader apart.
  SourcePosition position;
  std::string message;
  std::string advice;
  SourcePosition related;
  std::string related_role;  // "used here" or "the other access". Empty if nothing is related.
  uint64_t count = 0;
  bool suppressed = false;
};

// A finding has happened `count` more times.
struct RecurrenceRecord {
  std::string shader;
  std::string key;
  uint64_t count = 0;
};

// A shader had no room to record `count` more findings.
struct DroppedRecord {
  std::string shader;
  uint64_t count = 0;
};

// These make text that is safe to print. As in "shader 0123456789abcdef 'Blur'":
std::string shader_title(const std::string& hash, std::span<const std::string> names);
// "blur.comp:42", or the instruction.
std::string text_of(const SourcePosition& position);
// "blur.comp:42: races: ...", and then lines of detail.
std::string text_of(const FindingRecord& finding);
std::string text_of(const DroppedRecord& dropped, std::span<const std::string> names);

// Each is one line, without its ending.
std::string to_json_line(const InstanceRecord& record);
std::string to_json_line(const DeviceRecord& record);
std::string to_json_line(const ShaderRecord& record);
std::string to_json_line(const NameRecord& record);
std::string to_json_line(const FindingRecord& record);
std::string to_json_line(const RecurrenceRecord& record);
std::string to_json_line(const DroppedRecord& record);

// For `downshift info --json`.
std::string to_json_document(std::span<const DeviceRecord> devices);

// For `downshift diagnose --json`.
struct Diagnosis {
  bool passed = false;
  std::string program_ending;
  uint64_t shaders_checked = 0;
  std::vector<FindingRecord> findings;
  std::vector<FindingRecord> suppressed;
  std::vector<std::string> warnings;  // What was not checked.
  std::vector<std::string> errors;    // What fails the run, besides findings.
};

std::string to_json_document(const Diagnosis& diagnosis);

struct Report {
  std::vector<InstanceRecord> instances;
  std::vector<DeviceRecord> plans;
  std::vector<ShaderRecord> shaders;  // With all their names, however late those came.
  // Each once, with its count over all processes.
  std::vector<FindingRecord> findings;
  std::vector<DroppedRecord> dropped;
  std::vector<std::string> faults;  // One for each line that could not be read.
};

// Passes over members and kinds of record that it does not know.
Report parse_report(std::string_view text);

}  // namespace downshift::rewriter
