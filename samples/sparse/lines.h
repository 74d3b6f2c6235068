#pragma once

#include "samples/sparse/number.h"

namespace downshift::sparse {

using Words = std::vector<std::string>;

// Hands out the words of one line after another, and knows which line an error is about.
class Lines {
 public:
  Lines(std::string_view text, std::string file_name);

  // The next line that has any words, in lower case. None at the end of the text.
  Words next();  // A % starts a comment.
  Words next_with_comments();

  // These throw std::runtime_error.
  [[noreturn]] void fail(const std::string& cause) const;
  Number number(const std::string& word) const;
  uint32_t whole(const std::string& word, const std::string& what, uint32_t least,
                 uint32_t most) const;

 private:
  Words next_before(char stop);
  std::string take_line();

  std::string_view rest_;
  std::string file_name_;
  size_t line_ = 0;
};

}  // namespace downshift::sparse
