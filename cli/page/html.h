#pragma once

#include <string>
#include <string_view>

namespace downshift::cli {

// Markup. Only a string literal can become a tag or an attribute, and every other string is
// escaped, so a name from a shader cannot be taken for anything but text.
class Html {
 public:
  // A tag's name and attributes, as in `td class="number"`.
  struct Tag {
    consteval Tag(const char* text) : text(text) {}
    std::string_view text;
  };

  Html() = default;
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}

  static Html verbatim(Tag markup);

  template <typename... Children>
  static Html element(Tag tag, const Children&... children) {
    Html inner;
    ((inner += Html(children)), ...);
    return wrap(tag.text, inner);
  }

  // A link within the page, and the place that it leads to.
  static Html link(size_t number, const Html& inner);
  static Html section(size_t number, const Html& inner);
  static Html picture(std::string_view png, std::string_view description);

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

 private:
  static Html wrap(std::string_view tag, const Html& inner);

  std::string markup_;
};

}  // namespace downshift::cli
