#pragma once

#include "passes/ir/module.h"

namespace downshift::ir {

enum class Signedness : uint32_t { is_unsigned = 0, is_signed = 1 };

// A handle to a type, which also makes the types that derive from it:
//
//   Type::uint(module).vector(4).pointer(spv::StorageClass::Input)
class Type {
 public:
  Type(Module& module, Id id) : module_(&module), definition_(&module.definition(id)) {}

  static Type void_type(Module& module);
  static Type boolean(Module& module);
  static Type integer(Module& module, uint32_t width, Signedness signedness);
  static Type uint(Module& module, uint32_t width = 32);
  static Type sint(Module& module, uint32_t width = 32);
  static Type floating(Module& module, uint32_t width = 32);
  static Type structure(Module& module, Operands members);  // Always a new type.
  static Type function(Type result, Operands parameters);

  Type vector(uint32_t components) const;  // Of this scalar; one component is the scalar itself.
  Type array(uint32_t length) const;       // Shared and undecorated.
  Type pointer(spv::StorageClass storage) const;
  Type with_scalar(Type scalar) const { return scalar.vector(components()); }

  Id id() const { return definition_->result(); }
  Module& module() const { return *module_; }
  Instruction& definition() const { return *definition_; }
  bool is(std::same_as<spv::Op> auto... opcodes) const { return definition_->is(opcodes...); }
  bool operator==(const Type& other) const { return definition_ == other.definition_; }

  bool is_scalar() const {
    return is(spv::Op::OpTypeBool, spv::Op::OpTypeInt, spv::Op::OpTypeFloat);
  }
  bool is_vector() const { return is(spv::Op::OpTypeVector); }
  bool is_pointer() const { return is(spv::Op::OpTypePointer); }

  // These see through a vector to its components.
  Type scalar() const { return is_vector() ? element() : *this; }
  uint32_t components() const;
  bool is_bool() const { return scalar().is(spv::Op::OpTypeBool); }
  bool is_integer() const { return scalar().is(spv::Op::OpTypeInt); }
  bool is_float() const { return scalar().is(spv::Op::OpTypeFloat); }
  bool is_signed() const;
  uint32_t width() const;  // Of a number, in bits.

  // A struct's member, or what a vector, matrix or array is made of.
  Type element(uint32_t index = 0) const;
  // How many of those there are. Throws for an array whose length is not a plain constant.
  uint32_t element_count() const;

  Type pointee() const;
  spv::StorageClass storage_class() const;

 private:
  [[noreturn]] void throw_expected(const char* what) const;

  Module* module_;
  Instruction* definition_;
};

// The type of the value that `id` names.
inline Type type_of(Module& module, Id id) {
  return {module, module.definition(id).type};
}

}  // namespace downshift::ir
