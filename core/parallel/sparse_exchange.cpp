#include "core/parallel/sparse_exchange.hpp"

namespace selvage {

void SparseExchange::post(int peer, Message message) {
  auto& [words, request] = posted_.emplace_back(std::move(message), Request{});
  ranks_.offer(std::as_bytes(std::span(words)), peer, tag_, request);
}

bool SparseExchange::advance(const std::function<void(Message)>& take) {
  if (ranks_.size() == 1) return true;
  while (std::optional<Message> message = ranks_.take_offer(tag_)) take(*std::move(message));
  while (!posted_.empty() && posted_.front().second.test()) posted_.pop_front();
  if (!posted_.empty()) return false;
  if (!summing_) ranks_.start_sum(sums_, summing_.emplace());
  return summing_->test();
}

}  // namespace selvage
