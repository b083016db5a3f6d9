#pragma once

#include <deque>

#include "core/parallel/communicator.hpp"

namespace selvage {

/// One round in which any rank may send to any other, and none knows what it will get. It is the
/// non-blocking consensus of Hoefler, Siebert and Lumsdaine: a rank whose messages have all been
/// taken joins a sum, and when that is complete, nothing is on its way.
class SparseExchange {
 public:
  using Message = std::vector<std::uint64_t>;

  /// A rank may be one round ahead of another, so successive rounds need different tags.
  SparseExchange(const Communicator& ranks, int tag, std::vector<std::int64_t> summands)
      : ranks_(ranks), tag_(tag), sums_(std::move(summands)) {}

  /// Before the first `advance`. A message has at most `Communicator::message_part_bytes`.
  void post(int peer, Message message);
  /// Passes on what has come, and says whether the round is over.
  bool advance(const std::function<void(Message)>& take);
  const std::vector<std::int64_t>& sums() const { return sums_; }

 private:
  const Communicator& ranks_;
  int tag_;
  std::vector<std::int64_t> sums_;
  std::deque<std::pair<Message, Request>> posted_;
  std::optional<Request> summing_;
};

}  // namespace selvage
