#include "passes/ir/binary/tools.h"

#include <memory>

#include "passes/ir/binary/tools_handles.h"
#include "passes/ir/error.h"

namespace downshift::ir {
namespace {

template <auto Destroy, typename Object>
auto own(Object* object) {
  return std::unique_ptr<Object, decltype([](Object* owned) { Destroy(owned); })>(object);
}

}  // namespace

spv_const_context tools_context() {
  static const auto context = own<spvContextDestroy>(spvContextCreate(SPV_ENV_VULKAN_1_4));
  return context.get();
}

std::string Diagnostic::message() const {
  std::string text = diagnostic_ ? diagnostic_->error : "SPIRV-Tools gave no reason";
  text.erase(text.find_last_not_of(" \n") + 1);
  return text;
}

std::optional<std::string> find_invalidity(std::span<const uint32_t> words) {
  const auto options = own<spvValidatorOptionsDestroy>(spvValidatorOptionsCreate());
  spvValidatorOptionsSetScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetWorkgroupScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetAllowLocalSizeId(options.get(), true);
  spvValidatorOptionsSetAllowOffsetTextureOperand(options.get(), true);
  spvValidatorOptionsSetAllowVulkan32BitBitwise(options.get(), true);

  spv_const_binary_t binary = {words.data(), words.size()};
  Diagnostic diagnostic;
  if (spvValidateWithOptions(tools_context(), options.get(), &binary, diagnostic.out()) ==
      SPV_SUCCESS) {
    return std::nullopt;
  }
  return diagnostic.message();
}

std::string disassemble(std::span<const uint32_t> words) {
  constexpr uint32_t options =
      SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  spv_text text = nullptr;
  Diagnostic diagnostic;
  if (spvBinaryToText(tools_context(), words.data(), words.size(), options, &text,
                      diagnostic.out()) != SPV_SUCCESS) {
    throw Error(diagnostic.message());
  }
  const auto owned = own<spvTextDestroy>(text);
  return {text->str, text->length};
}

std::vector<uint32_t> assemble(std::string_view text, uint32_t spirv_version) {
  spv_binary binary = nullptr;
  Diagnostic diagnostic;
  if (spvTextToBinary(tools_context(), text.data(), text.size(), &binary, diagnostic.out()) !=
      SPV_SUCCESS) {
    const size_t line = *diagnostic.out() ? (*diagnostic.out())->position.line + 1 : 0;
    throw Error("line " + std::to_string(line) + ": " + diagnostic.message());
  }
  const auto owned = own<spvBinaryDestroy>(binary);
  std::vector<uint32_t> words(binary->code, binary->code + binary->wordCount);
  words.at(1) = spirv_version;
  return words;
}

}  // namespace downshift::ir
