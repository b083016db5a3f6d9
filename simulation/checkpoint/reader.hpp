#pragma once

#include "format.hpp"
#include "runtime.hpp"

namespace selvage::checkpoint {

/// A sound checkpoint, open for a problem that can go on from it.
class Reader {
 public:
  /// Throws `InputError` if the two do not fit together.
  Reader(std::filesystem::path path, const Problem& problem);

  const Moment& moment() const { return moment_; }
  std::string settings() const { return file_.open("Selvage").text("Settings"); }
  /// Fills this rank's blocks, without their ghosts, and the reductions.
  void load(const Layout& layout, int rank, const Storage& storage) const;

 private:
  void check_variable(int index) const;
  [[noreturn]] void refuse(std::string_view cause) const;

  std::filesystem::path path_;
  const Program& program_;
  hdf5::Object file_;
  Moment moment_;
};

}  // namespace selvage::checkpoint
