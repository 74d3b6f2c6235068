#include "rewriter/replacements.h"

#include <algorithm>
#include <ranges>
#include <system_error>

#include "base/platform.h"
#include "base/text.h"
#include "passes/ir/binary/tools.h"
#include "passes/ir/error.h"
#include "passes/ir/header.h"
#include "rewriter/dump.h"
#include "rewriter/shader_summary.h"

namespace downshift::rewriter {
namespace {

using Words = std::span<const uint32_t>;

bool is_module_file(std::string_view name) {
  return name.ends_with(".spv") || name.ends_with(".spvasm");
}

bool is_named_as_in_a_dump(std::string_view name) {
  const std::vector<std::string_view> parts = base::split(name, ".");
  const std::string_view hash = parts.front();
  const std::string_view stem = name.substr(0, name.rfind('.'));
  return base::is_shader_hash(hash) &&
         (stem == hash || stem == original_stem(hash) || stem == lowered_stem(hash) ||
          (base::is_shader_hash(parts.at(1)) && stem == lowered_stem(hash, parts.at(1))));
}

// The assembler passes over the comment in which the disassembler states the version.
uint32_t version_of(std::string_view listing, uint32_t otherwise) {
  constexpr std::string_view comment = "; Version: 1.";
  const size_t found = listing.find(comment);
  const size_t digit = found + comment.size();
  if (found == std::string_view::npos || digit == listing.size()) {
    return otherwise;
  }
  return static_cast<uint32_t>(ir::Version::v1_0) | static_cast<uint32_t>(listing[digit] - '0')
                                                        << 8;
}

// Assembling renumbers ids, so a listing is compared with `unedited` after the same round trip.
std::optional<std::vector<uint32_t>> edit_in_listing(std::string_view file, Words unedited) {
  if (file.find('\0') != std::string_view::npos) {
    throw ir::Error("it is not UTF-8 text");
  }
  const std::string listing = base::join(base::lines_of(file), "\n");
  const std::string own_listing = base::join(base::lines_of(listing_of(unedited)), "\n");
  if (listing == own_listing) {
    return std::nullopt;
  }
  const auto version = static_cast<uint32_t>(ir::read_header(unedited).version);
  std::vector<uint32_t> words = ir::assemble(listing, version_of(listing, version));
  return words == ir::assemble(own_listing, version) ? std::nullopt : std::optional(words);
}

std::optional<std::vector<uint32_t>> edit_in_binary(std::string_view bytes, Words unedited) {
  std::vector<uint32_t> words = words_of_file(bytes);
  return std::ranges::equal(words, unedited) ? std::nullopt : std::optional(words);
}

// Whether two modules differ in no more than the numbering of their ids.
bool are_alike(Words a, Words b) {
  return ir::assemble(ir::disassemble(a), a[1]) == ir::assemble(ir::disassemble(b), b[1]);
}

std::optional<Replacement> only_one_of(const std::vector<Replacement>& edits) {
  for (const Replacement& edit : edits | std::views::drop(1)) {
    if (!are_alike(edit.words, edits.front().words)) {
      throw ir::Error("`replace_dir` holds two different edits, '" + edits.front().path +
                      "' and '" + edit.path + "'; remove one");
    }
  }
  return edits.empty() ? std::nullopt : std::optional(edits.front());
}

}  // namespace

Replacements::Replacements(const plan::Settings& settings, const Log& log)
    : folder_(settings.replace_dir), log_(log) {
  // One folder for both is a good way to work, and the first run creates it.
  if (folder_.empty() || (folder_ == settings.dump_dir && !base::path_exists(folder_))) {
    return;
  }
  try {
    for (const std::string& file : base::names_in_folder(folder_)) {
      const std::string name = base::to_lower(file);
      if (name.starts_with('.') || !is_module_file(name)) {
        continue;
      }
      if (is_named_as_in_a_dump(name)) {
        files_[name] = base::read_file(folder_ + "/" + file);
      } else {
        log.write(plan::LogLevel::warning, "`replace_dir`: '" + file +
                                               "' is ignored; name it after the " +
                                               "hash of the shader that it replaces, as in a dump");
      }
    }
  } catch (const std::system_error& error) {
    log.write(plan::LogLevel::warning, std::string("`replace_dir`: ") + error.what());
  }
}

std::optional<base::Fingerprint> Replacements::mixed_into(
    std::optional<base::Fingerprint> fingerprint) const {
  for (const auto& [name, contents] : files_) {
    fingerprint = fingerprint.value_or(base::Fingerprint{})
                      .extended(std::as_bytes(std::span(name)))
                      .extended(std::as_bytes(std::span(contents)));
  }
  return fingerprint;
}

std::optional<Replacement> Replacements::for_original(const std::string& hash,
                                                      Words original) const {
  const std::string stem = original_stem(hash);
  return only_one_of(
      edits_among({hash + ".spv", hash + ".spvasm", stem + ".spv", stem + ".spvasm"}, original));
}

std::optional<Replacement> Replacements::for_lowered(const std::string& stem, Words lowered) const {
  const std::vector<Replacement> edits = edits_among({stem + ".spv", stem + ".spvasm"}, lowered);
  std::optional<Replacement> edit = only_one_of(edits);
  if (edits.size() < 2) {
    return edit;
  }
  log_.write(plan::LogLevel::warning,
             "`replace_dir`: '" + edit->path + "' is ignored. It matches its " +
                 "listing, so it may be an unedited dump from other settings; " +
                 "to use it, remove one of the two");
  return std::nullopt;
}

std::vector<Replacement> Replacements::edits_among(const std::vector<std::string>& names,
                                                   Words unedited) const {
  std::vector<Replacement> edits;
  for (const std::string& name : names) {
    if (!files_.contains(name)) {
      continue;
    }
    const std::string path = folder_ + "/" + name;
    try {
      auto words = name.ends_with(".spv") ? edit_in_binary(files_.at(name), unedited)
                                          : edit_in_listing(files_.at(name), unedited);
      // Whatever `validate` says: drivers crash on the slips that editing by hand invites.
      if (const auto fault = words ? ir::find_invalidity(*words) : std::nullopt) {
        throw ir::Error(*fault);
      }
      if (words) {
        edits.push_back({path, std::move(*words)});
      }
    } catch (const ir::Error& error) {
      throw ir::Error("its replacement '" + path + "' is not valid SPIR-V: " + error.what());
    }
  }
  return edits;
}

}  // namespace downshift::rewriter
