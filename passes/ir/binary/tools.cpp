#include "passes/ir/binary/tools.h"

#include <memory>
#include <unordered_map>

#include "passes/ir/binary/declarations.h"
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

bool can_validate_promptly(std::span<const uint32_t> words) {
  constexpr uint64_t most_parts = 1 << 20;
  std::unordered_map<uint32_t, uint64_t> parts;  // Of each aggregate, with an array's element once.
  bool is_prompt = true;
  for_each_declaration(words, [&](spv::Op opcode, std::span<const uint32_t> operands) {
    if (!is_prompt || operands.empty() ||
        (opcode != spv::Op::OpTypeStruct && opcode != spv::Op::OpTypeArray &&
         opcode != spv::Op::OpTypeRuntimeArray)) {
      return;
    }
    uint64_t count = 1;
    for (const uint32_t part : operands.subspan(1)) {
      count += parts.contains(part) ? parts.at(part) : 1;
    }
    parts[operands.front()] = count;
    is_prompt = count <= most_parts;
  });
  return is_prompt;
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
