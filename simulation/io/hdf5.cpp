#include "simulation/io/hdf5.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <exception>
#include <stdexcept>
#include <utility>

#include "core/util/text.hpp"
#include "simulation/io/blosc_filter.hpp"

namespace selvage::hdf5 {
namespace {

/// The innermost error names the cause. The system's own message is the useful part of that.
std::string last_error() {
  std::string cause = "unknown cause";
  H5Ewalk2(
      H5E_DEFAULT, H5E_WALK_DOWNWARD,
      [](unsigned /*depth*/, const H5E_error2_t* error, void* text) -> herr_t {
        *static_cast<std::string*>(text) = error->desc;
        return 0;
      },
      &cause);
  const std::string marker = "error message = '";
  const std::size_t start = cause.find(marker);
  if (start != std::string::npos) {
    cause.erase(0, start + marker.size());
    cause.erase(std::min(cause.find('\''), cause.size()));
  }
  return squeeze_blanks(cause);
}

template <class Status>
Status check(Status status) {
  if (status < 0) throw std::runtime_error("HDF5: " + last_error());
  return status;
}

void report_errors_by_exception() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

/// Files get their names only when they are whole, so they need no locks, which some file systems
/// refuse.
hid_t access_without_locks() {
  [[maybe_unused]] static const herr_t has_filter = check(register_blosc());
  const hid_t access = check(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access, false, true));
  return access;
}

/// The default of HDF5 2 is a format that stamps groups with the time.
hid_t access_for_writing() {
  const hid_t access = access_without_locks();
  check(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V110));
  return access;
}

/// A name without a colon for a file whose folder may have one. ROMIO takes all before a colon for
/// the type of the file system.
class NameForMpi {
 public:
  explicit NameForMpi(const std::filesystem::path& path) : name_(path) {
    if (path.parent_path().string().find(':') == std::string::npos) return;
    folder_ = ::open(path.parent_path().c_str(), O_RDONLY | O_CLOEXEC);  // NOLINT(*-vararg)
    if (folder_ >= 0) name_ = "/proc/self/fd" / (std::to_string(folder_) / path.filename());
  }
  NameForMpi(const NameForMpi&) = delete;
  NameForMpi& operator=(const NameForMpi&) = delete;
  ~NameForMpi() {
    if (folder_ >= 0) ::close(folder_);
  }

  const char* c_str() const { return name_.c_str(); }

 private:
  std::filesystem::path name_;
  int folder_ = -1;
};

/// A file system without stripes ignores the hints.
void share_among(const Communicator& ranks, std::int64_t stripe_bytes, hid_t access) {
  constexpr int least_stripes_aligned = 4;
  MPI_Info hints = MPI_INFO_NULL;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "striping_factor", std::to_string(ranks.size()).c_str());
  MPI_Info_set(hints, "striping_unit", std::to_string(stripe_bytes).c_str());
  const herr_t status = H5Pset_fapl_mpio(access, ranks.handle(), hints);
  MPI_Info_free(&hints);
  check(status);
  check(H5Pset_alignment(access, least_stripes_aligned * stripe_bytes, stripe_bytes));
}

Object dataspace(std::array<hsize_t, 2> shape) {
  return Object(H5Screate_simple(shape[1] == 1 ? 1 : 2, shape.data(), nullptr));
}

}  // namespace

void start() {
  H5dont_atexit();
  H5open();
}

bool is_file(const std::filesystem::path& path) {
  report_errors_by_exception();
  return H5Fis_hdf5(path.c_str()) > 0;
}

Object::Object(hid_t id) : id_(check(id)) {}

Object::Object(Object&& other) noexcept
    : id_(std::exchange(other.id_, H5I_INVALID_HID)), is_new_file_(other.is_new_file_) {}

// After an error a new file stays open: a rank that has failed would wait for the others for ever,
// and HDF5 2 may abort if it cannot flush.
Object::~Object() {
  if (id_ != H5I_INVALID_HID && (!is_new_file_ || std::uncaught_exceptions() == 0)) H5Idec_ref(id_);
}

void Object::close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

Object Object::create_file(const std::filesystem::path& path, const Communicator& ranks,
                           std::int64_t stripe_bytes) {
  report_errors_by_exception();
  const Object access(access_for_writing());
  if (ranks.size() > 1) share_among(ranks, stripe_bytes, access.id_);
  Object file(H5Fcreate(ranks.size() > 1 ? NameForMpi(path).c_str() : path.c_str(), H5F_ACC_EXCL,
                        H5P_DEFAULT, access.id_));
  file.is_new_file_ = true;
  return file;
}

Object Object::open_file(const std::filesystem::path& path) {
  report_errors_by_exception();
  const Object access(access_without_locks());
  return Object(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id_));
}

Object Object::amend_file(const std::filesystem::path& path) {
  const Object access(access_for_writing());
  return Object(H5Fopen(path.c_str(), H5F_ACC_RDWR, access.id_));
}

Object Object::create_group(const std::string& name) const {
  return Object(H5Gcreate2(id_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

Object Object::create_dataset(const std::string& name, hid_t type, std::int64_t rows, int columns,
                              FileCompression compression) const {
  const Object options(H5Pcreate(H5P_DATASET_CREATE));
  if (compression != FileCompression::none && rows > 0) {
    // A chunk fits the cache that readers have by default.
    constexpr std::int64_t chunk_values = 1 << 16;
    const std::array chunk{
        static_cast<hsize_t>(std::clamp<std::int64_t>(chunk_values / columns, 1, rows)),
        static_cast<hsize_t>(columns)};
    check(H5Pset_chunk(options.id_, columns == 1 ? 1 : 2, chunk.data()));
    if (compression == FileCompression::blosc) {
      check(set_blosc(options.id_, H5Tget_size(type), H5Tget_size(type) * chunk[0] * chunk[1]));
    } else {
      check(H5Pset_shuffle(options.id_));
      check(H5Pset_deflate(options.id_, 1));
    }
  } else {
    check(H5Pset_fill_time(options.id_, H5D_FILL_TIME_NEVER));
  }
  check(H5Pset_obj_track_times(options.id_, false));  // so that equal runs give equal files
  const Object space = dataspace({static_cast<hsize_t>(rows), static_cast<hsize_t>(columns)});
  return Object(
      H5Dcreate2(id_, name.c_str(), type, space.id_, H5P_DEFAULT, options.id_, H5P_DEFAULT));
}

void Object::create_view(const std::string& name, const std::string& source,
                         const std::vector<Box>& boxes) const {
  const Object values = open(source);
  const auto columns = static_cast<hsize_t>(values.columns());
  const auto z_first = [](Int3 index, hsize_t last) {
    return std::array{static_cast<hsize_t>(index[2]), static_cast<hsize_t>(index[1]),
                      static_cast<hsize_t>(index[0]), last};
  };
  Box all;
  for (const Box& box : boxes) all = bounds(all, box);
  const Object space(
      H5Screate_simple(columns == 1 ? 3 : 4, z_first(all.extent(), columns).data(), nullptr));
  const Object options(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_obj_track_times(options.id_, false));
  std::string pattern;  // in which % is special
  for (const char letter : source) pattern.append(letter == '%' ? 2 : 1, letter);
  std::int64_t row = 0;
  for (const Box& box : boxes) {
    check(H5Sselect_hyperslab(space.id_, H5S_SELECT_SET, z_first(box.lo - all.lo, 0).data(),
                              nullptr, z_first(box.extent(), columns).data(), nullptr));
    const Object rows = values.select(row, box.volume()).second;
    check(H5Pset_virtual(options.id_, space.id_, ".", pattern.c_str(), rows.id_));
    row += box.volume();
  }
  const Object type(H5Dget_type(values.id_));
  Object(H5Dcreate2(id_, name.c_str(), type.id_, space.id_, H5P_DEFAULT, options.id_, H5P_DEFAULT))
      .close();
}

void Object::link(const std::string& name, const std::string& file,
                  const std::string& target) const {
  check(H5Lcreate_external(file.c_str(), target.c_str(), id_, name.c_str(), H5P_DEFAULT,
                           H5P_DEFAULT));
}

bool Object::has(const std::string& name) const {
  return H5Lexists(id_, name.c_str(), H5P_DEFAULT) > 0;
}

Object Object::open(const std::string& name) const {
  return Object(H5Oopen(id_, name.c_str(), H5P_DEFAULT));
}

Object Object::open_dataset(const std::string& name, std::size_t cache_bytes) const {
  constexpr std::size_t slots = 10007;  // a prime, and many more than the chunks that fit
  const Object access(H5Pcreate(H5P_DATASET_ACCESS));
  check(H5Pset_chunk_cache(access.id_, slots, cache_bytes, H5D_CHUNK_CACHE_W0_DEFAULT));
  return Object(H5Dopen2(id_, name.c_str(), access.id_));
}

std::vector<std::string> Object::names() const {
  std::vector<std::string> found;
  check(H5Literate(
      id_, H5_INDEX_NAME, H5_ITER_INC, nullptr,
      [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) -> herr_t {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
      },
      &found));
  return found;
}

std::vector<std::string> Object::dataset_paths() const {
  std::vector<std::string> found;
  check(H5Lvisit(
      id_, H5_INDEX_NAME, H5_ITER_INC,
      [](hid_t /*group*/, const char* path, const H5L_info_t* /*link*/, void* list) -> herr_t {
        static_cast<std::vector<std::string>*>(list)->emplace_back(path);
        return 0;
      },
      &found));
  std::erase_if(found, [&](const std::string& path) { return !has_dataset(path); });
  return found;
}

bool Object::has_dataset(const std::string& path) const {
  const hid_t id = H5Oopen(id_, path.c_str(), H5P_DEFAULT);
  return id >= 0 && H5Iget_type(Object(id).id_) == H5I_DATASET;
}

void Object::set(const std::string& attribute, hid_t type, const void* data, hsize_t count) const {
  const Object space = count == 1 ? Object(H5Screate(H5S_SCALAR)) : dataspace({count, 1});
  const Object created(
      H5Acreate2(id_, attribute.c_str(), type, space.id_, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(created.id_, type, data));
}

void Object::set(const std::string& attribute, const std::string& text) const {
  const Object type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.id_, text.size()));
  check(H5Tset_strpad(type.id_, H5T_STR_NULLPAD));
  set(attribute, type.id_, text.data(), 1);
}

bool Object::has_attribute(const std::string& attribute) const {
  return H5Aexists(id_, attribute.c_str()) > 0;
}

std::string Object::text(const std::string& attribute) const {
  const Object opened(H5Aopen(id_, attribute.c_str(), H5P_DEFAULT));
  const Object type(H5Aget_type(opened.id_));
  std::string text(H5Aget_storage_size(opened.id_), ' ');
  check(H5Aread(opened.id_, type.id_, text.data()));
  return text;
}

std::int64_t Object::integer(const std::string& attribute) const {
  const Object opened(H5Aopen(id_, attribute.c_str(), H5P_DEFAULT));
  const Object space(H5Aget_space(opened.id_));
  std::vector<std::int64_t> values(check(H5Sget_simple_extent_npoints(space.id_)) + 1);
  check(H5Aread(opened.id_, H5T_NATIVE_INT64, values.data()));
  return values.front();
}

std::vector<double> Object::reals(const std::string& attribute) const {
  const Object opened(H5Aopen(id_, attribute.c_str(), H5P_DEFAULT));
  const Object space(H5Aget_space(opened.id_));
  std::vector<double> values(check(H5Sget_simple_extent_npoints(space.id_)));
  check(H5Aread(opened.id_, H5T_NATIVE_DOUBLE, values.data()));
  return values;
}

std::array<hsize_t, 2> Object::shape() const {
  const Object space(H5Dget_space(id_));
  std::array<hsize_t, H5S_MAX_RANK> extent{1, 1};
  check(H5Sget_simple_extent_dims(space.id_, extent.data(), nullptr));
  return {extent[0], extent[1]};
}

std::int64_t Object::rows() const { return static_cast<std::int64_t>(shape()[0]); }

int Object::columns() const { return static_cast<int>(shape()[1]); }

bool Object::holds_integers() const {
  return H5Tget_class(Object(H5Dget_type(id_)).id_) == H5T_INTEGER;
}

bool Object::holds_numbers() const {
  return holds_integers() || H5Tget_class(Object(H5Dget_type(id_)).id_) == H5T_FLOAT;
}

std::vector<std::int64_t> Object::extents() const {
  const Object space(H5Dget_space(id_));
  std::array<hsize_t, H5S_MAX_RANK> extent{};
  const int rank = check(H5Sget_simple_extent_dims(space.id_, extent.data(), nullptr));
  return {extent.begin(), extent.begin() + rank};
}

std::vector<long double> Object::read_part(const std::vector<std::int64_t>& start,
                                           const std::vector<std::int64_t>& counts) const {
  report_errors_by_exception();  // Each thread has its own setting.
  const std::vector<hsize_t> first(start.begin(), start.end());
  const std::vector<hsize_t> count(counts.begin(), counts.end());
  const Object in_file(H5Dget_space(id_));
  if (!count.empty()) {
    check(H5Sselect_hyperslab(in_file.id_, H5S_SELECT_SET, first.data(), nullptr, count.data(),
                              nullptr));
  }
  const Object in_memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
  std::vector<long double> values(check(H5Sget_simple_extent_npoints(in_memory.id_)));
  check(H5Dread(id_, H5T_NATIVE_LDOUBLE, in_memory.id_, in_file.id_, H5P_DEFAULT, values.data()));
  return values;
}

std::pair<Object, Object> Object::select(std::int64_t first_row, std::int64_t rows) const {
  const std::array<hsize_t, H5S_MAX_RANK> start{static_cast<hsize_t>(first_row)};
  const std::array<hsize_t, H5S_MAX_RANK> count{static_cast<hsize_t>(rows), shape()[1]};
  Object in_file(H5Dget_space(id_));
  check(H5Sselect_hyperslab(in_file.id_, H5S_SELECT_SET, start.data(), nullptr, count.data(),
                            nullptr));
  return {dataspace({count[0], count[1]}), std::move(in_file)};
}

void Object::write(std::int64_t first_row, std::int64_t rows, hid_t type, const void* data,
                   bool collectively) const {
  const auto [in_memory, in_file] = select(first_row, rows);
  const Object options(H5Pcreate(H5P_DATASET_XFER));
  if (collectively) check(H5Pset_dxpl_mpio(options.id_, H5FD_MPIO_COLLECTIVE));
  check(H5Dwrite(id_, type, in_memory.id_, in_file.id_, options.id_, data));
}

void Object::read(std::int64_t first_row, std::int64_t rows, hid_t type, void* data) const {
  const auto [in_memory, in_file] = select(first_row, rows);
  check(H5Dread(id_, type, in_memory.id_, in_file.id_, H5P_DEFAULT, data));
}

}  // namespace selvage::hdf5
