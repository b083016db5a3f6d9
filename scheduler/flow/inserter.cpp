#include "scheduler/flow/inserter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "scheduler/flow/resizing.hpp"

namespace selvage::detail {
namespace {

/// The first that is written, or else the first.
const Datum* leading_datum(std::span<const DataUse> uses) {
  const auto written = std::find_if(uses.begin(), uses.end(), std::mem_fn(&DataUse::writes));
  if (written != uses.end()) return written->datum;
  const auto named = std::find_if(uses.begin(), uses.end(), std::mem_fn(&DataUse::reads));
  return named != uses.end() ? named->datum : nullptr;
}

bool is_scratch(const DataUse& use) { return use.room && !use.writes; }

std::int64_t bytes_of(const std::string& name, std::size_t size, std::size_t element_bytes) {
  if (element_bytes > 0 && size > (std::size_t{1} << 56) / element_bytes) {
    throw std::invalid_argument(
        fmt::format("'{}' has {} elements, which no memory holds. Check its size.", name, size));
  }
  return static_cast<std::int64_t>(size * element_bytes);
}

}  // namespace

Inserter::Inserter(FlowEngine& engine) : engine_(engine), ranks_(engine.setting().ranks) {}

void Inserter::run(FlowEngine& engine, const std::function<void(Flow&)>& function) {
  Inserter inserter(engine);
  std::exception_ptr thrown;
  try {
    Flow flow(inserter);
    function(flow);
    inserter.finish();
  } catch (...) {
    thrown = std::current_exception();
  }
  engine.halt();
  // A handle may outlast the flow, but its memory must not outlast the backend.
  for (const std::weak_ptr<Datum>& each : inserter.data_) {
    const std::shared_ptr<Datum> datum = each.lock();
    if (!datum) continue;
    datum->flow = nullptr;
    datum->local_copy.reset();
  }
  if (thrown) std::rethrow_exception(thrown);
}

void Inserter::check_caller() const {
  if (FiberTasks::present_fiber_state() != fiber_state_ || FiberTasks::present_depth() != depth_) {
    throw std::logic_error(
        "a flow is called from within a task or a group. Use Flow::local or a Group there.");
  }
  if (failure_) std::rethrow_exception(failure_);
}

void Inserter::check(const Datum* datum, const std::string& user) const {
  if (datum == nullptr) {
    throw std::invalid_argument(fmt::format("{} gets an empty handle. Create it first.", user));
  }
  if (datum->flow == this) return;
  throw std::invalid_argument(fmt::format(
      "{} gets '{}', which belongs to another flow. Create it in this one.", user, datum->name));
}

void Inserter::digest(std::int64_t value) {
  digest_ = (std::rotl(digest_, 23) + static_cast<std::uint64_t>(value) + 1) * 0x9e3779b97f4a7c15;
}

std::shared_ptr<Datum> Inserter::create(std::string name, int owner, std::size_t size,
                                        std::size_t element_bytes, const ObjectType* type) {
  if (owner < 0 || owner >= ranks()) {
    throw std::invalid_argument(
        fmt::format("'{}' has the owner {}. Use a rank from 0 to {}.", name, owner, ranks() - 1));
  }
  const std::int64_t bytes = bytes_of(name, size, element_bytes);
  auto datum =
      std::make_shared<Datum>(Datum{this, std::move(name), created_++, owner, bytes, type});
  digest(owner);
  digest(bytes);
  if (data_.size() == data_.capacity()) {
    std::erase_if(data_, std::mem_fn(&std::weak_ptr<Datum>::expired));
    data_.reserve(2 * data_.size());
  }
  data_.push_back(datum);
  // Pinning at the first eviction would hold the device up.
  if (owner == rank() && type == nullptr && engine_.devices() > 0) {
    datum->local_copy = new_local_copy(*datum);
    if (engine_.allocator()->pool_bytes() > device_memory_) datum->local_copy->make_room_on_host();
  }
  return datum;
}

std::shared_ptr<LocalCopy> Inserter::new_local_copy(const Datum& datum) const {
  return std::make_shared<LocalCopy>(
      datum.name, datum.bytes, datum.type == nullptr ? engine_.allocator() : nullptr, datum.type,
      datum.is_resized ? LocalCopy::Size::bound : LocalCopy::Size::fixed);
}

const TaskKind& Inserter::kind_called(const std::string& name) {
  const auto [entry, is_new] = kinds_.try_emplace(name);
  if (!is_new) return entry->second;
  Account account = account_;  // A local flow's time counts as its caller's.
  if (Timeline* timeline = engine_.setting().timeline;
      timeline != nullptr && engine_.step().timed) {
    account = {timeline, engine_.step().number, timeline->number_of({name, Activity::task})};
  }
  FiberTasks& fiber_tasks = engine_.fiber_tasks();
  return entry->second = {fiber_tasks.lasting(name),
                          fiber_tasks.lasting(fmt::format("inserted task '{}'", name)), account};
}

int Inserter::rank_for(const Insertion& insertion, std::span<const DataUse> uses) const {
  const Datum* leader = leading_datum(uses);
  if (!insertion.rank && leader != nullptr) return leader->owner;
  if (insertion.rank && *insertion.rank >= 0 && *insertion.rank < ranks()) return *insertion.rank;
  throw std::invalid_argument(fmt::format(
      "inserted task '{}' has {}. Give it a rank from 0 to {}.", insertion.name,
      insertion.rank ? fmt::format("the rank {}", *insertion.rank) : "no handle", ranks() - 1));
}

FlowTask Inserter::task(const Insertion& insertion, InsertedBody body,
                        std::vector<FlowTask::Need> needs) {
  std::vector<int> parameters(needs.size());
  std::iota(parameters.begin(), parameters.end(), 0);
  return {.kind = FlowTask::Kind::task,
          .needs = std::move(needs),
          .task = &kind_called(insertion.name),
          .body = std::move(body),
          .parameters = std::move(parameters),
          .priority = insertion.priority,
          .runs = engine_.devices() > 0 ? insertion.runs : Runs::on_cores,
          .urgent = insertion.urgent};
}

void Inserter::check_uses(const Insertion& insertion, std::span<const DataUse> uses) {
  const std::string& title = *kind_called(insertion.name).title;
  for (const DataUse& use : uses) {
    if (use.room) digest(bytes_of(insertion.name, use.room->size, use.room->element_bytes));
    if (is_scratch(use)) continue;
    check(use.datum, title);
    if (use.datum->type != nullptr && insertion.runs != Runs::on_cores) {
      throw std::invalid_argument(
          fmt::format("{} may run on a device, but '{}' is an object. Use an array, or the cores.",
                      title, use.datum->name));
    }
    if (use.datum->is_resized && !use.reads && !use.room) {
      throw std::invalid_argument(
          fmt::format("{} writes '{}', whose size a task has chosen. Use write_up_to or modify.",
                      title, use.datum->name));
    }
    digest(4 * use.datum->number + (use.reads ? 2 : 0) + (use.writes ? 1 : 0));
  }
}

void Inserter::insert(const Insertion& insertion, InsertedBody body,
                      std::span<const DataUse> uses) {
  check_uses(insertion, uses);
  const int runner = rank_for(insertion, uses);
  digest(runner);
  ++insertions_;
  for (const DataUse& use : uses) {
    if (use.reads) bring(*use.datum, runner, insertion);
  }
  for (const DataUse& use : uses) {
    if (use.writes && !use.room) give_to(*use.datum, runner);
  }
  std::vector<std::shared_ptr<LocalCopy>> used(uses.size());
  if (runner == rank()) used = add_own(task(insertion, std::move(body), {}), uses);
  for (std::size_t n = 0; n < uses.size(); ++n) {
    const DataUse& use = uses[n];
    if (use.room && use.writes)
      resize(*use.datum, *use.room, std::move(used[n]), runner, insertion);
  }
}

std::vector<std::shared_ptr<LocalCopy>> Inserter::add_own(FlowTask flow_task,
                                                          std::span<const DataUse> uses) {
  const auto& allocator = flow_task.runs == Runs::on_cores ? unpinned_ : engine_.allocator();
  std::vector<std::shared_ptr<LocalCopy>> used;
  for (const DataUse& use : uses) {
    const std::string* array = use.writes ? &use.datum->name : nullptr;
    used.push_back(use.room ? new_room(array, *use.room, allocator) : use.datum->local_copy);
    flow_task.add_parameter({used.back(), use.reads, use.writes || use.room});
  }
  if (const Datum* leader = leading_datum(uses)) flow_task.datum = leader->number;
  flow_task.data = std::max<std::int64_t>(created_, 1);
  if (FlowTally* tally = engine_.setting().tally) ++tally->tasks;
  add(std::move(flow_task));
  return used;
}

void Inserter::resize(Datum& datum, DataUse::Room most, std::shared_ptr<LocalCopy> room, int runner,
                      Insertion cause) {
  datum.bytes = bytes_of(datum.name, most.size, most.element_bytes);
  datum.is_resized = true;
  datum.local_copy.reset();
  give_to(datum, runner);
  if (runner != rank()) return;
  cause.name = "resize";
  FlowTask flow_task =
      task(cause, {}, {{datum.local_copy, false, true}, {std::move(room), true, false}});
  flow_task.datum = datum.number;
  flow_task.data = created_;
  add(as_resizing(std::move(flow_task), most));
}

void Inserter::give_to(Datum& datum, int holder) const {
  datum.holders.assign(1, holder);
  if (holder != rank()) {
    datum.local_copy.reset();
  } else if (!datum.local_copy) {
    datum.local_copy = new_local_copy(datum);
  }
}

void Inserter::bring(Datum& datum, int to, const Insertion& cause) {
  std::vector<int>& holders = datum.holders;
  if (holders.empty()) {
    give_to(datum, to);
    if (to != rank()) return;
    const auto clear = [](Site& /*site*/, std::span<const UsedMemory> memory, void* /*items*/) {
      std::ranges::fill(memory[0].as<std::byte>(), std::byte{});
    };
    add(task({.name = "clear", .priority = cause.priority, .urgent = cause.urgent}, {clear},
             {{datum.local_copy, false, true}}));
    return;
  }
  if (std::find(holders.begin(), holders.end(), to) != holders.end()) return;
  // A binomial tree, which grows as the readers turn up.
  const int from = holders[holders.size() - std::bit_floor(holders.size())];
  holders.push_back(to);
  if (from == rank()) send(datum, to);
  if (to == rank()) receive(datum, from);
}

void Inserter::send(const Datum& datum, int to) {
  std::shared_ptr<LocalCopy> sent = datum.local_copy;
  if (datum.type != nullptr) {
    sent = std::make_shared<LocalCopy>(datum.name, 0, nullptr, nullptr);
    const auto pack = [type = datum.type, packed = sent.get()](
                          Site& /*site*/, std::span<const UsedMemory> memory, void* /*items*/) {
      packed->adopt(type->pack(memory[0].data));
    };
    add(task({.name = "pack", .urgent = true}, {pack},
             {{datum.local_copy, true, false}, {sent, false, true}}));
  }
  add({.kind = FlowTask::Kind::send,
       .needs = {{sent, true, false}},
       .datum = datum.number,
       .peer = to,
       .sequence = sent_[to]++});
}

void Inserter::receive(Datum& datum, int from) {
  std::shared_ptr<LocalCopy> received = datum.local_copy = new_local_copy(datum);
  if (datum.type != nullptr)
    received = std::make_shared<LocalCopy>(datum.name, 0, nullptr, nullptr);
  add({.kind = FlowTask::Kind::receive,
       .needs = {{received, false, true}},
       .datum = datum.number,
       .peer = from,
       .sequence = received_[from]++});
  if (datum.type == nullptr) return;
  const auto unpack = [type = datum.type, packed = received.get()](
                          Site& /*site*/, std::span<const UsedMemory> memory, void* /*items*/) {
    type->unpack(memory[0].data, packed->host_bytes());
  };
  add(task({.name = "unpack", .urgent = true}, {unpack},
           {{datum.local_copy, false, true}, {received, true, false}}));
}

void Inserter::drop_copies(Datum* datum) {
  check(datum, "drop_copies");
  digest(-datum->number);
  if (datum->holders.empty()) return;
  bring(*datum, datum->owner, {});
  give_to(*datum, datum->owner);
}

void Inserter::set_window(int tasks) {
  if (tasks < 1)
    throw std::invalid_argument(fmt::format("the window is {}. Use 1 or more.", tasks));
  window_ = tasks;
}

/// Windows cannot deadlock: the earliest unfinished flow task of all has room on the ranks that it
/// joins.
void Inserter::add(FlowTask flow_task) {
  DependencyTracker& tracker = engine_.tracker();
  const int most = flow_task.kind == FlowTask::Kind::send
                       ? std::min(window_, FlowTransport::most_sends)
                       : window_;
  if (tracker.unfinished() >= most || engine_.fiber_tasks().is_stopped()) {
    yield_until([&] { return tracker.unfinished() < most; });
  }
  flow_task.insertion = insertions_;
  tracker.add(std::move(flow_task));
}

void Inserter::agree_on_max(std::span<std::int64_t> values) const {
  if (ranks() == 1) return;
  std::vector<std::int64_t>& buffer = engine_.agreement();
  buffer.assign(values.begin(), values.end());
  Request request;
  ranks_->start_max(buffer, request);
  yield_until([&] { return request.test(); });
  std::copy(buffer.begin(), buffer.end(), values.begin());
}

void Inserter::check_ranks_agree(std::int64_t call) {
  digest(call);
  const auto own = static_cast<std::int64_t>(digest_);
  std::array extremes{own, ~own};
  agree_on_max(extremes);
  if (extremes[0] != ~extremes[1]) {
    throw std::logic_error(
        "the ranks have created or inserted different things. Make the same calls of the flow on "
        "all ranks.");
  }
}

std::int64_t Inserter::least_device_memory() {
  constexpr std::int64_t none = std::numeric_limits<std::int64_t>::min();
  check_ranks_agree(2);
  std::array negated{engine_.devices() > 0 ? -engine_.device_memory() : none};
  agree_on_max(negated);
  return negated[0] == none ? 0 : -negated[0];
}

void Inserter::wait() {
  check_ranks_agree(1);
  yield_until([&tracker = engine_.tracker()] { return tracker.unfinished() == 0; });
  pass_on_failure();
}

void Inserter::finish() {
  // Only before a `TaskFailed` have all messages arrived. After another error, the next flow would
  // take those of this one for its own.
  try {
    if (failure_) std::rethrow_exception(failure_);
  } catch (const TaskFailed&) {
    return;
  }
  apply([this] { wait(); });
}

void Inserter::pass_on_failure() const {
  constexpr std::int64_t none = std::numeric_limits<std::int64_t>::min();
  const std::optional<DependencyTracker::Failure> failure = engine_.tracker().failure();
  const std::int64_t own = failure ? -(failure->insertion * ranks() + rank()) : none;
  std::array earliest{own};
  agree_on_max(earliest);
  if (earliest[0] == none) return;

  std::string text;
  if (failure && own == earliest[0]) {
    text = fmt::format("{}{}: {}", failure->task,
                       ranks() > 1 ? fmt::format(" on rank {}", rank()) : "", failure->cause);
  }
  std::array<std::int64_t, 1> length{std::ssize(text)};
  agree_on_max(length);
  std::vector<std::int64_t> letters(text.begin(), text.end());
  letters.resize(length[0], none);
  agree_on_max(letters);
  throw TaskFailed(std::string(letters.begin(), letters.end()));
}

}  // namespace selvage::detail
