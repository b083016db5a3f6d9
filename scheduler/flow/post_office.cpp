#include "scheduler/flow/post_office.hpp"

#include <fmt/format.h>

namespace selvage {
namespace {

constexpr int notice_tag = 0;
/// A look tests only so many messages, in turn, since a rank that is ahead may have thousands.
constexpr std::size_t most_tested_at_once = 64;

std::string message_in_words(const Chore& chore) {
  return fmt::format("'{}' {} rank {}", chore.needs.front().replica->name,
                     chore.kind == Chore::Kind::send ? "to" : "from", chore.peer);
}

}  // namespace

PostOffice::PostOffice(Chores& chores, const FlowSetting& setting, const Step& step)
    : chores_(chores), setting_(setting), step_(step) {}

/// If the run is ending in failure, MPI may still use the memory of the messages under way.
PostOffice::~PostOffice() {
  if (under_way_.empty()) return;
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): the run is ending anyway
  static auto* const abandoned = new std::list<Delivery>;
  abandoned->splice(abandoned->end(), under_way_);
}

void PostOffice::start(Chore& chore) {
  if (chore.kind == Chore::Kind::send) {
    send(chore);
  } else if (const auto notice = unexpected_.extract({chore.peer, chore.sequence})) {
    receive(chore, notice.mapped());
  } else {
    unannounced_.emplace(Key{chore.peer, chore.sequence}, &chore);
  }
}

void PostOffice::send(Chore& chore) {
  const Communicator& ranks = *setting_.ranks;
  Delivery& delivery = under_way_.emplace_front(
      Delivery{&chore, {ranks.rank(), chore.sequence, chore.datum, 0, notice_tag}});
  if (!chores_.skips()) {
    const Replica& replica = *chore.needs.front().replica;
    if (free_tags_.empty()) free_tags_.push_back(++tags_);
    delivery.notice.tag = free_tags_.back();
    delivery.notice.bytes = replica.bytes;
    delivery.memory = replica.on_host;
    // It ends only once it has been matched, after which its tag is free.
    ranks.offer(replica.host_bytes(), chore.peer, free_tags_.back(), delivery.payload);
    free_tags_.pop_back();
  }
  ranks.send(std::as_bytes(std::span(&delivery.notice, 1)), chore.peer, notice_tag,
             delivery.announcement);
  ++setting_.tally->messages;
}

void PostOffice::receive(Chore& chore, const Notice& notice) {
  Replica& replica = *chore.needs.front().replica;
  const bool has_data = notice.tag != notice_tag;
  if (notice.datum != chore.datum || (has_data && replica.stock && notice.bytes != replica.bytes)) {
    throw std::runtime_error(fmt::format(
        "other data has come in place of {}. Make the same calls of the flow on all ranks.",
        message_in_words(chore)));
  }
  Delivery& delivery = under_way_.emplace_front(Delivery{&chore, notice});
  if (!has_data) {
    chores_.skip();
    return;
  }
  if (replica.stock) {
    replica.make_room_on_host();
  } else {
    replica.adopt(std::vector<std::byte>(notice.bytes));
  }
  delivery.memory = replica.on_host;
  setting_.ranks->receive(replica.host_bytes(), chore.peer, static_cast<int>(notice.tag),
                          delivery.payload);
}

/// While none is expected, a notice may belong to the next flow.
void PostOffice::take_notices() {
  while (!unannounced_.empty()) {
    const auto words = setting_.ranks->take_offer(notice_tag);
    if (!words) return;
    Notice notice{};
    std::memcpy(&notice, words->data(), sizeof notice);
    const Key key{notice.sender, notice.sequence};
    if (const auto chore = unannounced_.extract(key)) {
      receive(*chore.mapped(), notice);
    } else {
      unexpected_.emplace(key, notice);
    }
  }
}

bool PostOffice::advance() {
  take_notices();
  const std::size_t before = under_way_.size();
  for (std::size_t tested = 0; tested < std::min(before, most_tested_at_once); ++tested) {
    Delivery& delivery = under_way_.front();
    if (!delivery.announcement.test() || !delivery.payload.test()) {
      under_way_.splice(under_way_.end(), under_way_, under_way_.begin());
      continue;
    }
    Chore& chore = *delivery.chore;
    finish(delivery);
    under_way_.pop_front();
    chores_.complete(chore);
  }
  return under_way_.size() < before;
}

void PostOffice::finish(const Delivery& delivery) {
  const bool is_send = delivery.chore->kind == Chore::Kind::send;
  if (is_send && delivery.notice.tag != notice_tag) {
    free_tags_.push_back(static_cast<int>(delivery.notice.tag));
  }
  if (!step_.timed) return;
  const int label = setting_.timeline->number_of(
      {fmt::format("{} rank {}", is_send ? "send to" : "receive from", delivery.chore->peer),
       Activity::message});
  setting_.timeline->add({delivery.start, seconds_now(), step_.number, label, Span::network, 0});
}

std::string PostOffice::awaited() const {
  const Chore* earliest = nullptr;
  const auto consider = [&](const Chore* chore) {
    if (earliest == nullptr || chore->number < earliest->number) earliest = chore;
  };
  for (const auto& [key, chore] : unannounced_) consider(chore);
  for (const Delivery& delivery : under_way_) consider(delivery.chore);
  return earliest != nullptr ? message_in_words(*earliest) : "";
}

}  // namespace selvage
