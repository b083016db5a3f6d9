// A block as the bytes of a message.
#include <array>
#include <cstring>

#include "dense/compression/block.hpp"

namespace selvage::compression {
namespace {

/// Calls `visit` on all that a block holds itself, in one order for both directions.
template <class SomeBlock, class Visit>
void visit_members(SomeBlock& block, const Visit& visit) {
  visit(block.rows);
  visit(block.columns);
  visit(block.is_leaf);
  visit(block.is_diagonal);
  visit(block.allowance);
  visit(block.truncated_rank);
  visit(block.full);
  visit(block.low.u);
  visit(block.low.v);
  visit(block.quarters);
}

struct Packer {
  std::vector<std::byte>* bytes;

  void put(const void* data, std::size_t size) const {
    const auto* first = static_cast<const std::byte*>(data);
    bytes->insert(bytes->end(), first, first + size);
  }
  template <class Number>
  void operator()(const Number& number) const {
    put(&number, sizeof(number));
  }
  void operator()(const Matrix& matrix) const {
    (*this)(std::array{matrix.rows(), matrix.columns()});
    put(matrix.view().data, matrix.bytes());
  }
  void operator()(const std::vector<Block>& quarters) const {
    (*this)(quarters.size());
    for (const Block& each : quarters) visit_members(each, *this);
  }
};

struct Unpacker {
  std::span<const std::byte>* bytes;

  void take(void* data, std::size_t size) const {
    if (size > 0) std::memcpy(data, bytes->data(), size);
    *bytes = bytes->subspan(size);
  }
  template <class Number>
  void operator()(Number& number) const {
    take(&number, sizeof(number));
  }
  void operator()(Matrix& matrix) const {
    std::array<int, 2> shape{};
    (*this)(shape);
    matrix = Matrix(shape[0], shape[1]);
    take(matrix.view().data, matrix.bytes());
  }
  void operator()(std::vector<Block>& quarters) const {
    std::size_t count = 0;
    (*this)(count);
    quarters.resize(count);
    for (Block& each : quarters) visit_members(each, *this);
  }
};

}  // namespace

std::vector<std::byte> Block::pack() const {
  std::vector<std::byte> packed;
  packed.reserve(bytes() + bytes() / 64);  // The shapes take far less than the values.
  visit_members(*this, Packer{&packed});
  return packed;
}

void Block::unpack(std::span<const std::byte> bytes) { visit_members(*this, Unpacker{&bytes}); }

}  // namespace selvage::compression
