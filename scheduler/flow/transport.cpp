#include "scheduler/flow/transport.hpp"

#include <fmt/format.h>

namespace selvage {
namespace {

constexpr int notice_tag = 0;
/// A look tests only so many messages, in turn, since a rank that is ahead may have thousands.
constexpr std::size_t most_tested_at_once = 64;

std::string message_in_words(const FlowTask& flow_task) {
  return fmt::format("'{}' {} rank {}", flow_task.needs.front().local_copy->name,
                     flow_task.kind == FlowTask::Kind::send ? "to" : "from", flow_task.peer);
}

}  // namespace

FlowTransport::FlowTransport(DependencyTracker& tracker, const FlowSetting& setting,
                             const Step& step)
    : tracker_(tracker), setting_(setting), step_(step) {}

/// If the run is ending in failure, MPI may still use the memory of the messages under way.
FlowTransport::~FlowTransport() {
  if (under_way_.empty()) return;
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): the run is ending anyway
  static auto* const abandoned = new std::list<Delivery>;
  abandoned->splice(abandoned->end(), under_way_);
}

void FlowTransport::start(FlowTask& flow_task) {
  if (flow_task.kind == FlowTask::Kind::send) {
    send(flow_task);
  } else if (const auto notice = unexpected_.extract({flow_task.peer, flow_task.sequence})) {
    receive(flow_task, notice.mapped());
  } else {
    unannounced_.emplace(Key{flow_task.peer, flow_task.sequence}, &flow_task);
  }
}

void FlowTransport::send(FlowTask& flow_task) {
  const Communicator& ranks = *setting_.ranks;
  Delivery& delivery = under_way_.emplace_front(
      Delivery{&flow_task, {ranks.rank(), flow_task.sequence, flow_task.datum, 0, notice_tag}});
  if (!tracker_.skips()) {
    const LocalCopy& local_copy = *flow_task.needs.front().local_copy;
    if (free_tags_.empty()) free_tags_.push_back(++tags_);
    delivery.notice.tag = free_tags_.back();
    delivery.notice.bytes = local_copy.bytes;
    delivery.memory = local_copy.on_host;
    // It ends only once it has been matched, after which its tag is free.
    ranks.offer(local_copy.host_bytes(), flow_task.peer, free_tags_.back(), delivery.payload);
    free_tags_.pop_back();
  }
  ranks.send(std::as_bytes(std::span(&delivery.notice, 1)), flow_task.peer, notice_tag,
             delivery.announcement);
  ++setting_.tally->messages;
}

void FlowTransport::receive(FlowTask& flow_task, const Notice& notice) {
  LocalCopy& local_copy = *flow_task.needs.front().local_copy;
  const bool has_data = notice.tag != notice_tag;
  if (has_data && local_copy.size == LocalCopy::Size::bound)
    local_copy.shrink(std::min(notice.bytes, local_copy.bytes));
  if (notice.datum != flow_task.datum ||
      (has_data && local_copy.allocator && notice.bytes != local_copy.bytes)) {
    throw std::runtime_error(fmt::format(
        "other data has come in place of {}. Make the same calls of the flow on all ranks.",
        message_in_words(flow_task)));
  }
  Delivery& delivery = under_way_.emplace_front(Delivery{&flow_task, notice});
  if (!has_data) {
    tracker_.skip();
    return;
  }
  if (local_copy.allocator) {
    local_copy.make_room_on_host();
  } else {
    local_copy.adopt(std::vector<std::byte>(notice.bytes));
  }
  delivery.memory = local_copy.on_host;
  setting_.ranks->receive(local_copy.host_bytes(), flow_task.peer, static_cast<int>(notice.tag),
                          delivery.payload);
}

/// While none is expected, a notice may belong to the next flow.
void FlowTransport::take_notices() {
  while (!unannounced_.empty()) {
    const auto words = setting_.ranks->take_offer(notice_tag);
    if (!words) return;
    Notice notice{};
    std::memcpy(&notice, words->data(), sizeof notice);
    const Key key{notice.sender, notice.sequence};
    if (const auto flow_task = unannounced_.extract(key)) {
      receive(*flow_task.mapped(), notice);
    } else {
      unexpected_.emplace(key, notice);
    }
  }
}

bool FlowTransport::advance() {
  take_notices();
  const std::size_t before = under_way_.size();
  for (std::size_t tested = 0; tested < std::min(before, most_tested_at_once); ++tested) {
    Delivery& delivery = under_way_.front();
    if (!delivery.announcement.test() || !delivery.payload.test()) {
      under_way_.splice(under_way_.end(), under_way_, under_way_.begin());
      continue;
    }
    FlowTask& flow_task = *delivery.flow_task;
    finish(delivery);
    under_way_.pop_front();
    tracker_.complete(flow_task);
  }
  return under_way_.size() < before;
}

void FlowTransport::finish(const Delivery& delivery) {
  const bool is_send = delivery.flow_task->kind == FlowTask::Kind::send;
  if (is_send && delivery.notice.tag != notice_tag) {
    free_tags_.push_back(static_cast<int>(delivery.notice.tag));
  }
  if (!step_.timed) return;
  const int label = setting_.timeline->number_of(
      {fmt::format("{} rank {}", is_send ? "send to" : "receive from", delivery.flow_task->peer),
       Activity::message});
  setting_.timeline->add({delivery.start, seconds_now(), step_.number, label, Span::network, 0});
}

std::string FlowTransport::awaited() const {
  const FlowTask* earliest = nullptr;
  const auto consider = [&](const FlowTask* flow_task) {
    if (earliest == nullptr || flow_task->number < earliest->number) earliest = flow_task;
  };
  for (const auto& [key, flow_task] : unannounced_) consider(flow_task);
  for (const Delivery& delivery : under_way_) consider(delivery.flow_task);
  return earliest != nullptr ? message_in_words(*earliest) : "";
}

}  // namespace selvage
