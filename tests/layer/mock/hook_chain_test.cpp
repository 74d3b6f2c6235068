// How the hooks of several features share a command.

#include "layer/core/hook_chain.h"

#include <gtest/gtest.h>

#include <array>

namespace downshift::layer {
namespace {

// The chain never calls a function, so any distinct addresses will do.
template <int Number>
void stand_in() {
  ADD_FAILURE() << Number;
}

constexpr PFN_vkVoidFunction of_driver = stand_in<1>;
constexpr PFN_vkVoidFunction outer = stand_in<2>;
constexpr PFN_vkVoidFunction inner = stand_in<3>;
constexpr PFN_vkVoidFunction supplier = stand_in<4>;

Hook wrapping(const char* command, PFN_vkVoidFunction function) {
  return {command, function, nullptr, Hook::Role::wraps};
}

Hook supplying(const char* command) {
  return {command, supplier, nullptr, Hook::Role::supplies};
}

// The driver has only vkPresent.
HookChain chain_of(std::span<const Hook> hooks, PFN_vkVoidFunction unneeded = nullptr) {
  return {hooks, [&](const Hook& hook) { return hook.function != unneeded; },
          [](std::string_view name) { return name == "vkPresent" ? of_driver : nullptr; }};
}

TEST(HookChain, RunsHooksInOrderAndThenTheDriver) {
  const std::array hooks = {wrapping("vkPresent", outer), wrapping("vkPresent", inner)};
  const HookChain chain = chain_of(hooks);
  EXPECT_EQ(chain.first_hook("vkPresent"), outer);
  EXPECT_EQ(chain[0].next, inner);
  EXPECT_EQ(chain[1].next, of_driver);
  EXPECT_TRUE(chain[0].is_active && chain[1].is_active);
}

// vkGetInstanceProcAddr may have handed it out, so it must still know the way on.
TEST(HookChain, PassesOverAHookThatIsNotNeeded) {
  const std::array hooks = {wrapping("vkPresent", outer), wrapping("vkPresent", inner)};
  const HookChain without_outer = chain_of(hooks, outer);
  EXPECT_EQ(without_outer.first_hook("vkPresent"), inner);
  EXPECT_FALSE(without_outer[0].is_active);
  EXPECT_EQ(without_outer[0].next, inner);
  EXPECT_EQ(chain_of(hooks, inner)[0].next, of_driver);
}

TEST(HookChain, OffersNoCommandThatTheDriverLacks) {
  const std::array hooks = {wrapping("vkAbsent", outer)};
  EXPECT_EQ(chain_of(hooks).first_hook("vkAbsent"), nullptr);
}

TEST(HookChain, SuppliesAMissingCommandBeneathEveryOtherHook) {
  const std::array hooks = {supplying("vkAbsent"), wrapping("vkAbsent", outer)};
  const HookChain chain = chain_of(hooks);
  EXPECT_EQ(chain.first_hook("vkAbsent"), outer);
  EXPECT_EQ(chain[1].next, supplier);
  EXPECT_EQ(chain_of(hooks, supplier).first_hook("vkAbsent"), nullptr);
}

TEST(HookChain, PrefersTheDriversOwnCommand) {
  const std::array hooks = {wrapping("vkPresent", outer), supplying("vkPresent")};
  const HookChain chain = chain_of(hooks);
  EXPECT_EQ(chain[0].next, of_driver);
  EXPECT_FALSE(chain[1].is_active);
}

}  // namespace
}  // namespace downshift::layer
