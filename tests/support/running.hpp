#pragma once

#include <filesystem>
#include <functional>
#include <future>

namespace selvage::test {

struct Finished {
  int status;
  std::string out;
  std::string errors;
};

/// A job that a workspace has started. If it is still running when this goes, it is killed.
class Running {
 public:
  Running(std::filesystem::path folder, std::future<Finished> end)
      : folder_(std::move(folder)), end_(std::move(end)) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running();

  /// These wait for a file or a condition, and return false if the job ends first.
  bool reaches(const std::string& file) const;
  bool reaches(const std::function<bool()>& condition) const;
  std::string errors_so_far() const;

  /// To all ranks, or to the last so many that started.
  void signal(int number, std::size_t ranks = SIZE_MAX) const;
  void limit_files_to(std::size_t bytes) const;
  Finished wait() { return end_.get(); }

 private:
  std::vector<int> processes() const;

  std::filesystem::path folder_;
  std::future<Finished> end_;
};

}  // namespace selvage::test
