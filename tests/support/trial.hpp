#pragma once

#include "checks.hpp"
#include "model.hpp"
#include "runtime.hpp"

namespace selvage::test {

/// These two last as long as the test program.
const Communicator& world();
const Backend& backend();

/// Runs a model on all ranks, under a shuffled schedule and on poisoned memory. The seed picks the
/// owner of each patch, the size of the pieces and the number of workers.
class Trial {
 public:
  /// Runs step 0.
  Trial(const Model& model, unsigned seed);

  void advance(int steps = 1, double dt = 1);
  /// Calls `expected(index, component)` for each point of a field that this rank owns.
  void expect_field(const std::string& name, const std::function<double(Int3, int)>& expected);
  std::vector<double> result(const std::string& name);
  Runtime& runtime() { return runtime_; }

 private:
  std::vector<double> values(const Variable& field, int block, const Box& box, int component) const;

  const Model& model_;
  Dice dice_;
  Layout layout_;
  Target target_;
  Plans plans_;
  Runtime runtime_;
  Step newest_;
};

}  // namespace selvage::test
