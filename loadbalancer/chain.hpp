#pragma once

#include <cstdint>
#include <vector>

namespace selvage {

/// One item of a chain, with the load of the chain up to it and through it.
struct ChainLink {
  std::int64_t position;
  std::int64_t before;
  std::int64_t after;
};

/// Items in a row, each with a load that is not negative. A cut at position n follows n items.
class Chain {
 public:
  virtual ~Chain() = default;

  virtual std::int64_t size() const = 0;
  /// `position` is at most `size()`.
  virtual std::int64_t load_before(std::int64_t position) const = 0;
  /// The item that takes the chain beyond `load`, which is not negative. If none does, an empty
  /// item at the end. The caller knows that it is at `from` or later.
  virtual ChainLink link_beyond(std::int64_t load, std::int64_t from) const = 0;

  std::int64_t total() const { return load_before(size()); }
};

/// A chain that holds a number for each item.
class ListedChain final : public Chain {
 public:
  explicit ListedChain(std::vector<std::int64_t> loads);

  std::int64_t size() const override { return std::ssize(through_); }
  std::int64_t load_before(std::int64_t position) const override {
    return position == 0 ? 0 : through_[position - 1];
  }
  ChainLink link_beyond(std::int64_t load, std::int64_t from) const override;

 private:
  std::vector<std::int64_t> through_;  // the running load
};

}  // namespace selvage
