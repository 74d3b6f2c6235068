#pragma once

#include <map>

#include "passes/types/memory/layout.h"
#include "passes/types/memory/offset.h"

namespace downshift::passes::types {

// Which buffer of an array of descriptors is meant.
struct Descriptor {
  Id index = Id::none;
  bool is_non_uniform = false;
};

// A variable whose contents become an array of words. A storage buffer gets a further view, at the
// same binding, for each other unit that it is accessed in.
//
//   buffer { uint8_t a; double b[]; }   =>  buffer { uint words[]; }
//   uniform { uint8_t a; double b[3]; } =>  uniform { uvec4 words[4]; }
class FlatVariable {
 public:
  // A block, or an array of them, with the layout that it is decorated with.
  FlatVariable(Module& module, Instruction& variable, const Layout& layout);
  // A variable without a layout, which is to hold this many bytes.
  FlatVariable(Module& module, Instruction& variable, uint32_t size);

  Id id() const { return variable_.result(); }
  spv::StorageClass storage() const { return storage_; }
  bool is_storage_buffer() const { return form_ == Form::unsized; }
  bool is_read_only() const { return is_read_only_; }
  bool is_descriptor_array() const;
  // Whether it is coherent or volatile, so that others may be watching each store.
  bool is_watched() const;

  Value pointer_to(Builder& b, Type unit, const Descriptor& descriptor, const Offset& offset);
  // How many whole units the bound range holds.
  Value length(Builder& b, Type unit, const Descriptor& descriptor);

  // Call after the last access.
  void finish();

 private:
  enum class Form { unsized, sized, uniform, bare };

  void find_qualifiers();
  Type contents_in(Type unit) const;
  Id make_view(Type unit);
  Value chain(Builder& b, Type unit, const Descriptor& descriptor, std::vector<Value> indices);

  Module& module_;
  Instruction& variable_;
  spv::StorageClass storage_;
  Type original_;
  Form form_ = Form::bare;
  uint32_t start_ = 0;  // In bytes, like the end.
  uint32_t end_ = 0;
  bool is_read_only_ = false;
  std::vector<spv::Decoration> qualifiers_;
  std::map<Id, Id> views_;  // By unit.
};

// Whether `type` is an array of blocks, and so of descriptors.
bool is_descriptor_array(Type type);

// The unit of one byte where no 8-bit type is to be had. It can be counted but not accessed.
Type empty_unit(Module& module);

// A block that holds a run-time array of units.
Type unsized_block(Type unit, spv::Decoration kind = spv::Decoration::Block);

}  // namespace downshift::passes::types
