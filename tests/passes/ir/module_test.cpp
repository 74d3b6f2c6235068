#include "passes/ir/grammar.h"
#include "passes/ir/transform/rewrite.h"
#include "tests/passes/ir/modules.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

using ir::Id;
using ir::Instruction;
using spv::Op;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(UseLists, FollowReplacementAndRemoval) {
  const auto module = ir::read(small_shader("void main() { o[0] = (inp[0] + 1) * (inp[1] - 2); }"));
  const Id sum = find_all(*module, Op::OpIAdd).at(0)->result();
  const Id difference = find_all(*module, Op::OpISub).at(0)->result();
  Instruction* product = find_all(*module, Op::OpIMul).at(0);
  EXPECT_THAT(module->users(sum), ElementsAre(product));

  module->replace_all_uses(sum, difference);
  EXPECT_THAT(module->users(sum), IsEmpty());
  EXPECT_THAT(module->users(difference), ElementsAre(product));
  write_valid(*module);

  module->remove(*product);
  EXPECT_THAT(module->users(difference), IsEmpty());
}

TEST(UseLists, AgreeWithAScanAfterRandomEdits) {
  const auto module = ir::read(small_shader("void main() { o[0] = id + n + inp[0] + inp[1]; }"));
  Instruction& end = *find_all(*module, Op::OpStore).at(0);
  ir::Builder b = ir::Builder::before(end);
  const std::vector<Id> values = {b.u32(101).id(), b.u32(102).id(), b.u32(103).id()};
  Random random(1);
  const auto any_value = [&] { return values[random.word() % values.size()]; };

  for (int step = 0; step < 300; ++step) {
    b.emit(Op::OpIAdd, b.uint(), {any_value(), any_value()});
    const std::vector<Instruction*> sums = find_all(*module, Op::OpIAdd);
    Instruction& victim = *sums[random.word() % sums.size()];
    switch (random.word() % 4) {
      case 0:
        victim.set_operand(1, any_value());
        break;
      case 1:
        victim.become(Op::OpIAdd, {any_value(), any_value()});
        break;
      case 2:
        module->replace_all_uses(any_value(), any_value());
        break;
      default:
        module->remove(victim);
    }
    const Id asked = any_value();
    std::vector<Instruction*> expected = find_all(*module, Op::OpIAdd);
    std::erase_if(expected, [&](const Instruction* sum) { return !sum->uses(asked); });
    ASSERT_THAT(module->users(asked), testing::UnorderedElementsAreArray(expected));
  }
}

TEST(Helpers, AreSharedWithinAPassAndNotAfterOneThatMayHaveChangedThem) {
  const auto module = ir::read(small_shader("void main() { o[0] = id + n + inp[0]; }"));
  const auto call_helper_for_each_sum = [&] {
    ir::rewrite(*module, [](ir::Builder& b, Instruction& sum) -> std::optional<ir::Value> {
      if (sum.is(Op::OpIAdd)) {
        b.call("twice", {b.value(sum.id(0))}, [](ir::Builder&, ir::Value x) { return x * 2; });
      }
      return std::nullopt;
    });
    return find_all(*module, Op::OpIMul).size();
  };
  EXPECT_EQ(call_helper_for_each_sum(), 1);
  EXPECT_EQ(call_helper_for_each_sum(), 2);
}

TEST(Interning, FindsATypeThatWasEditedInPlace) {
  const auto module = ir::read(small_shader("void main() { o[0] = id; }"));
  const ir::Type edited = ir::Type::uint(*module, 16);
  edited.definition().set_operand(0, ir::Literal{8});
  EXPECT_EQ(ir::Type::uint(*module, 8), edited);
  EXPECT_NE(ir::Type::uint(*module, 16), edited);
}

TEST(Grammar, TellsCoreInstructionsFromThoseOfExtensions) {
  EXPECT_EQ(ir::class_of(Op::OpIAdd), ir::OpClass::arithmetic);
  EXPECT_EQ(ir::class_of(Op::OpGroupNonUniformBallot), ir::OpClass::non_uniform);
  EXPECT_EQ(ir::class_of(Op::OpRawAccessChainNV), ir::OpClass::memory);
  EXPECT_TRUE(ir::is_core(Op::OpNop));
  EXPECT_TRUE(ir::is_core(Op::OpSDot));
  EXPECT_FALSE(ir::is_core(Op::OpRawAccessChainNV));
  EXPECT_FALSE(ir::is_core(Op::OpGroupNonUniformRotateKHR));
  EXPECT_FALSE(ir::is_core(Op::Max));
}

}  // namespace
}  // namespace downshift::test
