#include "plan/device/fact_value.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "base/text.h"

namespace downshift::plan {
namespace {

float as_float(uint64_t bits) {
  return std::bit_cast<float>(static_cast<uint32_t>(bits));
}

bool is_less(const FactInfo& fact, uint64_t a, uint64_t b) {
  if (fact.order == Order::independence) {
    // The enumerants count 32_BIT_ONLY, ALL, NONE.
    return (a + 1) % 3 < (b + 1) % 3;
  }
  if (fact.type == ValueType::integer) {
    return static_cast<int32_t>(a) < static_cast<int32_t>(b);
  }
  return fact.type == ValueType::real ? as_float(a) < as_float(b) : a < b;
}

bool is_weaker(const FactInfo& fact, uint64_t one, uint64_t other) {
  return fact.order == Order::lower ? is_less(fact, other, one) : is_less(fact, one, other);
}

// "VK_SHADER_STAGE_TASK_BIT_EXT" gives "task".
std::string short_name(EnumId enumeration, uint64_t value) {
  const std::string_view name = name_of_enumerant(enumeration, value);
  const std::string_view stem = name.substr(info_of(enumeration).prefix.size());
  return base::to_lower(stem.substr(0, stem.rfind("_BIT")));
}

std::string describe_flags(EnumId enumeration, uint64_t flags) {
  std::vector<std::string> names;
  for (uint64_t bit = 1; bit != 0; bit <<= 1) {
    if ((flags & bit) != 0 && !name_of_enumerant(enumeration, bit).empty()) {
      names.push_back(short_name(enumeration, bit));
    }
  }
  return names.empty() ? "none" : base::join(names, ", ");
}

}  // namespace

bool is_ordered(const Fact& fact) {
  const Order order = fact.info().order;
  return order != Order::exact && order != Order::identity && order != Order::drivers_own;
}

bool is_ability(const Fact& fact) {
  const FactInfo& info = fact.info();
  return info.type == ValueType::boolean &&
         (info.order == Order::higher || info.order == Order::superset);
}

uint64_t weaker(const Fact& fact, uint64_t a, uint64_t b) {
  if (fact.info().order == Order::superset) {
    return a & b;
  }
  return is_ordered(fact) && is_weaker(fact.info(), b, a) ? b : a;
}

uint64_t stronger(const Fact& fact, uint64_t a, uint64_t b) {
  if (fact.info().order == Order::superset) {
    return a | b;
  }
  return is_ordered(fact) && is_weaker(fact.info(), a, b) ? b : a;
}

uint64_t bits_of_number(const Fact& fact, double number) {
  switch (fact.info().type) {
    case ValueType::real:
      return std::bit_cast<uint32_t>(static_cast<float>(number));
    case ValueType::integer:
      return static_cast<uint32_t>(static_cast<int32_t>(number));
    default:
      return static_cast<uint64_t>(number);
  }
}

std::string describe_value(const Fact& fact, uint64_t value) {
  switch (fact.info().type) {
    case ValueType::boolean:
      return value == VK_FALSE ? "false" : "true";
    case ValueType::integer:
      return std::to_string(static_cast<int32_t>(value));
    case ValueType::real: {
      std::array<char, 32> text{};
      return {text.data(), std::to_chars(text.begin(), text.end(), as_float(value)).ptr};
    }
    case ValueType::enumerant: {
      const std::string_view name = name_of_enumerant(fact.info().enumeration, value);
      return name.empty() ? std::to_string(value) : std::string(name);
    }
    case ValueType::flags:
      return describe_flags(fact.info().enumeration, value);
    default:
      return fact == facts::api_version ? describe_version(static_cast<uint32_t>(value))
                                        : std::to_string(value);
  }
}

std::string describe_version(uint32_t version) {
  return std::to_string(VK_API_VERSION_MAJOR(version)) + "." +
         std::to_string(VK_API_VERSION_MINOR(version)) + "." +
         std::to_string(VK_API_VERSION_PATCH(version));
}

std::string_view name_of_enumerant(EnumId enumeration, uint64_t value) {
  for (const Enumerant& enumerant : info_of(enumeration).enumerants()) {
    if (enumerant.value == value && !enumerant.is_alias) {
      return enumerant.name;
    }
  }
  return {};
}

}  // namespace downshift::plan
