#pragma once

#include <optional>
#include <span>
#include <string>

#include "rewriter/report/records.h"

namespace downshift::cli {

// One result of one shader.
struct ShownShader {
  rewriter::ShaderRecord record;
  size_t times = 1;  // How often the report holds it.
  // The listings, if a dump has them.
  std::optional<std::string> before;
  std::optional<std::string> after;
};

// A whole HTML document, which has no script and refers to no other file.
std::string page_for(const rewriter::Report& report, std::span<const ShownShader> shaders);

}  // namespace downshift::cli
