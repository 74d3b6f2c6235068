#include "rewriter/shader_names.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"

namespace downshift::rewriter {
namespace {

// One shader may serve thousands of pipelines.
constexpr size_t most_names_of_each_kind = 8;

constexpr auto object_names =
    std::to_array<std::string_view>({"module", "pipeline", "shader object"});

const plan::ShaderHashes& list_for(Listing listing, const plan::Settings& settings) {
  return listing == Listing::only_shaders ? settings.only_shaders : settings.skip_shaders;
}

}  // namespace

std::string named_too_late(const std::string& name, Listing listing,
                           std::span<const std::string> hashes) {
  const std::string setting = listing == Listing::only_shaders ? "only_shaders" : "skip_shaders";
  return "'" + base::printable(name) + "' was named after it was compiled, too late for `" +
         setting + "`. Choose it by hash: `" + setting + " = " + base::join(hashes, ",") + "`";
}

void ShaderNames::add(const std::string& hash, const std::string& name, Object object) {
  const std::string kind(object_names.at(static_cast<size_t>(object)));
  const bool is_module = object == Object::module;
  const std::scoped_lock lock(mutex_);
  Known& known = known_[hash];
  if (const auto listing = listing_of(name)) {
    known.listings.insert(*listing);
  }
  std::ranges::copy_if(settings_.only_shaders,
                       std::inserter(matched_patterns_, matched_patterns_.end()),
                       [&](const std::string& pattern) { return base::matches(pattern, name); });

  const size_t of_this_kind =
      is_module ? known.module_names : known.names.size() - known.module_names;
  if (of_this_kind == most_names_of_each_kind || std::ranges::count(known.names, name) != 0) {
    return;
  }
  const size_t position = is_module ? known.module_names++ : known.names.size();
  known.names.insert(known.names.begin() + static_cast<std::ptrdiff_t>(position), name);
  report_.add(NameRecord{hash, name, kind});
  log_.write(plan::LogLevel::info,
             "shader " + hash + ": its " + kind + " is named '" + base::printable(name) + "'");
}

std::vector<std::string> ShaderNames::of(const std::string& hash) const {
  const std::scoped_lock lock(mutex_);
  const auto known = known_.find(hash);
  return known == known_.end() ? std::vector<std::string>() : known->second.names;
}

bool ShaderNames::selects(const std::string& hash, std::optional<Listing> assumed) const {
  const std::scoped_lock lock(mutex_);
  const auto known = known_.find(hash);
  const auto is_in = [&](Listing listing) {
    return listing == assumed || list_for(listing, settings_).contains(hash) ||
           (known != known_.end() && known->second.listings.contains(listing));
  };
  return (settings_.only_shaders.empty() || is_in(Listing::only_shaders)) &&
         !is_in(Listing::skip_shaders);
}

std::optional<Listing> ShaderNames::listing_of(const std::string& name) const {
  const auto matches_name = [&](const std::string& item) { return base::matches(item, name); };
  for (const Listing listing : {Listing::skip_shaders, Listing::only_shaders}) {
    if (std::ranges::any_of(list_for(listing, settings_), matches_name)) {
      return listing;
    }
  }
  return std::nullopt;
}

std::vector<Listing> ShaderNames::listings_with_names() const {
  std::vector listings = {Listing::only_shaders, Listing::skip_shaders};
  std::erase_if(listings, [&](Listing listing) {
    return std::ranges::all_of(list_for(listing, settings_), base::is_shader_hash);
  });
  return listings;
}

void ShaderNames::warn_of_unused_selection() const {
  const std::scoped_lock lock(mutex_);
  for (const std::string& item : settings_.only_shaders) {
    if (!base::is_shader_hash(item) && !matched_patterns_.contains(item)) {
      log_.write(plan::LogLevel::warning,
                 "`only_shaders`: no shader was named '" + base::printable(item) +
                     "'. `log_level = info` lists the names; * matches any part of one");
    }
  }
}

}  // namespace downshift::rewriter
