#include "cli/page/html.h"

namespace downshift::cli {
namespace {

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view three = bytes.substr(start, 3);
    unsigned bits = 0;
    for (size_t i = 0; i < 3; ++i) {
      bits = bits << 8 | (i < three.size() ? static_cast<unsigned char>(three[i]) : 0U);
    }
    for (size_t i = 0; i < 4; ++i) {
      text += i <= three.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
    }
  }
  return text;
}

}  // namespace

Html::Html(std::string_view text) {
  for (const char c : text) {
    if (c == '<') {
      markup_ += "&lt;";
    } else if (c == '>') {
      markup_ += "&gt;";
    } else if (c == '&') {
      markup_ += "&amp;";
    } else if (c == '"') {
      markup_ += "&quot;";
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

Html Html::picture(std::string_view png, std::string_view description) {
  Html html;
  html.markup_ = "<img alt=\"" + Html(description).markup_ + "\" src=\"data:image/png;base64," +
                 base64(png) + "\">";
  return html;
}

Html Html::wrap(std::string_view tag, const Html& inner) {
  Html html;
  html.markup_.append("<").append(tag).append(">").append(inner.markup_);
  html.markup_.append("</").append(tag.substr(0, tag.find(' '))).append(">");
  return html;
}

}  // namespace downshift::cli
