#include "scheduler/flow/inserter.hpp"
#include "scheduler/flow/saved_texts.hpp"

namespace selvage {

void Flow::local(const std::function<void(Flow&)>& function) {
  FiberTasks* fiber_tasks = FiberTasks::present();
  if (fiber_tasks == nullptr) {
    throw std::logic_error(
        "Flow::local is called outside a task on the cores. Call it in a general or an inserted "
        "one.");
  }
  const FlowSetting setting;
  FlowEngine engine(*fiber_tasks, setting,
                    {FiberTasks::fiber_task_of(*FiberTasks::present_fiber_state()).step});
  detail::Inserter::run(engine, function);
}

int Flow::rank() const { return inserter_->rank(); }
int Flow::ranks() const { return inserter_->ranks(); }
int Flow::workers() const { return inserter_->engine().fiber_tasks().workers(); }
int Flow::devices() const { return inserter_->engine().devices(); }
int Flow::ranks_on_node() const { return inserter_->engine().setting().ranks_on_node; }
std::int64_t Flow::step() const { return inserter_->engine().step().number; }

std::int64_t Flow::device_memory() {
  return inserter_->apply([&] { return inserter_->least_device_memory(); });
}

std::shared_ptr<detail::Datum> Flow::add(std::string name, int owner, std::size_t size,
                                         std::size_t element_bytes,
                                         const detail::ObjectType* type) {
  return inserter_->apply(
      [&] { return inserter_->create(std::move(name), owner, size, element_bytes, type); });
}

void Flow::add(const Insertion& insertion, detail::InsertedBody body,
               std::span<const detail::DataUse> uses) {
  inserter_->apply([&] { inserter_->insert(insertion, std::move(body), uses); });
}

void Flow::drop(detail::Datum* datum) {
  inserter_->apply([&] { inserter_->drop_copies(datum); });
}

void Flow::set_window(int tasks) {
  inserter_->apply([&] { inserter_->set_window(tasks); });
}

void Flow::save(const std::string& name, std::string text) {
  inserter_->apply([&] {
    SavedTexts* texts = inserter_->engine().setting().texts;
    if (texts == nullptr) {
      throw std::logic_error("a local flow cannot save '" + name + "'. Use `tasks.flow`.");
    }
    if (rank() == 0) texts->add(step(), name, std::move(text));
  });
}

std::function<void()> Flow::progress_report(std::string what, double fraction) const {
  return [&show = inserter_->engine().setting().show_progress, what = std::move(what), fraction] {
    if (show) show(what, fraction);
  };
}

void Flow::wait() {
  inserter_->apply([&] { inserter_->wait(); });
}

void Flow::finish() { inserter_->finish(); }

}  // namespace selvage
