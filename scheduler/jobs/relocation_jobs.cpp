#include "scheduler/jobs/relocation_jobs.hpp"

#include "scheduler/launch/binding.hpp"

namespace selvage {
namespace {

int label_in(const JobContext& context) {
  return context.timeline.number_of({"relocate", Activity::ghosts});
}

void start_exchange(const Step& step, bool has_births, const JobContext& context) {
  // Within a step, a kernel may be using the helpers.
  ThreadPool* creators = step.number == 0 ? context.helpers : &ThreadPool::serial();
  context.relocation.start(context.storage.particles(),
                           during(frame_on(context.layout.level().grid(), Centring::cell), step),
                           has_births ? creators : nullptr);
}

class RelocationJob final : public Job {
 public:
  RelocationJob(const Node& node, const JobContext& context)
      : node_(node), context_(context), label_(label_in(context)) {}

  bool start(const Step& step, int worker) override {
    watch_ = {};
    const WorkerSpan span(context_.timeline, step, label_, worker);
    particles::Store& store = context_.storage.particles();
    if (node_.kind == Node::Kind::exchange_particles) start_exchange(step, true, context_);
    for (const Piece& piece : node_.pieces) {
      if (node_.kind == Node::Kind::pack_particles) store.pack(piece.block, step.number);
      if (node_.kind == Node::Kind::sort_particles) store.sort(piece.block, step.number);
    }
    return test(step);
  }

  bool test(const Step& /*step*/) override {
    if (node_.kind == Node::Kind::exchange_particles && !context_.relocation.advance())
      return false;
    context_.relocation.add_seconds(watch_.seconds());
    return true;
  }

 private:
  const Node& node_;
  const JobContext& context_;
  int label_;
  Stopwatch watch_;
};

}  // namespace

std::unique_ptr<Job> make_relocation_job(const Node& node, const JobContext& context) {
  return std::make_unique<RelocationJob>(node, context);
}

void relocate_now(const Step& step, bool has_births, int lane, const JobContext& context,
                  const std::function<void(const std::function<bool()>&)>& wait_for) {
  const Stopwatch watch;
  const WorkerSpan span(context.timeline, {.number = step.number, .timed = context.options.tracing},
                        label_in(context), lane);
  particles::Store& store = context.storage.particles();
  for (const int block : store.blocks()) store.pack(block, step.number);
  start_exchange(step, has_births, context);
  wait_for([&] { return context.relocation.advance(); });
  for (const int block : store.blocks()) store.sort(block, step.number);
  context.relocation.add_seconds(watch.seconds());
}

}  // namespace selvage
