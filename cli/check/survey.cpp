#include "cli/check/survey.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <thread>

#include "base/text.h"
#include "cli/check/inputs.h"
#include "cli/wording.h"
#include "passes/ir/binary/tools.h"
#include "passes/ir/error.h"
#include "passes/ir/limits.h"
#include "plan/profile/presets.h"
#include "plan/profile/profile.h"
#include "rewriter/shader_summary.h"

namespace downshift::cli {
namespace {

std::vector<std::string> devices_in(const SurveyRequest& request) {
  std::vector<std::string> names;
  for (const std::string& profile : request.profiles) {
    const std::string name(base::trim(profile));
    if (!name.empty() && std::ranges::count(names, name) == 0) {
      names.push_back(name);
    }
  }
  if (names.empty()) {
    for (const plan::Preset& preset : plan::presets()) {
      names.emplace_back(preset.name);
    }
  }
  return names;
}

// Returns what is wrong with the file, if anything.
std::optional<std::string> judge_file(CheckedShader& shader, std::span<plan::DeviceJudge> judges,
                                      bool validates) try {
  const std::string bytes = base::read_file(shader.path, ir::max_module_bytes + 1);
  if (bytes.size() > ir::max_module_bytes) {
    return "too large: a module may have " + std::to_string(ir::max_module_bytes >> 20) + " MiB";
  }
  shader.words = rewriter::words_of_file(bytes);
  if (const auto invalidity = validates ? ir::find_invalidity(shader.words) : std::nullopt) {
    throw ir::Error(*invalidity);
  }
  shader.hash = base::shader_hash(shader.words);
  shader.source_file = rewriter::summarize(shader.words).source_file;
  const plan::AnalysedShader analysed(shader.words);
  for (plan::DeviceJudge& judge : judges) {
    shader.results.push_back(judge.judge(analysed));
  }
  return std::nullopt;
} catch (const ir::Unsupported& error) {
  return std::string("beyond what Downshift reads: ") + error.what();
} catch (const ir::Error& error) {
  return std::string("not valid SPIR-V: ") + error.what();
} catch (const std::system_error& error) {
  return "unreadable: " + error.code().message();
}

void add_last(std::vector<size_t>& devices, size_t device) {
  if (devices.empty() || devices.back() != device) {
    devices.push_back(device);
  }
}

}  // namespace

Survey make_survey(const SurveyRequest& request) {
  Survey survey = {.devices = devices_in(request)};
  std::vector<plan::DeviceJudge> judges;
  for (const std::string& device : survey.devices) {
    const bool is_preset = plan::find_preset(device) != nullptr;
    const plan::Profile profile = plan::load_profile(device, is_preset ? "" : request.profile_name);
    for (const std::string& warning : plan::abridged_warnings(profile)) {
      tell_warning(as_typed(warning));
    }
    judges.emplace_back(profile);
  }

  const std::vector<std::string> files = find_modules(request.paths);
  std::vector<CheckedShader> shaders(files.size());
  std::vector<std::optional<std::string>> errors(files.size());
  std::atomic<size_t> next = 0;
  // A judge remembers its plans, so each thread has its own copies.
  const auto work = [&, judges]() mutable {
    for (size_t i = next++; i < files.size(); i = next++) {
      shaders[i].path = files[i];
      errors[i] = judge_file(shaders[i], judges, request.validates);
    }
  };
  constexpr size_t files_per_thread = 32;
  std::vector<std::future<void>> threads(std::clamp<size_t>(
      files.size() / files_per_thread, 1, std::max(1U, std::thread::hardware_concurrency())));
  std::ranges::generate(threads, [&] { return std::async(std::launch::async, work); });
  std::ranges::for_each(threads, &std::future<void>::get);

  for (size_t i = 0; i < files.size(); ++i) {
    if (errors[i]) {
      survey.damaged.push_back({files[i], *errors[i]});
    } else {
      survey.shaders.push_back(std::move(shaders[i]));
    }
  }
  return survey;
}

bool CheckedShader::runs_everywhere() const {
  return std::ranges::all_of(results,
                             [](const auto& one) { return one.runs == plan::Runs::as_it_is; });
}

bool Survey::passed() const {
  return damaged.empty() && std::ranges::all_of(shaders, &CheckedShader::runs_everywhere);
}

std::array<size_t, 3> Survey::tally(size_t device) const {
  std::array<size_t, 3> counts{};
  for (const CheckedShader& shader : shaders) {
    ++counts.at(static_cast<size_t>(shader.results[device].runs));
  }
  return counts;
}

std::vector<CauseGroup> Survey::causes() const {
  std::map<std::pair<std::string, bool>, CauseGroup> groups;
  for (const CheckedShader& shader : shaders) {
    for (size_t device = 0; device < devices.size(); ++device) {
      for (const plan::Cause& cause : shader.results[device].causes) {
        std::vector<Occurrence>& known = groups[{cause.name, cause.is_emulated}].occurrences;
        if (known.empty() || known.back().shader != &shader) {
          known.push_back({&shader, &cause});
        }
        add_last(known.back().devices, device);
      }
    }
  }
  std::vector<CauseGroup> sorted;
  for (auto& [key, group] : groups) {
    std::set<size_t> all;
    for (const Occurrence& occurrence : group.occurrences) {
      all.insert(occurrence.devices.begin(), occurrence.devices.end());
    }
    sorted.push_back(
        {key.first, key.second, std::move(group.occurrences), {all.begin(), all.end()}});
  }
  std::ranges::sort(sorted, {}, [](const CauseGroup& group) {
    return std::tuple(group.is_emulated, -std::ssize(group.occurrences),
                      std::string_view(group.name));
  });
  return sorted;
}

std::string Survey::headline() const {
  const auto fine =
      static_cast<size_t>(std::ranges::count_if(shaders, &CheckedShader::runs_everywhere));
  const std::string all = std::to_string(devices.size()) + " devices";
  std::string text = std::to_string(fine == shaders.size() ? fine : shaders.size() - fine) +
                     " of " + count_of(shaders.size(), "shader") +
                     (fine == shaders.size() ? " can" : " cannot") + " run unchanged on ";
  if (devices.size() == 1) {
    text += printable(devices.front());
  } else {
    text += (fine == shaders.size() ? "all " : "one or more of the ") + all;
  }
  std::string unread = count_of(damaged.size(), "file") + " could not be checked.";
  if (shaders.empty()) {
    return unread;
  }
  return text + "." + (damaged.empty() ? "" : " " + unread);
}

std::string Survey::names_of(std::span<const size_t> some) const {
  constexpr size_t most_names = 4;
  if (some.size() == devices.size() && some.size() > 2) {
    return "all " + std::to_string(some.size()) + " devices";
  }
  std::vector<std::string> names;
  for (const size_t device : some.first(std::min(some.size(), most_names))) {
    names.push_back(printable(devices[device]));
  }
  return base::join(names, ", ") +
         (some.size() > most_names ? " and " + std::to_string(some.size() - most_names) + " more"
                                   : "");
}

bool depends_on_specialization(const plan::Compatibility& result) {
  return result.runs == plan::Runs::as_it_is
             ? !result.specialized.empty()
             : std::ranges::any_of(result.causes, &plan::Cause::depends_on_specialization);
}

std::string explanation_of(const plan::Cause& cause) {
  return as_typed(cause.text) +
         (cause.depends_on_specialization
              ? " (this depends on specialization, and was judged at the defaults)"
              : "");
}

std::string title_of(const CauseGroup& group, const Survey& survey) {
  const size_t count = group.occurrences.size();
  const char* need = count == 1 ? " needs Downshift on " : " need Downshift on ";
  return group.name + ": " + count_of(count, "shader") +
         (group.is_emulated ? need : " cannot run on ") + survey.names_of(group.devices);
}

std::string title_of(const CheckedShader& shader) {
  const bool is_dumped = contains(shader.path, shader.hash) && !shader.source_file.empty();
  return shader.path + (is_dumped ? " (" + shader.source_file + ")" : "");
}

}  // namespace downshift::cli
