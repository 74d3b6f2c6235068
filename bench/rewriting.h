#pragma once

#include <map>
#include <string>

#include "passes/options.h"
#include "tests/support/dumps.h"

namespace downshift::bench {

using Settings = std::map<std::string, std::string>;

// What the layer would plan on a device with 8 lanes and every feature.
passes::Options options_for(const Settings& settings);

// Does for a shader what the layer does between its module and its first pipeline, with the
// default specialization. Gives the size of the result in bytes, which is 0 if it needs nothing.
size_t rewrite(const test::Words& shader, const passes::Options& options);

}  // namespace downshift::bench
