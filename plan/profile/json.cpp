#include "plan/profile/json.h"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <tuple>

#include "plan/settings/settings.h"

namespace downshift::plan {
namespace {

std::string abridged(std::string_view text, size_t length) {
  return std::string(text.substr(0, length)) + (text.size() > length ? "..." : "");
}

// Tells how far the parser has read, which its events do not.
struct WatchedIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* position;
  const char** furthest;

  const char& operator*() const { return *position; }
  WatchedIterator& operator++() {
    *furthest = ++position;
    return *this;
  }
  bool operator==(const WatchedIterator& other) const { return position == other.position; }
};

}  // namespace

// Builds the tree from the parser's events. The parser's own tree would forget the lines, and would
// keep only the last of two equal keys.
class Json::Reader final : public nlohmann::json_sax<nlohmann::json> {
 public:
  Reader(const std::string& text, const std::string& source)
      : text_(text), source_(source), counted_(text.data()), read_(text.data()), open_(1) {}

  Json read() {
    constexpr bool strict = true;
    constexpr bool allow_comments = true;
    nlohmann::json::sax_parse(WatchedIterator{text_.data(), &read_},
                              WatchedIterator{text_.data() + text_.size(), &read_}, this,
                              nlohmann::json::input_format_t::json, strict, allow_comments);
    return std::move(open_.front().children_.front());
  }

  bool null() override { return add(make(Kind::null, "null")); }
  bool boolean(bool value) override { return add(make(Kind::boolean, value ? "true" : "false")); }
  bool number_integer(number_integer_t value) override { return add_number(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override {
    return add_number(std::to_string(value));
  }
  bool number_float(number_float_t /*value*/, const string_t& spelling) override {
    return add_number(spelling);
  }
  bool string(string_t& value) override { return add(make(Kind::string, value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool key(string_t& key) override {
    key_ = key;
    return true;
  }

  bool start_array(size_t /*size*/) override { return open(Kind::array); }
  bool end_array() override { return close(); }
  bool start_object(size_t /*size*/) override { return open(Kind::object); }
  bool end_object() override {
    std::ranges::sort(open_.back().children_, {},
                      [](const Json& member) { return std::tie(member.key_, member.line_); });
    return close();
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // The library's own text is "[its code] where: cause".
    std::string_view cause = error.what();
    const size_t colon = cause.find(": ");
    cause.remove_prefix(colon == std::string_view::npos ? cause.find(' ') + 1 : colon + 2);
    make(Kind::null).refuse("this is not valid JSON: " + abridged(cause, 200));
  }

 private:
  // The parser may have read one character beyond the value, so that one is not counted yet.
  uint32_t current_line() {
    for (; read_ - counted_ > 1; ++counted_) {
      line_ += *counted_ == '\n' ? 1u : 0u;
    }
    return line_;
  }

  Json make(Kind kind, std::string text = {}) {
    constexpr size_t longest_inherited_key = 40;
    Json value;
    value.kind_ = kind;
    value.line_ = current_line();
    value.source_ = &source_;
    value.key_ = open_.back().is(Kind::array) ? abridged(open_.back().key_, longest_inherited_key)
                                              : std::move(key_);
    value.text_ = std::move(text);
    return value;
  }

  bool add(Json value) {
    open_.back().children_.push_back(std::move(value));
    return true;
  }
  bool add_number(std::string spelling) { return add(make(Kind::number, std::move(spelling))); }

  bool open(Kind kind) {
    if (open_.size() > max_depth) {
      make(kind).refuse("values are nested more than " + std::to_string(max_depth) +
                        " deep, which no profile needs");
    }
    open_.push_back(make(kind));
    return true;
  }

  bool close() {
    Json finished = std::move(open_.back());
    open_.pop_back();
    return add(std::move(finished));
  }

  const std::string& text_;
  const std::string& source_;
  const char* counted_;
  const char* read_;
  uint32_t line_ = 1;
  std::string key_;
  std::vector<Json> open_;  // A holder for the root, and then each value that is not yet closed.
};

Json Json::parse(const std::string& text, const std::string& source) {
  if (text.find('\0') != std::string::npos) {
    throw SettingError(source +
                       ": this is not UTF-8 text; if it is UTF-16, save it again as UTF-8");
  }
  return Reader(text, source).read();
}

std::string Json::place() const {
  return *source_ + ":" + std::to_string(line_);
}

const std::string& Json::string() const {
  if (!is(Kind::string)) {
    refuse_as_not("a string");
  }
  return text_;
}

std::span<const Json> Json::items() const {
  if (!is(Kind::array)) {
    refuse_as_not("an array");
  }
  return children_;
}

std::span<const Json> Json::members() const {
  if (!is(Kind::object)) {
    refuse_as_not("an object");
  }
  return children_;
}

const Json* Json::find(std::string_view key) const {
  const auto found = std::ranges::equal_range(
      members(), key, {}, [](const Json& member) { return std::string_view(member.key_); });
  if (found.empty()) {
    return nullptr;
  }
  const Json& first = found.front();
  for (const Json& again : found.next()) {
    if (!again.equals(first)) {
      again.refuse("\"" + again.key_ + "\" was given another value on line " +
                   std::to_string(first.line_) + "; keep one of the two");
    }
  }
  return first.is(Kind::null) ? nullptr : &first;
}

bool Json::equals(const Json& other) const {
  return kind_ == other.kind_ && key_ == other.key_ && text_ == other.text_ &&
         std::ranges::equal(children_, other.children_, &Json::equals);
}

void Json::refuse(const std::string& cause) const {
  throw SettingError(place() + ": " + cause);
}

void Json::refuse_as_not(std::string_view expected) const {
  std::string found = abridged(text_, 60);
  if (is(Kind::string)) {
    found = '"' + found + '"';
  } else if (is(Kind::array) || is(Kind::object)) {
    found = is(Kind::array) ? "an array" : "an object";
  }
  refuse((key_.empty() ? "the file" : '"' + key_ + '"') + " has " + found + " where " +
         std::string(expected) + " belongs");
}

}  // namespace downshift::plan
