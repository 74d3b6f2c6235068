#pragma once

#include <map>
#include <string>
#include <vector>

#include "passes/options.h"

namespace downshift::test::corpus {

// One way to lower every module.
struct Row {
  std::string name;
  std::map<std::string, std::string> settings;
  std::string device = {};         // A preset. Empty for a device with 32 lanes and every feature.
  bool spills_everything = false;  // As if the device had next to no workgroup memory.
};

std::vector<Row> matrix();

passes::Options options_of(const Row& row);

}  // namespace downshift::test::corpus
