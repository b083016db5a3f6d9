// The symmetric matrix of a boundary integral equation, assembled on cores or on GPUs.
#pragma once

#include <selvage/block_low_rank.hpp>
#include <selvage/compression.hpp>
#include <selvage/intrinsics.hpp>

namespace selvage::components::bem {

/// A complex number in a kernel.
struct Parts {
  double real;
  double imaginary;
};

/// The numbers that describe one basis function. Those of many functions are stored number by
/// number, so that a column of the matrix is one vector loop.
struct Fields {
  const double* first;
  std::ptrdiff_t stride;

  SELVAGE_FUNCTION double operator[](int field) const { return first[field * stride]; }
  SELVAGE_FUNCTION Fields operator+(std::ptrdiff_t functions) const {
    return {first + functions, stride};
  }
};

struct NearEntry {
  int row;
  int column;
  Parts value;
};

/// One matrix tile, for a batch.
struct TileWork {
  MatrixBlock block;
  Fields tests;
  Fields sources;
  const NearEntry* near;
  std::int64_t near_count;
  Parts* entries;
};

/// The entry for two functions whose balls do not meet. "far_formula.hpp" makes one from a kernel.
struct FarFormula {
  int fields;
  std::function<void(Fields tests, Fields source, int count, Complex* column)> fill_column;
  Batch<TileWork> assemble;
};

/// It must be owned by a `shared_ptr`, since tasks keep it.
class GalerkinMatrix : public std::enable_shared_from_this<GalerkinMatrix> {
 public:
  GalerkinMatrix(const GalerkinMatrix&) = delete;
  GalerkinMatrix& operator=(const GalerkinMatrix&) = delete;
  virtual ~GalerkinMatrix() = default;

  int size() const { return size_; }
  /// The entries from (row, column) on.
  void fill(int row, int column, MatrixView<Complex> block) const;
  Entries entries() const;
  /// The cores integrate the near entries, while a device computes the others.
  TileAssembly assembly(Flow& flow, int tile) const;

 protected:
  GalerkinMatrix(std::span<const Ball> balls, FarFormula far);

  double& field(int function, int number) {
    return fields_[static_cast<std::size_t>(number) * size_ + function];
  }
  Fields fields(int function) const { return {fields_.data() + function, size_}; }

 private:
  /// Sets the values. Many threads call it at once.
  virtual void integrate(std::span<NearEntry> entries) const = 0;

  std::vector<NearEntry> near_entries(const MatrixBlock& block) const;
  std::array<Vec3, 2> box_of(int first, int count) const;
  Handle<double[]> insert_fields(Flow& flow, int first, int count, int owner) const;
  Handle<NearEntry[]> insert_near(Flow& flow, const MatrixBlock& block, int owner) const;

  int size_;
  FarFormula far_;
  std::vector<double> fields_;
  std::array<std::vector<double>, 3> centres_;
  std::vector<double> radii_;
};

}  // namespace selvage::components::bem
