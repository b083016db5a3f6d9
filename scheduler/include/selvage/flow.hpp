/// @file
/// Flows: tasks that are inserted at run time, and whose order follows from the data that they
/// name.
#pragma once

#include <selvage/batch.hpp>
#include <selvage/detail/values.hpp>
#include <selvage/group.hpp>
#include <selvage/handle.hpp>
#include <selvage/site.hpp>
#include <selvage/tasks.hpp>

#include <array>
#include <stdexcept>
#include <tuple>

namespace selvage {

/// Where a flow task may run. On a rank without devices, all run on the cores.
enum class Runs : std::uint8_t {
  on_cores,    ///< Only on the cores.
  on_devices,  ///< Only on the devices.
  /// On the devices, or on a core if the devices have enough other work until it would finish.
  anywhere,
};

/// The settings of one flow task, for `Flow::insert`.
struct Insertion {
  /// The kind of task, such as "update". Times are summed and forecast by name, so omit indices.
  std::string name;
  /// Of the tasks that are ready, the highest starts first, and among equals the earliest.
  int priority = 0;
  /// Where it may run.
  Runs runs = Runs::on_cores;
  /// An urgent task starts before all others. On a device it runs beside them, on its own stream.
  bool urgent = false;
  /// The rank that runs it. By default, the owner of the first handle that it writes, or else of
  /// the first that it reads.
  std::optional<int> rank = std::nullopt;
};

/// A flow task has thrown. The text gives the task's name, what it writes, its rank and the
/// message.
class TaskFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Takes tasks at run time, and gives the same result as running them one by one. All ranks must
/// make the same calls in the same order, and only from the function given to `Tasks::flow`.
class Flow {
 public:
  explicit Flow(detail::Inserter& inserter) : inserter_(&inserter) {}
  Flow(const Flow&) = delete;
  Flow& operator=(const Flow&) = delete;
  ~Flow() = default;

  /// Gives `function` a flow of its own, on this rank's cores alone. Any task may call it. It
  /// returns when all of the flow's tasks have ended.
  static void local(const std::function<void(Flow&)>& function);

  ///@{
  /// This rank's number, from 0, and the number of ranks in the flow.
  int rank() const;
  int ranks() const;
  ///@}
  ///@{
  /// The number of ranks on this node, and of this rank's worker threads and devices. They can
  /// differ between ranks, so what is inserted must not depend on them.
  int ranks_on_node() const;
  int workers() const;
  int devices() const;
  ///@}
  /// The number of the current step.
  std::int64_t step() const;
  /// The bytes of arrays that a device can hold: the minimum over the ranks that have devices, or
  /// else 0. It waits until all ranks have called it.
  std::int64_t device_memory();

  /// Creates an array of `size` zeros, as in `create<double[]>("x", 1000, 0)`, owned by the rank
  /// `owner`. Only the ranks that use it hold memory for it.
  template <class T>
    requires std::is_unbounded_array_v<T>
  Handle<T> create(std::string name, std::size_t size, int owner) {
    using Item = std::remove_extent_t<T>;
    static_assert(std::is_trivially_copyable_v<Item>, "An array is copied as bytes.");
    return {add(std::move(name), owner, size, sizeof(Item), nullptr), size, owner};
  }
  /// Creates an object, which starts as `T()`. It must be trivially copyable, or have the members
  /// `std::vector<std::byte> pack() const` and `void unpack(std::span<const std::byte>)`.
  template <class T>
    requires(!std::is_array_v<T>)
  Handle<T> create(std::string name, int owner) {
    static_assert(detail::PacksItself<T> || std::is_trivially_copyable_v<T>,
                  "To travel, an object needs `std::vector<std::byte> pack() const` and "
                  "`void unpack(std::span<const std::byte>)`, unless it can be copied as bytes.");
    return {add(std::move(name), owner, 0, 0, &detail::object_type<T>), 1, owner};
  }

  /// Calls `function(Site&, data...)` later, on one rank, with a parameter for each use, such as
  /// `read(handle)`. What it captures by reference must last until a `wait` has returned.
  template <class Function, class... Uses>
  void insert(const Insertion& insertion, Function function, const Uses&... uses) {
    static_assert(
        std::is_invocable_v<Function&, Site&, detail::ParameterOf<Uses>...>,
        "An inserted task takes a Site& and then one parameter for each handle, in "
        "order: a std::span for an array, a reference for an object, const if it is read.");
    auto call = [function = std::move(function)](Site& site, void* /*items*/,
                                                 auto&&... data) mutable {
      function(site, std::forward<decltype(data)>(data)...);
    };
    bind(insertion, nullptr, std::move(call), std::index_sequence_for<Uses...>{}, uses...);
  }
  /// Inserts a task that runs in `batch`, as the item `describe(data...)`. That is called on the
  /// host, so it may use the addresses and sizes of arrays, but not their elements.
  template <class Item, class Describe, class... Uses>
  void insert(const Insertion& insertion, const Batch<Item>& batch, Describe describe,
              const Uses&... uses) {
    static_assert(std::is_invocable_r_v<Item, Describe&, detail::ParameterOf<Uses>...>,
                  "A task of a batch takes one parameter for each handle, and returns an item.");
    auto call = [describe = std::move(describe)](Site& /*site*/, void* items,
                                                 auto&&... data) mutable {
      static_cast<std::vector<Item>*>(items)->push_back(
          describe(std::forward<decltype(data)>(data)...));
    };
    bind(insertion, batch.kind_, std::move(call), std::index_sequence_for<Uses...>{}, uses...);
  }

  /// Tells the user that `fraction` of `what` is done, once the tasks so far have written `handle`.
  /// That is read on rank 0, so it should be small. Only work that takes seconds is shown.
  template <class T>
  void show_progress(const std::string& what, double fraction, const Handle<T>& handle) {
    const auto show = [report = progress_report(what, fraction)](
                          Site& /*site*/, const auto& /*data*/) { report(); };
    insert({.name = "progress", .urgent = true, .rank = 0}, show, read(handle));
  }

  /// Returns when the tasks of all ranks have ended. The end of the flow waits too. After a task
  /// has thrown, its rank and those that need its results skip their tasks, and this throws
  /// `TaskFailed` on all ranks. The flow then accepts no more tasks.
  void wait();
  /// Waits, and gives every rank the value: a `std::vector` for an array.
  template <class T>
  auto get(const Handle<T>& handle) {
    std::conditional_t<std::is_array_v<T>, std::vector<std::remove_extent_t<T>>, T> value{};
    const auto keep = [&value](Site& /*site*/, const auto& data) {
      if constexpr (std::is_array_v<T>) {
        value.assign(data.begin(), data.end());
      } else {
        value = data;
      }
    };
    for (int each = 0; each < ranks(); ++each) {
      insert({.name = "get", .rank = each}, keep, read(handle));
    }
    wait();
    return value;
  }

  /// A rank keeps its local copy of a handle until some task writes the handle. This lets all ranks
  /// but the owner free theirs, once the tasks inserted so far have read them.
  template <class T>
  void drop_copies(const Handle<T>& handle) {
    drop(handle.datum_.get());
  }

  /// Saves `text` with this step's output: "NAME.csv" becomes "NAME_STEP.csv" in the run's folder,
  /// and likewise ".json", ".txt", ".svg" and ".vtp". Only rank 0's call counts, and the others
  /// need not make it.
  void save(const std::string& name, std::string text);

  /// `insert` waits while this rank has this many unfinished tasks and messages. The default is
  /// 16,384.
  void set_window(int tasks);

 private:
  friend class Tasks;

  template <class Call, std::size_t... N, class... Uses>
  void bind(const Insertion& insertion, std::shared_ptr<const detail::BatchKind> batch, Call call,
            std::index_sequence<N...> /*order*/, const Uses&... uses) {
    std::vector<detail::DataUse> list;
    const std::array<std::size_t, sizeof...(Uses) + 1> starts{
        0, (list.insert(list.end(), uses.list().begin(), uses.list().end()), list.size())...};
    auto body = [call = std::move(call), starts](
                    Site& site, [[maybe_unused]] std::span<const detail::UsedMemory> memory,
                    void* items) mutable {
      static_cast<void>(starts);
      call(site, items, Uses::parameter(memory.subspan(starts[N], starts[N + 1] - starts[N]))...);
    };
    add(insertion, {std::move(body), std::move(batch)}, list);
  }
  std::function<void()> progress_report(std::string what, double fraction) const;
  void finish();
  std::shared_ptr<detail::Datum> add(std::string name, int owner, std::size_t size,
                                     std::size_t element_bytes, const detail::ObjectType* type);
  void add(const Insertion& insertion, detail::InsertedBody body,
           std::span<const detail::DataUse> uses);
  void drop(detail::Datum* datum);

  detail::Inserter* inserter_;
};

namespace detail {

template <class View>
struct FlowParameter {
  static_assert(sizeof(View*) == 0, "A flow task reads and computes only reductions.");
};
template <class T>
struct FlowParameter<Result<T>> {
  explicit FlowParameter(const double* components) : value(value_of<T>(components)) {}
  void give(double* /*components*/) const {}
  const T value;
};
template <class T, Combine How>
struct FlowParameter<Contribution<Reduction<T, How>>> {
  explicit FlowParameter(const double* /*components*/) {}
  void give(double* components) const {
    for (int n = 0; n < components_of<T>; ++n) components[n] = component_of(value, n);
  }
  T value = identity<T, How>();
};

}  // namespace detail

template <class Function, class... Views>
void Tasks::flow(std::string name, const Function& function,
                 const detail::Argument<Views>&... arguments) {
  static_assert(detail::keeps_contributions<Function, Flow&,
                                            typename detail::KernelParameter<Views>::Type...>());
  const auto bind = [&]<std::size_t... N>(std::index_sequence<N...> /*order*/) {
    return [function](Flow& flow, [[maybe_unused]] double* const* values) {
      [[maybe_unused]] std::tuple<detail::FlowParameter<Views>...> parameters{values[N]...};
      function(flow, std::get<N>(parameters).value...);
      flow.finish();
      (std::get<N>(parameters).give(values[N]), ...);
    };
  };
  detail::TaskDeclaration task{};
  task.name = std::move(name);
  task.accesses = {arguments...};
  task.on_host = true;
  task.flow = bind(std::index_sequence_for<Views...>{});
  add(std::move(task));
}

}  // namespace selvage
