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

template <typename Reasoned>
  requires std::same_as<Reasoned, DeviceRecord::Absence> ||
           std::same_as<Reasoned, DeviceRecord::Quirk>
void members_of(Reasoned& object, auto visit) {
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
  DOWNSHIFT_VISIT(quirks);
  DOWNSHIFT_VISIT(not_imitated);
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
  DOWNSHIFT_VISIT(names);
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
  DOWNSHIFT_VISIT(unchecked);
  DOWNSHIFT_VISIT(error);
  DOWNSHIFT_VISIT(lowered_hash);
  DOWNSHIFT_VISIT(subgroup_size);
  DOWNSHIFT_VISIT(driver_subgroup_size);
  DOWNSHIFT_VISIT(original_bytes);
  DOWNSHIFT_VISIT(lowered_bytes);
  DOWNSHIFT_VISIT(microseconds);
}

void members_of(NameRecord& object, auto visit) {
  DOWNSHIFT_VISIT(shader);
  DOWNSHIFT_VISIT(name);
  DOWNSHIFT_VISIT(object);
}

void members_of(SourcePosition& object, auto visit) {
  DOWNSHIFT_VISIT(file);
  DOWNSHIFT_VISIT(line);
  DOWNSHIFT_VISIT(column);
  DOWNSHIFT_VISIT(instruction);
}

void members_of(FindingRecord& object, auto visit) {
  DOWNSHIFT_VISIT(check);
  DOWNSHIFT_VISIT(shader);
  DOWNSHIFT_VISIT(shader_names);
  DOWNSHIFT_VISIT(other_shaders);
  DOWNSHIFT_VISIT(stage);
  DOWNSHIFT_VISIT(key);
  DOWNSHIFT_VISIT(position);
  DOWNSHIFT_VISIT(message);
  DOWNSHIFT_VISIT(advice);
  DOWNSHIFT_VISIT(related);
  DOWNSHIFT_VISIT(related_role);
  DOWNSHIFT_VISIT(count);
  DOWNSHIFT_VISIT(suppressed);
}

void members_of(RecurrenceRecord& object, auto visit) {
  DOWNSHIFT_VISIT(shader);
  DOWNSHIFT_VISIT(key);
  DOWNSHIFT_VISIT(count);
}

void members_of(DroppedRecord& object, auto visit) {
  DOWNSHIFT_VISIT(shader);
  DOWNSHIFT_VISIT(count);
}

void members_of(Diagnosis& object, auto visit) {
  DOWNSHIFT_VISIT(passed);
  DOWNSHIFT_VISIT(program_ending);
  DOWNSHIFT_VISIT(shaders_checked);
  DOWNSHIFT_VISIT(findings);
  DOWNSHIFT_VISIT(suppressed);
  DOWNSHIFT_VISIT(warnings);
  DOWNSHIFT_VISIT(errors);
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
std::string json_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string line_of(std::string_view kind, const Json& members) {
  Json json = {{"version", report_version}, {"record", kind}, {"process", base::process_id()}};
  json.update(members);
  return json_text(json);
}

template <typename Record>
Record about_shader(const Json& json) {
  auto record = decoded<Record>(json);
  if (!base::is_shader_hash(record.shader)) {
    throw std::runtime_error("a hash in it is not 16 hexadecimal digits");
  }
  return record;
}

// Gathers the records that add names or counts to others, in whatever order they come.
class Additions {
 public:
  void read(const std::string& kind, const Json& json, Report& report) {
    if (kind == "name") {
      const auto record = about_shader<NameRecord>(json);
      (record.object == "module" ? module_names_ : other_names_)[record.shader].push_back(
          record.name);
    } else if (kind == "finding") {
      const auto record = about_shader<FindingRecord>(json);
      const auto [place, is_first] =
          places_.try_emplace({record.shader, record.key}, report.findings.size());
      if (is_first) {
        report.findings.push_back(record);
      } else {
        report.findings[place->second].count += record.count;
        report.findings[place->second].suppressed &= record.suppressed;
      }
    } else if (kind == "recurrence") {
      const auto record = about_shader<RecurrenceRecord>(json);
      if (const auto place = places_.find({record.shader, record.key}); place != places_.end()) {
        report.findings[place->second].count += record.count;
      }
    } else if (kind == "dropped") {
      const auto record = about_shader<DroppedRecord>(json);
      dropped_[record.shader] += record.count;
    }
  }

  void fold_into(Report& report) {
    for (ShaderRecord& shader : report.shaders) {
      add_names(shader.hash, shader.names);
    }
    for (FindingRecord& finding : report.findings) {
      add_names(finding.shader, finding.shader_names);
    }
    for (const auto& [shader, count] : dropped_) {
      report.dropped.push_back({shader, count});
    }
  }

 private:
  using Names = std::map<std::string, std::vector<std::string>>;

  void add_names(const std::string& hash, std::vector<std::string>& names) {
    for (Names* given : {&module_names_, &other_names_}) {
      for (const std::string& name : (*given)[hash]) {
        if (std::ranges::count(names, name) == 0) {
          names.push_back(name);
        }
      }
    }
  }

  Names module_names_;
  Names other_names_;
  std::map<std::pair<std::string, std::string>, size_t> places_;  // In Report::findings.
  std::map<std::string, uint64_t> dropped_;
};

void add_line(std::string_view line, Report& report, Additions& additions) {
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
  } else {
    additions.read(kind, json, report);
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
std::string to_json_line(const NameRecord& record) {
  return line_of("name", encode(record));
}
std::string to_json_line(const FindingRecord& record) {
  return line_of("finding", encode(record));
}
std::string to_json_line(const RecurrenceRecord& record) {
  return line_of("recurrence", encode(record));
}
std::string to_json_line(const DroppedRecord& record) {
  return line_of("dropped", encode(record));
}

std::string to_json_document(const Diagnosis& diagnosis) {
  return json_text(encode(diagnosis), 2);
}

std::string to_json_document(std::span<const DeviceRecord> devices) {
  return json_text({{"devices", encode(devices)}}, 2);
}

Report parse_report(std::string_view text) {
  Report report;
  Additions additions;
  size_t number = 0;
  for (const std::string_view line : base::lines_of(text)) {
    ++number;
    try {
      if (!base::trim(line).empty()) {
        add_line(line, report, additions);
      }
    } catch (const std::exception& error) {
      report.faults.push_back("line " + std::to_string(number) + ": " + error.what());
    }
  }
  additions.fold_into(report);
  return report;
}

}  // namespace downshift::rewriter
