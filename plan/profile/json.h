#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace downshift::plan {

// A JSON value that knows where it was written. All of it throws SettingError, with that place.
class Json {
 public:
  enum class Kind { null, boolean, number, string, array, object };

  static constexpr size_t max_depth = 64;

  // `source` names the text in messages, and must outlive the result.
  static Json parse(const std::string& text, const std::string& source);

  bool is(Kind kind) const { return kind_ == kind; }
  // Its name in the enclosing object. The items of an array have the array's.
  const std::string& key() const { return key_; }
  // What a string holds, or how a boolean or number is spelled.
  const std::string& text() const { return text_; }
  std::string place() const;

  const std::string& string() const;
  std::span<const Json> items() const;
  std::span<const Json> members() const;  // Sorted by key.
  // Null if it is absent or null. Refuses a key that is repeated with another value.
  const Json* find(std::string_view key) const;

  [[noreturn]] void refuse(const std::string& cause) const;
  [[noreturn]] void refuse_as_not(std::string_view expected) const;

 private:
  class Reader;

  bool equals(const Json& other) const;

  Kind kind_ = Kind::null;
  uint32_t line_ = 0;
  const std::string* source_ = nullptr;
  std::string key_;
  std::string text_;
  std::vector<Json> children_;
};

}  // namespace downshift::plan
