// Tasks that are inserted at run time, and whose order follows from the data that they name.
#pragma once

#include <selvage/detail/flow_data.hpp>
#include <selvage/detail/values.hpp>
#include <selvage/group.hpp>
#include <selvage/tasks.hpp>

#include <array>
#include <stdexcept>
#include <tuple>

namespace selvage {

/// Names data of one flow: `Handle<T[]>` an array, which may go to devices, and `Handle<T>` an
/// object, which stays on the host. Its memory is freed, on each rank and device, once the last
/// copy of the handle has gone and the tasks that name it have ended.
template <class T>
class Handle {
 public:
  Handle() = default;
  explicit operator bool() const { return datum_ != nullptr; }
  /// The elements of an array, or 1.
  std::size_t size() const { return size_; }
  int owner() const { return owner_; }

  /// The task gets a `std::span<const T>` or a `const T&`.
  friend detail::TypedUse<const T> read(const Handle& handle) {
    return {{handle.datum_.get(), true, false}, handle.size_};
  }
  /// The task gets a `std::span<T>` or a `T&`.
  friend detail::TypedUse<T> modify(const Handle& handle) {
    return {{handle.datum_.get(), true, true}, handle.size_};
  }
  /// Likewise, but the old value is not brought: an object is new, and all of an array must be set.
  friend detail::TypedUse<T> write(const Handle& handle) {
    return {{handle.datum_.get(), false, true}, handle.size_};
  }

 private:
  friend class Flow;
  Handle(std::shared_ptr<detail::Datum> datum, std::size_t size, int owner)
      : datum_(std::move(datum)), size_(size), owner_(owner) {}

  std::shared_ptr<detail::Datum> datum_;
  std::size_t size_ = 0;
  int owner_ = 0;
};

/// Where an inserted task has come to run.
struct Site {
  enum class Kind : std::uint8_t {
    core,      ///< It may use `Group` and `yield_until`.
    emulated,  ///< It is called on the device's own thread, and works as on a core.
    gpu,       ///< It must only put work on `stream`, and not wait. One is called at a time.
  };
  Kind kind = Kind::core;
  int device = -1;         ///< Among the rank's. A GPU is the calling thread's current one.
  void* stream = nullptr;  ///< The `cudaStream_t`. Tasks on different ones may overlap.
};

/// Where an inserted task may run. On a rank without devices, all run on the cores.
enum class Runs : std::uint8_t {
  on_cores,
  on_devices,
  /// On the devices, and on a core whenever they have enough else to do until it has finished.
  anywhere,
};

struct Insertion {
  /// Of its kind, such as "update". Times are summed and forecast by it, so it holds no indices.
  std::string name;
  /// Of the tasks that are ready, the highest starts first, and among equals the earliest.
  int priority = 0;
  Runs runs = Runs::on_cores;
  /// It goes before all that are not, and on a device runs beside them, on the urgent stream.
  bool urgent = false;
  /// By default, the owner of the first handle that it writes, or else of the first that it reads.
  std::optional<int> rank = std::nullopt;
};

/// An inserted task has thrown. It gives the task's name, what it writes, its rank and the message.
class TaskFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Takes tasks, and gives the result that running them one by one would. All ranks make the same
/// calls in the same order, and only from the function that was handed the flow.
class Flow {
 public:
  explicit Flow(detail::Inserter& inserter) : inserter_(&inserter) {}
  Flow(const Flow&) = delete;
  Flow& operator=(const Flow&) = delete;
  ~Flow() = default;

  /// Within any task: a flow of one rank, on this rank's cores. It returns when all has ended.
  static void local(const std::function<void(Flow&)>& function);

  int rank() const;
  int ranks() const;
  /// These three are this rank's, so what is inserted must not depend on them.
  int ranks_on_node() const;
  int workers() const;
  int devices() const;
  std::int64_t step() const;
  /// How many bytes of arrays a device can hold: the least on any rank that has devices, or else 0.
  /// It waits for the other ranks to ask.
  std::int64_t device_memory();

  /// An array, which starts as zeros. Only the ranks that use it hold memory for it.
  template <class T>
    requires std::is_unbounded_array_v<T>
  Handle<T> create(std::string name, std::size_t size, int owner) {
    using Item = std::remove_extent_t<T>;
    static_assert(std::is_trivially_copyable_v<Item>, "An array is copied as bytes.");
    return {add(std::move(name), owner, size, sizeof(Item), nullptr), size, owner};
  }
  /// An object, which starts as `T()`.
  template <class T>
    requires(!std::is_array_v<T>)
  Handle<T> create(std::string name, int owner) {
    static_assert(detail::PacksItself<T> || std::is_trivially_copyable_v<T>,
                  "To travel, an object needs `std::vector<std::byte> pack() const` and "
                  "`void unpack(std::span<const std::byte>)`, unless it can be copied as bytes.");
    return {add(std::move(name), owner, 0, 0, &detail::object_type<T>), 1, owner};
  }

  /// Calls `function(Site&, data...)` later, on one rank, with a parameter for each `read`, `write`
  /// or `modify`. What it captures by reference must last until a `wait` has returned.
  template <class Function, class... T>
  void insert(const Insertion& insertion, Function function, const detail::TypedUse<T>&... uses) {
    static_assert(
        std::is_invocable_v<Function&, Site&, decltype(detail::parameter_of<T>(nullptr, 0))...>,
        "An inserted task takes a Site& and then one parameter for each handle, in "
        "order: a std::span for an array, a reference for an object, const if it is read.");
    const auto bind = [&]<std::size_t... N>(std::index_sequence<N...> /*order*/) {
      return [function = std::move(function),
              counts = std::array<std::size_t, sizeof...(T)>{uses.count...}](
                 Site& site, [[maybe_unused]] void* const* data) mutable {
        static_cast<void>(counts);
        function(site, detail::parameter_of<T>(data[N], counts[N])...);
      };
    };
    const std::array<detail::DataUse, sizeof...(T)> list{uses.use...};
    add(insertion, bind(std::index_sequence_for<T...>{}), list);
  }

  /// Returns when the tasks of all ranks have ended, as the end of the flow does too. After a task
  /// has thrown, its rank and those that need its results skip theirs, and this throws `TaskFailed`
  /// on all ranks. The flow then takes no more.
  void wait();
  /// Waits, and gives every rank the value.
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

  /// A rank keeps what it has received until some task writes it. This lets all but the owner free
  /// their copies, once the tasks inserted so far have read them.
  template <class T>
  void drop_copies(const Handle<T>& handle) {
    drop(handle.datum_.get());
  }

  /// When the step is written, "NAME.csv" appears in the run's folder as "NAME_STEP.csv"; likewise
  /// ".json" and ".txt". Only rank 0's call counts, and the others need not make it.
  void save(const std::string& name, std::string text);

  /// `insert` waits while this rank has so many unfinished tasks and messages: at first, 16,384.
  void set_window(int tasks);

 private:
  friend class Tasks;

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
