#pragma once

#include <map>
#include <ostream>
#include <set>
#include <string>

namespace downshift::test::corpus {

// Counts messages that differ only in their numbers and quoted names as one cause.
class Causes {
 public:
  void add(const std::string& message, const std::string& module, const std::string& row);

  bool empty() const { return causes_.empty(); }
  // The commonest first, each with one example in full.
  void print(std::ostream& out, std::string_view title) const;

 private:
  struct Cause {
    std::string example;
    std::set<std::string> modules;
    std::set<std::string> rows;
  };

  std::map<std::string, Cause> causes_;
};

}  // namespace downshift::test::corpus
