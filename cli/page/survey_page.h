#pragma once

#include "cli/check/survey.h"

namespace downshift::cli {

// The page of `check`.
void write_survey_page(const std::string& path, const Survey& survey, const SurveyRequest& request);

}  // namespace downshift::cli
