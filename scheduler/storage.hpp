#pragma once

#include <selvage/detail/accumulator.hpp>

#include "backend.hpp"

namespace selvage {

/// The memory of one rank: an array for each slot on each of its blocks, where kernels run.
class Storage {
 public:
  /// A reduction's slot. Without a device, the host's pointers are the kernels' too.
  struct Reduced {
    int replicas;
    detail::Word* partial;  ///< Where kernels add: for each replica, one accumulator a component.
    detail::Word* partial_on_host;
    double* result;  ///< Where kernels read.
    double* result_on_host;
    std::int64_t partial_bytes;
  };

  static std::int64_t bytes_needed(const Program& program, const Layout& layout, int rank,
                                   Target::Processor processor);

  /// `poison` fills the arrays with NaN, so that a test notices a point that was never written.
  Storage(const Program& program, const Layout& layout, int rank, const Backend& backend,
          bool poison);

  const detail::Binding& array(int slot, int block) const { return arrays_[slot].at(block); }
  /// The array of one component, as if it were a scalar field.
  detail::Binding array(int slot, int block, int component) const;
  const Reduced& reduced(int slot) const { return reduced_.at(slot); }

  /// Copies one component to the host, x fastest and without gaps. No job may be running.
  void read(const Variable& variable, std::int64_t step, int block, const Box& box, int component,
            void* to) const;

 private:
  void allocate_reduction(int slot);

  const Program* program_;
  const Backend* backend_;
  std::vector<Memory> memory_;
  std::vector<std::map<int, detail::Binding>> arrays_;  // by slot and block
  std::map<int, Reduced> reduced_;
};

/// Binds memory that holds `box` without gaps, from `data` on.
detail::Binding packed(void* data, const Box& box);

}  // namespace selvage
