#pragma once

#include <initializer_list>
#include <string>

#include "cli/page/html.h"
#include "cli/shader_code.h"

// What all pages share. Each is one file, which has no script and refers to no other.
namespace downshift::cli {

// The top of a page.
struct Answer {
  enum class Tone { good, doubtful, bad };

  Tone tone = Tone::good;
  std::string headline;
  Html details;
};

// `subject` is what the page is about, such as a command line.
void write_page(const std::string& path, const std::string& subcommand, const std::string& subject,
                const Answer& answer, const Html& body);

template <typename... Children>
Html tag(Html::Tag name, const Children&... children) {
  return Html::element(name, children...);
}

// These three are empty if their last argument is.
Html fact(const char* name, const std::string& value);  // A row of a table.
Html titled(const std::string& title, const Html& content);
Html source_excerpt(const Excerpt& excerpt);

// A message of the layer's, with its settings spelt as options and set as code.
Html prose(std::string_view message);

Html header_row(std::initializer_list<const char*> names);

// Shows the first few items, and folds the rest.
Html first_few(const std::vector<Html>& items);

}  // namespace downshift::cli
