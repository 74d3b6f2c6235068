#pragma once

#include <spirv-tools/libspirv.h>

#include <string>

// Owners for the objects of the SPIRV-Tools C API.
namespace downshift::ir {

// For Vulkan, and shared by all threads: the library only reads it.
spv_const_context tools_context();

class Diagnostic {
 public:
  Diagnostic() = default;
  Diagnostic(const Diagnostic&) = delete;
  Diagnostic& operator=(const Diagnostic&) = delete;
  ~Diagnostic() { spvDiagnosticDestroy(diagnostic_); }

  spv_diagnostic* out() { return &diagnostic_; }
  std::string message() const;

 private:
  spv_diagnostic diagnostic_ = nullptr;
};

}  // namespace downshift::ir
