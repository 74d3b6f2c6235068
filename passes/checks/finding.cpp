#include "passes/checks/finding.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <map>

namespace downshift::passes::checks {
namespace {

using spv::ExecutionModel;
using std::to_string;

std::string float_text(uint32_t bits, int digits) {
  std::array<char, 32> text{};
  const auto end = std::to_chars(text.begin(), text.end(), std::bit_cast<float>(bits),
                                 std::chars_format::general, digits);
  return {text.begin(), end.ptr};
}

std::string number_text(uint32_t bits, NumberKind kind) {
  if (kind == NumberKind::floating) {
    return float_text(bits, 6);
  }
  return kind == NumberKind::signed_integer ? to_string(static_cast<int32_t>(bits))
                                            : to_string(bits);
}

std::string detail_text(uint32_t detail, NumberKind kind, TaintFormat format) {
  const uint32_t lost_bits = 32 - format.detail_bits;
  const uint32_t largest = ~0U >> lost_bits;
  if (kind == NumberKind::floating) {
    const int mantissa_bits = static_cast<int>(format.detail_bits) - 9;
    return float_text(detail << lost_bits, std::clamp(mantissa_bits * 3 / 10, 2, 6));
  }
  if (kind == NumberKind::unsigned_integer) {
    return to_string(detail) + (detail == largest ? " or more" : "");
  }
  const std::string text = to_string(static_cast<int32_t>(detail << lost_bits) >> lost_bits);
  if (detail == largest / 2) {
    return text + " or more";
  }
  return detail == largest / 2 + 1 ? text + " or less" : text;
}

std::string element_text(const Site& site, uint32_t scalar) {
  std::string text = site.name;
  for (const VariableShape* shape = site.shape.get(); shape && !shape->parts.empty();) {
    size_t part = 0;
    if (shape->labels.empty()) {
      text += '[' + to_string(scalar / shape->parts[0].scalars) + ']';
      scalar %= shape->parts[0].scalars;
    } else {
      for (; part + 1 < shape->parts.size() && scalar >= shape->parts[part].scalars; ++part) {
        scalar -= shape->parts[part].scalars;
      }
      text += shape->labels[part];
    }
    shape = &shape->parts[part];
  }
  return text.starts_with('.') ? text.substr(1) : text;  // A block may have no name.
}

// One pass from left to right, so that a brace in a variable's name stays text.
std::string fill_in(const Site& site, const Record& record, TaintFormat format) {
  const auto field = [&](std::string_view name) {
    if (name == "0") {
      return site.kind == SiteKind::origin ? detail_text(record.values[0], site.value_kind, format)
                                           : number_text(record.values[0], site.value_kind);
    }
    if (name == "1") {
      return to_string(record.values[1]);
    }
    if (name == "number") {
      return to_string(site.number);
    }
    return name == "element" ? element_text(site, record.values[0]) : site.name;
  };
  std::string text;
  std::string_view rest = site.wording.what;
  for (size_t open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
    const size_t close = rest.find('}', open);
    text += rest.substr(0, open);
    text += field(rest.substr(open + 1, close - open - 1));
    rest.remove_prefix(close + 1);
  }
  return text += rest;
}

// A workgroup's id is packed as x, then y and z in 16 bits each.
std::string workgroup_text(const Record& record) {
  const auto [index, x, yz] = record.invocation;
  return '(' + to_string(x) + ", " + to_string(yz & 0xFFFF) + ", " + to_string(yz >> 16) + ')';
}

bool is_in_workgroup(ExecutionModel model) {
  return model == ExecutionModel::GLCompute || model == ExecutionModel::TaskEXT ||
         model == ExecutionModel::MeshEXT || model == ExecutionModel::TaskNV ||
         model == ExecutionModel::MeshNV;
}

std::string invocation_text(ExecutionModel model, const Record& record) {
  const auto [x, y, z] = record.invocation;
  if (is_in_workgroup(model)) {
    return "invocation " + to_string(x);
  }
  switch (model) {
    case ExecutionModel::Vertex:
      return "vertex " + to_string(x) + " of instance " + to_string(y);
    case ExecutionModel::Fragment:
      return "pixel (" + to_string(x) + ", " + to_string(y) + ')';
    case ExecutionModel::TessellationControl:
    case ExecutionModel::TessellationEvaluation:
    case ExecutionModel::Geometry:
      return "an invocation for primitive " + to_string(x);
    default:
      return "launch (" + to_string(x) + ", " + to_string(y) + ", " + to_string(z) + ')';
  }
}

std::string reference_to(const Location& other, const Location& from) {
  if (other.line == 0) {
    return other.instruction;
  }
  return (other.file == from.file ? "line " : other.file + ':') + to_string(other.line);
}

// A compiler's copies of a variable have numbers for names, which must not split a line's finding.
std::string key_of(const Site& site, const Location& location) {
  if (location.line == 0) {
    return location.instruction + ' ' + site.name;
  }
  return location.file + ':' + to_string(location.line) + ' ' +
         (site.name.starts_with('%') ? "" : site.name);
}

Finding finding_at(const Site& site, const Location& location, std::string message) {
  return {.check = site.check,
          .location = location,
          .key = key_of(site, location) + ' ' + std::string(site.wording.what),
          .message = std::move(message),
          .advice = std::string(site.wording.advice)};
}

Finding describe_use(const SiteTable& table, const Site& origin, const Record& record) {
  const Site& sink = table.sites[record.partner];
  // An OpUndef among the constants has no line of its own.
  const Location& made =
      origin.location.line == 0 && sink.location.line != 0 ? sink.location : origin.location;
  Finding finding =
      finding_at(origin, made,
                 invocation_text(table.model, record) + ' ' + fill_in(origin, record, table.taint) +
                     ", and the value reaches " + fill_in(sink, record, table.taint) + " at " +
                     reference_to(sink.location, made));
  finding.related = {sink.location, "used here"};
  return finding;
}

// Told from the side of the read, or of the write that is later in the code, whichever ran first.
// All that races with one write is one finding, since one barrier is missing.
Finding describe_race(const SiteTable& table, const Site& later, const Record& record) {
  std::pair here(&later, record.invocation[0]);
  std::pair there(&table.sites[record.partner], record.values[1]);
  if (there.first->kind == SiteKind::read ||
      (later.kind == SiteKind::write && here.first < there.first)) {
    std::swap(here, there);
  }
  const Site& site = *here.first;
  std::string message =
      "invocation " + to_string(here.second) + ' ' + fill_in(site, record, table.taint) +
      ", which invocation " + to_string(there.second) + " wrote at " +
      reference_to(there.first->location, site.location) + " with no barrier between";
  if (later.number != 0) {
    message += "; both are in one subgroup of " + to_string(later.number) +
               ", so this works only in lockstep";
  }
  Finding finding = finding_at(site, site.location, std::move(message));
  finding.key = key_of(*there.first, there.first->location) + " race";
  finding.advice = later.wording.advice;
  finding.related = {there.first->location, "the other access"};
  return finding;
}

bool is_race(const Site& site) {
  return site.kind == SiteKind::read || site.kind == SiteKind::write;
}

Finding describe_record(const SiteTable& table, const Site& site, const Record& record) {
  if (site.kind == SiteKind::fault) {
    return finding_at(
        site, site.location,
        invocation_text(table.model, record) + ' ' + fill_in(site, record, table.taint));
  }
  return site.kind == SiteKind::origin ? describe_use(table, site, record)
                                       : describe_race(table, site, record);
}

}  // namespace

std::vector<Finding> read_findings(const SiteTable& table, std::span<const uint32_t> block) {
  if (block.size_bytes() < table.block_bytes()) {
    return {};
  }
  const auto records = std::as_bytes(block).subspan(sizeof(BlockHeader));
  struct Merged {
    Finding finding;
    bool is_in_lockstep;
  };
  std::map<std::string, Merged> by_key;
  for (size_t index = 1; index < table.sites.size(); ++index) {
    Record record{};
    std::memcpy(&record, &records[index * sizeof(Record)], sizeof(Record));
    if (record.is_ready == 0 || record.partner >= table.sites.size()) {
      continue;
    }
    const Site& site = table.sites[index];
    Finding finding = describe_record(table, site, record);
    if (is_in_workgroup(table.model)) {
      finding.message += ", in workgroup " + workgroup_text(record);
    }
    // A race between subgroups says more than one within a subgroup.
    const bool is_in_lockstep = is_race(site) && site.number != 0;
    Merged& merged = by_key.try_emplace(finding.key, Merged{finding, is_in_lockstep}).first->second;
    finding.count = merged.finding.count += record.count;
    if (merged.is_in_lockstep && !is_in_lockstep) {
      merged = {std::move(finding), false};
    }
  }

  std::vector<Finding> findings;
  findings.reserve(by_key.size());
  for (auto& [key, merged] : by_key) {
    findings.push_back(std::move(merged.finding));
  }
  std::ranges::sort(findings, {},
                    [](const Finding& one) { return std::tie(one.location, one.key); });
  return findings;
}

}  // namespace downshift::passes::checks
