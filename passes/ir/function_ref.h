#pragma once

#include <type_traits>
#include <utility>

namespace downshift::ir {

template <typename Signature>
class FunctionRef;

// A callable that is borrowed for the length of a call, like C++26's std::function_ref.
template <typename Result, typename... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <typename Callable>
    requires std::is_class_v<Callable> &&
                 std::is_invocable_r_v<Result, const Callable&, Arguments...>
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace downshift::ir
