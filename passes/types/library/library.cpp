#include "passes/types/library/library.h"

#include <cstring>
#include <string_view>
#include <vector>

#include "passes/ir/transform/link.h"

namespace downshift::passes::types {
namespace {

std::vector<uint32_t> library_words() {
  using namespace std::string_view_literals;
  constexpr std::string_view bytes =
#include "library.spv.inc"
      ""sv;
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

}  // namespace

ir::Value call_library(const ir::HelperName& name, ir::Values arguments) {
  static const ir::Library library(library_words());
  return library.call(arguments.front().builder(), name, arguments);
}

}  // namespace downshift::passes::types
