#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/shader_code.h"
#include "plan/compatibility.h"

// The result of `downshift check`: every shader judged for every device.
namespace downshift::cli {

struct CheckedShader {
  std::string path;
  std::string hash;
  std::string source_file;  // Empty without debug information.
  Spirv words;
  std::vector<plan::Compatibility> results;  // By device.

  bool runs_everywhere() const;
};

struct DamagedFile {
  std::string path;
  std::string error;
};

// One shader's part in a cause.
struct Occurrence {
  const CheckedShader* shader;
  const plan::Cause* cause;  // On the first of the devices.
  std::vector<size_t> devices;
};

// All that have the same cause, and that Downshift makes up for or does not.
struct CauseGroup {
  std::string name;
  bool is_emulated = false;
  std::vector<Occurrence> occurrences;
  std::vector<size_t> devices;
};

struct Survey {
  std::vector<std::string> devices;
  std::vector<CheckedShader> shaders;
  std::vector<DamagedFile> damaged;

  bool passed() const;
  // Indexed by plan::Runs.
  std::array<size_t, 3> tally(size_t device) const;
  // Those that nothing makes up for come first, and then those of the most shaders.
  std::vector<CauseGroup> causes() const;

  // As in "3 of 40 shaders do not run as they are on some device."
  std::string headline() const;
  // As in "mali-g57, apple-m1" or "all 13 devices".
  std::string names_of(std::span<const size_t> some) const;
};

struct SurveyRequest {
  std::vector<std::string> paths;
  std::vector<std::string> profiles;  // Empty for all presets.
  std::string profile_name;
  bool validates = false;
};

// Throws plan::SettingError.
Survey make_survey(const SurveyRequest& request);

// Whether other values of the specialization constants could change the result.
bool depends_on_specialization(const plan::Compatibility& result);
// The cause's own text, with its options spelt as such and any reservation.
std::string explanation_of(const plan::Cause& cause);
// As in "shaderInt64: 3 shaders cannot run on mali-g57".
std::string title_of(const CauseGroup& group, const Survey& survey);
// The path, and the source file if the path is only a hash in a dump.
std::string title_of(const CheckedShader& shader);

std::string to_text(const Survey& survey);
std::string to_json(const Survey& survey);
std::string to_sarif(const Survey& survey);

}  // namespace downshift::cli
