#pragma once

#include <cstdint>
#include <string>

#include "plan/device/fact.h"

// Compares and prints the values of facts, which are kept as their bits.
namespace downshift::plan {

// Whether of any two values one can stand in for the other.
bool is_ordered(const Fact& fact);

// Whether it is a boolean that a more capable device has true.
bool is_ability(const Fact& fact);

// What both devices can do, and what either can. A fact that is not ordered keeps `a`.
uint64_t weaker(const Fact& fact, uint64_t a, uint64_t b);
uint64_t stronger(const Fact& fact, uint64_t a, uint64_t b);

uint64_t bits_of_number(const Fact& fact, double number);

// For messages: "true", "-0.5", "vertex, compute".
std::string describe_value(const Fact& fact, uint64_t value);
// "1.3.204"
std::string describe_version(uint32_t version);
// Empty if the value has none.
std::string_view name_of_enumerant(EnumId enumeration, uint64_t value);

}  // namespace downshift::plan
