// The JSON form of the records.

#include <nlohmann/json.hpp>

#include "base/platform.h"
#include "base/text.h"
#include "rewriter/report/records.h"

namespace downshift::rewriter {
namespace {

using Json = nlohmann::ordered_json;

constexpr auto fate_names =
    std::to_array<std::string_view>({"unchanged", "rewritten", "deferred", "failed"});

// One list of members for each struct serves both directions.
#define DOWNSHIFT_VISIT(member) visit(#member, object.member)

void members_of(InstanceRecord& object, auto visit) {
  DOWNSHIFT_VISIT(downshift);
  DOWNSHIFT_VISIT(program);
  DOWNSHIFT_VISIT(dump_dir);
  DOWNSHIFT_VISIT(process);
}

void members_of(DeviceRecord::Verdict& object, auto visit) {
  DOWNSHIFT_VISIT(name);
  DOWNSHIFT_VISIT(status);
  DOWNSHIFT_VISIT(reason);
}

void members_of(DeviceRecord::Absence& object, auto visit) {
  DOWNSHIFT_VISIT(name);
  DOWNSHIFT_VISIT(reason);
}

// A list that is written as an object, with the names for keys.
struct ByName {
  std::vector<DeviceRecord::Verdict>& verdicts;
};

void members_of(DeviceRecord& object, auto visit) {
  DOWNSHIFT_VISIT(name);
  DOWNSHIFT_VISIT(api_version);
  DOWNSHIFT_VISIT(profile);
  DOWNSHIFT_VISIT(subgroup_size);
  DOWNSHIFT_VISIT(min_subgroup_size);
  DOWNSHIFT_VISIT(max_subgroup_size);
  DOWNSHIFT_VISIT(driver_subgroup_size);
  DOWNSHIFT_VISIT(subgroup_stages);
  DOWNSHIFT_VISIT(max_workgroup_memory);
  ByName features{object.features};
  visit("features", features);
  DOWNSHIFT_VISIT(also_hidden);
  DOWNSHIFT_VISIT(unmatched);
  DOWNSHIFT_VISIT(passes);
}

void members_of(ShaderRecord::EntryPoint& object, auto visit) {
  DOWNSHIFT_VISIT(name);
  DOWNSHIFT_VISIT(stage);
}

void members_of(passes::SizeRange& object, auto visit) {
  DOWNSHIFT_VISIT(min);
  DOWNSHIFT_VISIT(max);
}

void members_of(ShaderRecord& object, auto visit) {
  DOWNSHIFT_VISIT(hash);
  DOWNSHIFT_VISIT(source_file);
  DOWNSHIFT_VISIT(entry_points);
  DOWNSHIFT_VISIT(capabilities);
  DOWNSHIFT_VISIT(needs);
  DOWNSHIFT_VISIT(uses_subgroups);
  DOWNSHIFT_VISIT(selected);
  DOWNSHIFT_VISIT(replaced_by);
  DOWNSHIFT_VISIT(outcome);
  DOWNSHIFT_VISIT(passes);
  DOWNSHIFT_VISIT(notes);
  DOWNSHIFT_VISIT(error);
  DOWNSHIFT_VISIT(lowered_hash);
  DOWNSHIFT_VISIT(subgroup_size);
  DOWNSHIFT_VISIT(driver_subgroup_size);
  DOWNSHIFT_VISIT(original_bytes);
  DOWNSHIFT_VISIT(lowered_bytes);
  DOWNSHIFT_VISIT(microseconds);
}

#undef DOWNSHIFT_VISIT

template <typename Value>
concept Scalar = std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>;

template <typename Value>
Json encode(const Value& value) {
  if constexpr (Scalar<Value>) {
    return value;
  } else if constexpr (std::is_same_v<Value, ShaderFate>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<Value, ByName>) {
    Json json = Json::object();
    for (const DeviceRecord::Verdict& verdict : value.verdicts) {
      json[verdict.name] = {{"status", verdict.status}, {"reason", verdict.reason}};
    }
    return json;
  } else if constexpr (std::ranges::range<Value>) {
    Json json = Json::array();
    for (const auto& element : value) {
      json.push_back(encode(element));
    }
    return json;
  } else {
    Json json;
    Value copy = value;  // The lists of members are made for reading into.
    members_of(copy, [&](const char* name, const auto& member) { json[name] = encode(member); });
    return json;
  }
}

// A member that is absent keeps its default.
template <typename Value>
void decode(const Json& json, Value& value) {
  if constexpr (Scalar<Value>) {
    json.get_to(value);
  } else if constexpr (std::is_same_v<Value, ShaderFate>) {
    const auto* found = std::ranges::find(fate_names, json.get<std::string>());
    if (found == fate_names.end()) {
      throw std::runtime_error("its outcome is unknown");
    }
    value = static_cast<ShaderFate>(found - fate_names.begin());
  } else if constexpr (std::is_same_v<Value, ByName>) {
    for (const auto& [name, verdict] : json.items()) {
      decode(verdict, value.verdicts.emplace_back(DeviceRecord::Verdict{name}));
    }
  } else if constexpr (std::ranges::range<Value>) {
    for (const Json& element : json) {
      decode(element, value.emplace_back());
    }
  } else {
    members_of(value, [&](const char* name, auto& member) {
      if (json.contains(name)) {
        decode(json.at(name), member);
      }
    });
  }
}

template <typename Record>
Record decoded(const Json& json) {
  Record record;
  decode(json, record);
  return record;
}

// Names from shaders and paths need not be UTF-8, but JSON must.
std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string line_of(std::string_view kind, const Json& members) {
  Json json = {{"version", report_version}, {"record", kind}, {"process", base::process_id()}};
  json.update(members);
  return text_of(json);
}

void add_line(std::string_view line, Report& report) {
  const Json json = Json::parse(line, nullptr, false);
  if (!json.is_object() || !json.contains("version") || !json.contains("record")) {
    throw std::runtime_error("it is not a whole record");
  }
  if (const int version = json.at("version"); version != report_version) {
    throw std::runtime_error("its version is " + std::to_string(version) +
                             ", and this Downshift reads " + std::to_string(report_version));
  }
  const std::string kind = json.at("record");
  if (kind == "instance") {
    report.instances.push_back(decoded<InstanceRecord>(json));
  } else if (kind == "plan") {
    report.plans.push_back(decoded<DeviceRecord>(json));
  } else if (kind == "shader") {
    const auto shader = decoded<ShaderRecord>(json);
    // Hashes become parts of paths.
    if (!base::is_shader_hash(shader.hash) ||
        !(shader.lowered_hash.empty() || base::is_shader_hash(shader.lowered_hash))) {
      throw std::runtime_error("a hash in it is not 16 hexadecimal digits");
    }
    report.shaders.push_back(shader);
  }
}

}  // namespace

std::string_view name_of(ShaderFate fate) {
  return fate_names.at(static_cast<size_t>(fate));
}

std::string to_json_line(const InstanceRecord& record) {
  return line_of("instance", encode(record));
}
std::string to_json_line(const DeviceRecord& record) {
  return line_of("plan", encode(record));
}
std::string to_json_line(const ShaderRecord& record) {
  return line_of("shader", encode(record));
}

std::string to_json_document(std::span<const DeviceRecord> devices) {
  return text_of({{"devices", encode(devices)}}, 2);
}

Report parse_report(std::string_view text) {
  Report report;
  size_t number = 0;
  for (const std::string_view line : base::lines_of(text)) {
    ++number;
    try {
      if (!base::trim(line).empty()) {
        add_line(line, report);
      }
    } catch (const std::exception& error) {
      report.faults.push_back("line " + std::to_string(number) + ": " + error.what());
    }
  }
  return report;
}

}  // namespace downshift::rewriter
