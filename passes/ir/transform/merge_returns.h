#pragma once

#include "passes/ir/transform/rewrite.h"

// Leaves a function with at most one return, which lies in no selection or loop. Structured control
// flow can only break out of one loop at a time, so a return inside loops sets a flag:
//
//   for (...) {              do {
//     if (c) return x;         for (...) { if (c) { result = x; done = true; break; } }
//   }                   =>     if (done) break;
//   return y;                  result = y;
//                            } while (false);
//                            return result;
namespace downshift::ir {

Change merge_returns(Function& function);

}  // namespace downshift::ir
