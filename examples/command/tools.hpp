// The flags for the authors of passes: each is an observer from debug/.
#pragma once

#include <memory>
#include <vector>

#include "regraft/core/graph.hpp"
#include "regraft/rewrite/pipeline.hpp"

#include "request.hpp"

namespace command {

class tools {
 public:
  explicit tools(const request& asked);
  ~tools();

  [[nodiscard]] std::vector<regraft::observer*> observers() const;
  /// For `--explain` and `--verify`.
  void print_findings(const regraft::report& done) const;
  /// For `--report`.
  void write_report(const regraft::graph& model, const regraft::report& done) const;

 private:
  struct parts;

  const request* asked_;
  std::unique_ptr<parts> parts_;
};

}  // namespace command
