// `downshift report`: makes a page of a report file and a dump.

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "cli/page/page.h"
#include "cli/subcommands.h"
#include "cli/wording.h"
#include "rewriter/dump.h"
#include "rewriter/shader_summary.h"

namespace downshift::cli {
namespace {

struct ReportRequest {
  std::string input;
  std::string output;
  std::string dump_dir;  // Empty for the folders that the report names.
};

// A later run or an edit may have left other code under the name, so the hash must agree too.
std::optional<std::string> find_listing(const std::set<std::string>& folders,
                                        const std::vector<std::string>& stems,
                                        const std::string& hash) {
  for (const std::string& folder : folders) {
    for (const std::string& stem : stems) {
      const std::string path = std::string(folder).append("/").append(stem).append(".spv");
      try {
        const std::vector<uint32_t> words = rewriter::words_of_file(base::read_file(path));
        if (base::shader_hash(words) == hash) {
          return rewriter::listing_of(words);
        }
      } catch (const std::runtime_error&) {
        continue;  // Absent or spoilt. The page says so if no other file will do.
      }
    }
  }
  return std::nullopt;
}

// Each result once, in the order that the program created them.
std::vector<ShownShader> distinct_shaders(const std::vector<rewriter::ShaderRecord>& records) {
  std::set<std::string> settled;
  for (const rewriter::ShaderRecord& record : records) {
    if (record.outcome != rewriter::ShaderFate::deferred) {
      settled.insert(record.hash);
    }
  }
  std::vector<ShownShader> shaders;
  std::map<std::string, size_t> places;
  for (const rewriter::ShaderRecord& record : records) {
    if (record.outcome == rewriter::ShaderFate::deferred && settled.contains(record.hash)) {
      continue;
    }
    rewriter::ShaderRecord timeless = record;
    timeless.microseconds = 0;
    const auto [place, is_new] = places.try_emplace(to_json_line(timeless), shaders.size());
    if (is_new) {
      shaders.push_back({record});
    } else {
      ++shaders[place->second].times;
    }
  }
  return shaders;
}

std::set<std::string> dump_folders(const rewriter::Report& report, const ReportRequest& request) {
  if (!request.dump_dir.empty()) {
    base::names_in_folder(request.dump_dir);  // Throws if it cannot be read.
    return {request.dump_dir};
  }
  std::set<std::string> folders;
  for (const rewriter::InstanceRecord& instance : report.instances) {
    folders.insert(instance.dump_dir);
  }
  folders.erase("");
  return folders;
}

void report(const ReportRequest& request) {
  const rewriter::Report report = rewriter::parse_report(base::read_file(request.input));
  if (report.instances.empty() && report.plans.empty() && report.shaders.empty()) {
    throw std::runtime_error(request.input + " is not a report that can be read: " +
                             (report.faults.empty() ? "it is empty" : report.faults.front()));
  }
  if (base::absolute_path(request.input) == base::absolute_path(request.output)) {
    throw plan::SettingError("the page would overwrite the report, " + request.input);
  }
  const rewriter::Log log({});
  for (const std::string& fault : report.faults) {
    log.write(plan::LogLevel::warning, request.input + ": left out " + printable(fault));
  }

  const std::set<std::string> folders = dump_folders(report, request);
  std::vector<ShownShader> shaders = distinct_shaders(report.shaders);
  size_t incomplete = 0;
  for (auto& [record, times, before, after] : shaders) {
    const std::string& result = record.lowered_hash;
    before = find_listing(folders, {rewriter::original_stem(record.hash)}, record.hash);
    if (!result.empty()) {
      after = find_listing(
          folders,
          {rewriter::lowered_stem(record.hash), rewriter::lowered_stem(record.hash, result)},
          result);
    }
    incomplete += before && (after || result.empty()) ? 0u : 1u;
  }
  if (incomplete != 0) {
    log.write(plan::LogLevel::warning,
              "the code of " + count_of(incomplete, "shader") +
                  " is not in the dump; run the program with --dump-dir, or give its folder here");
  }
  const std::string page = page_for(report, shaders);
  base::write_file_atomically(request.output, std::as_bytes(std::span(page)));
}

class ReportCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    return {.options = {{"input,--report-file", "FILE", "What --report-file recorded",
                         &request_.input, true},
                        {"-o,--output", "FILE", "The page to write", &request_.output, true},
                        {"--dump-dir", "PATH", "The dump, if it has moved since the run",
                         &request_.dump_dir}},
            .examples = {"run.jsonl -o run.html"}};
  }

  ExitStatus execute() override {
    report(request_);
    return ExitStatus::success;
  }

 private:
  ReportRequest request_;
};

}  // namespace

std::unique_ptr<Subcommand> make_report() {
  return std::make_unique<ReportCommand>();
}

}  // namespace downshift::cli
