#include "passes/types/memory/lane_stores.h"

#include "passes/subgroup/barriers.h"
#include "passes/subgroup/lane_mask.h"
#include "passes/types/memory/transfer.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {

void store_with_neighbours(FlatVariable& variable, const Offset& at, uint32_t size, Value bits,
                           const LaneStores& device) {
  Builder& caller = bits.builder();
  ir::Header& header = caller.module().header;
  header.version = std::max(header.version, ir::Version::v1_3);
  header.declare(spv::Capability::GroupNonUniform);
  header.declare(spv::Capability::GroupNonUniformBallot);
  header.declare(spv::Capability::GroupNonUniformShuffle);

  const uint32_t lanes = word_size / size;
  caller.call(
      {"store_with_neighbours", variable.id(), size}, {at.in_units(caller, size), bits},
      [&](Builder& b, Value index, Value own_bits) {
        Value is_in_order = b.one(b.boolean());
        Value word = own_bits;
        for (uint32_t mask = 1; mask < lanes; mask *= 2) {
          const Value their_index = subgroup::shuffle_xor(index, mask);
          is_in_order = is_in_order && their_index == (index ^ mask);
          word = word | subgroup::shuffle_xor(word, mask);
        }
        // An inactive lane is missing from the ballot, whatever the others have read from it.
        const Value first = subgroup::lane_id(b) & ~(lanes - 1);
        const Value votes = subgroup::LaneMask::where(is_in_order, device.sizes).word_of(first);
        const Value is_filled = (~(votes >> (first & 31)) & low_mask(lanes)) == 0;

        const Offset own = Offset().plus(index, size);
        const auto pointer = [&] { return variable.pointer_to(b, b.uint(), {}, own); };
        b.if_then(is_filled, [&] { store(pointer(), word); });
        b.if_then(!is_filled, [&] {
          write_masked(pointer(), own_bits, b.u32(low_mask(8 * size)) << own.bit_in_word(b));
        });
        if (!device.run_in_lockstep) {  // A lane's next store must come after its neighbours'
                                        // copies of this one.
          subgroup::subgroup_barrier(b, spv::MemorySemanticsMask::UniformMemory);
        }
      });
}

}  // namespace downshift::passes::types
