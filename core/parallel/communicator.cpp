#include "core/parallel/communicator.hpp"

#include <fmt/format.h>
#include <selvage/errors.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <numeric>
#include <sstream>
#include <stdexcept>

#include "core/util/text.hpp"

namespace selvage {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs yet
bool has_launcher() {
  constexpr std::array marks{"PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID", "ALPS_APP_PE"};
  return std::any_of(marks.begin(), marks.end(),
                     [](const char* name) { return std::getenv(name) != nullptr; });
}

struct Launch {
  const char* variable;
  std::int64_t processes;
};

/// Slurm comes last, since an mpirun may run within a step of its.
std::optional<Launch> launch_of_this_process() {
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* text = std::getenv(name)) return Launch{name, parse_integer(text).value_or(1)};
  }
  return std::nullopt;
}

/// The settings are for Open MPI, and yield to the user's.
void start_mpi(int& argc, char**& argv, int thread_level) {
  // Without mpirun, it would start a daemon that only spawning needs.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  // Its own MPI-IO hangs all ranks if one cannot create a lock, so ROMIO goes first.
  setenv("OMPI_MCA_io_ompio_priority", "1", 0);
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION == 6
  // Its fast boxes in shared memory lose a message if two threads send to one rank at once.
  setenv("OMPI_MCA_btl_sm_fbox_max", "0", 0);
#endif
  std::vector<const char*> set_for_now;
  const auto set_if_alone = [&](const char* name, const char* value) {
    if (has_launcher() || std::getenv(name) != nullptr) return;
    setenv(name, value, 0);
    set_for_now.push_back(name);
  };
  // Lone processes would all share one session folder, and remove it under each other.
  set_if_alone("OMPI_MCA_orte_create_session_dirs", "0");
  if (!set_for_now.empty()) setenv("OMPI_MCA_sharedfp", "^sm", 0);  // which would look for it
  // Probing for networks takes longer than the rest of the start.
  set_if_alone("OMPI_MCA_pml", "ob1");
  set_if_alone("OMPI_MCA_btl", "self");
  set_if_alone("HWLOC_COMPONENTS", "-linuxio,-pci");
  int provided = 0;
  MPI_Init_thread(&argc, &argv, thread_level, &provided);
  for (const char* name : set_for_now) unsetenv(name);  // They would not suit an mpirun from here.
}
// NOLINTEND(concurrency-mt-unsafe)

int thread_support() {
  int provided = 0;
  MPI_Query_thread(&provided);
  return provided;
}

void refuse_lone_copy(const Launch& launch) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > 1 || launch.processes <= 1) return;
  MPI_Finalize();
  throw InputError(fmt::format(
      "the launcher has started {} processes, but MPI finds each alone, so all would do the same "
      "run. Use the mpirun of the MPI that Selvage was built with, or give srun the right --mpi "
      "(see srun --mpi=list). For runs that are meant to be separate, unset {}.",
      launch.processes, launch.variable));
}

std::unique_lock<std::mutex> take_turn() {
  static std::mutex turn;
  static const bool concurrent = Communicator::is_concurrent();
  return concurrent ? std::unique_lock<std::mutex>() : std::unique_lock(turn);
}

template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  const auto turn = take_turn();
  const int status = function(arguments...);
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error("MPI failed: " + std::string(text.data(), length));
}

MPI_Comm duplicate(MPI_Comm parent) {
  MPI_Comm copy = MPI_COMM_NULL;
  call(MPI_Comm_dup, parent, &copy);
  return copy;
}

template <class Function, class Byte>
void start_in_parts(Function function, std::span<Byte> bytes, int peer, int tag, MPI_Comm handle,
                    std::vector<MPI_Request>& parts) {
  parts.clear();
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), Communicator::message_part_bytes);
    call(function, bytes.data(), static_cast<int>(size), MPI_BYTE, peer, tag, handle,
         &parts.emplace_back());
    bytes = bytes.subspan(size);
  }
}

void start_reduction(std::span<std::int64_t> values, MPI_Op operation, MPI_Comm handle,
                     std::vector<MPI_Request>& parts) {
  parts.resize(1);
  call(MPI_Iallreduce, MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
       operation, handle, parts.data());
}

}  // namespace

MpiSession::MpiSession(int& argc, char**& argv, bool serializes) {
  int running = 0;
  MPI_Initialized(&running);
  if (running == 0) {
    const std::optional<Launch> launch = launch_of_this_process();
    start_mpi(argc, argv, serializes ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE);
    if (launch) refuse_lone_copy(*launch);
    started_here_ = true;
  }
  if (thread_support() < MPI_THREAD_SERIALIZED) {
    throw std::runtime_error("this MPI takes calls from one thread only. Use one with threads.");
  }
}

MpiSession::~MpiSession() {
  if (started_here_) MPI_Finalize();
}

bool Request::test() {
  int complete = 0;
  call(MPI_Testall, static_cast<int>(parts_.size()), parts_.data(), &complete, MPI_STATUSES_IGNORE);
  return complete != 0;
}

Communicator::Communicator(MPI_Comm parent) : Communicator(Adopted{}, duplicate(parent)) {}

Communicator::Communicator(Adopted /*unused*/, MPI_Comm handle) : handle_(handle) {
  call(MPI_Comm_set_errhandler, handle_, MPI_ERRORS_RETURN);
  call(MPI_Comm_rank, handle_, &rank_);
  call(MPI_Comm_size, handle_, &size_);
}

bool Communicator::is_concurrent() { return thread_support() == MPI_THREAD_MULTIPLE; }

Communicator::~Communicator() { MPI_Comm_free(&handle_); }

Communicator Communicator::node() const {
  MPI_Comm part = MPI_COMM_NULL;
  call(MPI_Comm_split_type, handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
  return {Adopted{}, part};
}

Communicator Communicator::split(int group) const {
  MPI_Comm part = MPI_COMM_NULL;
  call(MPI_Comm_split, handle_, group, rank_, &part);
  return {Adopted{}, part};
}

void Communicator::send(std::span<const std::byte> bytes, int peer, int tag,
                        Request& request) const {
  start_in_parts(MPI_Isend, bytes, peer, tag, handle_, request.parts_);
}

void Communicator::receive(std::span<std::byte> bytes, int peer, int tag, Request& request) const {
  start_in_parts(MPI_Irecv, bytes, peer, tag, handle_, request.parts_);
}

void Communicator::offer(std::span<const std::byte> bytes, int peer, int tag,
                         Request& request) const {
  start_in_parts(MPI_Issend, bytes, peer, tag, handle_, request.parts_);
}

std::optional<std::vector<std::uint64_t>> Communicator::take_offer(int tag) const {
  int is_there = 0;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status{};
  call(MPI_Improbe, MPI_ANY_SOURCE, tag, handle_, &is_there, &message, &status);
  if (is_there == 0) return std::nullopt;
  int bytes = 0;
  call(MPI_Get_count, &status, MPI_BYTE, &bytes);
  std::vector<std::uint64_t> words(bytes / sizeof(std::uint64_t));
  call(MPI_Mrecv, words.data(), bytes, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  return words;
}

void Communicator::start_gather(std::byte* buffer, std::span<const std::int64_t> starts,
                                Request& request, std::int64_t part_bytes) const {
  const std::int64_t parts = (starts.back() + part_bytes - 1) / part_bytes;
  request.parts_.resize(parts);
  request.extents_.resize(2 * parts * size_);
  for (std::int64_t part = 0; part < parts; ++part) {
    const auto start_within = [&](std::size_t rank) {
      const std::int64_t start = starts[std::min(rank, starts.size() - 1)] - part * part_bytes;
      return static_cast<int>(std::clamp<std::int64_t>(start, 0, part_bytes));
    };
    int* offsets = &request.extents_[2 * part * size_];
    int* counts = offsets + size_;
    for (int rank = 0; rank < size_; ++rank) {
      offsets[rank] = start_within(rank);
      counts[rank] = start_within(rank + 1) - offsets[rank];
    }
    call(MPI_Iallgatherv, MPI_IN_PLACE, 0, MPI_BYTE, buffer + part * part_bytes, counts, offsets,
         MPI_BYTE, handle_, &request.parts_[part]);
  }
}

void Communicator::start_sum(std::span<std::int64_t> values, Request& request) const {
  start_reduction(values, MPI_SUM, handle_, request.parts_);
}

void Communicator::start_max(std::span<std::int64_t> values, Request& request) const {
  start_reduction(values, MPI_MAX, handle_, request.parts_);
}

void Communicator::start_scan(std::span<std::int64_t> values, Request& request) const {
  request.parts_.resize(1);
  call(MPI_Iscan, MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
       MPI_SUM, handle_, request.parts_.data());
}

void Communicator::barrier() const { call(MPI_Barrier, handle_); }

double Communicator::max(double value) const {
  call(MPI_Allreduce, MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, handle_);
  return value;
}

double Communicator::sum(double value) const {
  call(MPI_Allreduce, MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, handle_);
  return value;
}

std::uint32_t Communicator::exclusive_or(std::uint32_t bits) const {
  call(MPI_Allreduce, MPI_IN_PLACE, &bits, 1, MPI_UINT32_T, MPI_BXOR, handle_);
  return bits;
}

std::string Communicator::broadcast(std::string text, int root) const {
  int length = static_cast<int>(text.size());
  call(MPI_Bcast, &length, 1, MPI_INT, root, handle_);
  text.resize(length);
  call(MPI_Bcast, text.data(), length, MPI_CHAR, root, handle_);
  return text;
}

std::vector<std::string> Communicator::gather_all(const std::string& text) const {
  const int length = static_cast<int>(text.size());
  std::vector<int> lengths(size_);
  call(MPI_Allgather, &length, 1, MPI_INT, lengths.data(), 1, MPI_INT, handle_);
  std::vector<int> starts(size_);
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string joined(starts.back() + lengths.back(), ' ');
  call(MPI_Allgatherv, text.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(),
       MPI_CHAR, handle_);
  std::vector<std::string> texts(size_);
  for (int rank = 0; rank < size_; ++rank) texts[rank] = joined.substr(starts[rank], lengths[rank]);
  return texts;
}

std::vector<double> Communicator::gather_all(const std::vector<double>& numbers) const {
  const int count = static_cast<int>(numbers.size());
  std::vector<double> all(numbers.size() * size_);
  call(MPI_Allgather, numbers.data(), count, MPI_DOUBLE, all.data(), count, MPI_DOUBLE, handle_);
  return all;
}

std::vector<float> Communicator::gather_to_root(const std::vector<float>& numbers) const {
  const int count = static_cast<int>(numbers.size());
  std::vector<int> counts(is_root() ? size_ : 1);
  call(MPI_Gather, &count, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, handle_);
  std::vector<int> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<float> all(starts.back() + counts.back());
  call(MPI_Gatherv, numbers.data(), count, MPI_FLOAT, all.data(), counts.data(), starts.data(),
       MPI_FLOAT, 0, handle_);
  return all;
}

void Communicator::gather_in_turn(const std::string& text,
                                  const std::function<void(std::string_view)>& take) const {
  if (!is_root()) {
    call(MPI_Ssend, text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, 0, handle_);
    return;
  }
  take(text);
  for (int rank = 1; rank < size_; ++rank) take(receive_text(rank, 0));
}

std::string Communicator::receive_text(int peer, int tag) const {
  MPI_Status status{};
  int length = 0;
  call(MPI_Probe, peer, tag, handle_, &status);
  call(MPI_Get_count, &status, MPI_CHAR, &length);
  std::string received(length, ' ');
  call(MPI_Recv, received.data(), length, MPI_CHAR, peer, tag, handle_, MPI_STATUS_IGNORE);
  return received;
}

/// Up a binomial tree, and down again.
std::set<std::string> Communicator::unite(std::set<std::string> texts) const {
  constexpr int tag = 32767;  // the highest that every MPI has
  const auto add = [&](const std::string& joined) {
    std::istringstream list(joined);
    for (std::string text; std::getline(list, text, '\0');) texts.insert(text);
  };
  int stride = 1;
  for (; stride < size_ && rank_ % (2 * stride) == 0; stride *= 2) {
    if (rank_ + stride < size_) add(receive_text(rank_ + stride, tag));
  }
  std::string joined;
  for (const std::string& text : texts) joined += text + '\0';
  if (!is_root()) {
    call(MPI_Send, joined.data(), static_cast<int>(joined.size()), MPI_CHAR, rank_ - stride, tag,
         handle_);
  }
  add(broadcast(joined));
  return texts;
}

void Communicator::abort(int status) const {
  MPI_Abort(handle_, status);
  std::_Exit(status);
}

}  // namespace selvage
