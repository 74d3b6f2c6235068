#include "rewriter/report/sarif.h"

#include <nlohmann/json.hpp>

namespace downshift::rewriter {
namespace {

using SarifJson = nlohmann::ordered_json;

// A relative path stays relative, so that a service resolves it within the repository.
std::string uri_of(std::string_view path) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  constexpr std::string_view unreserved =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\\' || unreserved.find(c) != std::string_view::npos) {
      uri += c == '\\' ? '/' : c;
    } else {
      uri += {'%', digits[byte >> 4U], digits[byte & 15U]};
    }
  }
  return uri;
}

// Unescaped brackets in a message would make a link.
SarifJson sarif_message(std::string_view text) {
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    escaped += text.substr(i).starts_with("](") ? "\\]" : text.substr(i, 1);
  }
  return {{"text", escaped}};
}

SarifJson sarif_location(const SourcePosition& position, const std::string& shader) {
  SarifJson location;
  if (!position.file.empty()) {
    location["physicalLocation"]["artifactLocation"]["uri"] = uri_of(position.file);
  }
  if (!position.file.empty() && position.line != 0) {
    SarifJson& region = location["physicalLocation"]["region"];
    region["startLine"] = position.line;
    if (position.column != 0) {
      region["startColumn"] = position.column;
    }
  }
  const std::string within = position.instruction.empty() ? "" : ": " + position.instruction;
  location["logicalLocations"].push_back({{"name", shader + within}});
  return location;
}

SarifJson sarif_result(const SarifResult& result) {
  SarifJson json = {
      {"ruleId", result.rule}, {"level", "error"}, {"message", sarif_message(result.message)}};
  json["locations"].push_back(sarif_location(result.position, result.shader));
  if (!result.related_role.empty()) {
    SarifJson related = sarif_location(result.related, result.shader);
    related["message"] = sarif_message(result.related_role);
    json["relatedLocations"].push_back(related);
  }
  json["occurrenceCount"] = std::max<uint64_t>(result.count, 1);
  if (!result.identity.empty()) {
    json["partialFingerprints"]["downshift/v1"] = result.identity;
  }
  json["suppressions"] = SarifJson::array();
  if (result.is_suppressed) {
    json["suppressions"].push_back({{"kind", "external"}});
  }
  return json;
}

}  // namespace

std::string to_sarif(const SarifRun& run) {
  SarifJson json;
  SarifJson& driver = json["tool"]["driver"];
  driver = {{"name", "Downshift"}, {"version", DOWNSHIFT_VERSION}, {"rules", SarifJson::array()}};
  for (const SarifRule& rule : run.rules) {
    driver["rules"].push_back(
        {{"id", rule.id}, {"shortDescription", {{"text", rule.description}}}});
  }

  SarifJson notifications = SarifJson::array();
  for (const auto& [level, texts] :
       {std::pair("error", &run.errors), std::pair("warning", &run.warnings)}) {
    for (const std::string& text : *texts) {
      notifications.push_back({{"level", level}, {"message", sarif_message(text)}});
    }
  }
  json["invocations"].push_back(
      {{"executionSuccessful", run.errors.empty()}, {"toolExecutionNotifications", notifications}});

  json["results"] = SarifJson::array();
  for (const SarifResult& result : run.results) {
    json["results"].push_back(sarif_result(result));
  }
  const SarifJson document = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                              {"version", "2.1.0"},
                              {"runs", SarifJson::array({json})}};
  return document.dump(2, ' ', false, SarifJson::error_handler_t::replace) + "\n";
}

}  // namespace downshift::rewriter
