// A value that knows its rewriter, so that a formula on it can make nodes.
#pragma once

#include "regraft/core/handles.hpp"

namespace regraft {

class rewriter;

/// passes/formulas.hpp puts the operators and functions here, where a term's arguments alone find them.
namespace formulas {

/// Made by `rw[value]`, and good for as long as that rewrite lasts.
class term : public out_port {
 public:
  term(const out_port& value, rewriter& owner) : out_port(value), rw_(&owner) {}

  [[nodiscard]] rewriter& rw() const { return *rw_; }

 private:
  rewriter* rw_;
};

}  // namespace formulas

using formulas::term;

}  // namespace regraft
