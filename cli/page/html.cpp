#include "cli/page/html.h"

namespace downshift::cli {

Html::Html(std::string_view text) {
  for (const char c : text) {
    if (c == '<') {
      markup_ += "&lt;";
    } else if (c == '>') {
      markup_ += "&gt;";
    } else if (c == '&') {
      markup_ += "&amp;";
    } else {
      markup_ += c;
    }
  }
}

Html Html::verbatim(Tag markup) {
  Html html;
  html.markup_ = markup.text;
  return html;
}

Html Html::link(size_t number, const Html& inner) {
  return wrap("a href=\"#shader" + std::to_string(number) + '"', inner);
}

Html Html::section(size_t number, const Html& inner) {
  return wrap("section id=\"shader" + std::to_string(number) + '"', inner);
}

Html Html::wrap(std::string_view tag, const Html& inner) {
  Html html;
  html.markup_.append("<").append(tag).append(">").append(inner.markup_);
  html.markup_.append("</").append(tag.substr(0, tag.find(' '))).append(">");
  return html;
}

}  // namespace downshift::cli
