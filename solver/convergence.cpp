// Uintah's <Solver> and <Parameters>.
#include <selvage/solver.hpp>

#include <algorithm>
#include <cctype>

namespace selvage {
namespace {

using Norm = Convergence::Norm;
using RelativeTo = Convergence::RelativeTo;

/// Uintah takes these words in several spellings.
std::string word_of(const Input& parameters, const char* tag, std::vector<std::string> words) {
  const auto in_case = [](std::string word, int (*convert)(int)) {
    std::transform(word.begin(), word.end(), word.begin(),
                   [&](unsigned char letter) { return static_cast<char>(convert(letter)); });
    return word;
  };
  const std::optional<Input> element = parameters.find_child(tag);
  const std::string given = in_case(element ? element->value<std::string>() : "", std::tolower);
  const auto found = std::find_if(words.begin(), words.end(), [&](const std::string& word) {
    return in_case(word, std::tolower) == given;
  });
  return found != words.end() ? *found : parameters.choice(tag, words, words.front());
}

void read_criterion(const Input& parameters, Convergence& convergence) {
  const std::string norm = word_of(parameters, "norm", {"L2", "L1", "LInfinity", "Residual"});
  if (norm == "L1") convergence.norm = Norm::l1;
  if (norm == "LInfinity") convergence.norm = Norm::l_infinity;
  if (norm == "Residual") convergence.norm = Norm::residual;
  const std::string base = word_of(parameters, "criteria", {"Relative", "Absolute", "RightSide"});
  if (base == "Absolute") convergence.relative_to = RelativeTo::nothing;
  if (base == "RightSide") convergence.relative_to = RelativeTo::right_side;
  convergence.initial_tolerance =
      parameters.non_negative<double>("initial_tolerance", convergence.initial_tolerance);
}

void read_limits(const Input& parameters, Convergence& convergence) {
  convergence.tolerance = parameters.get("tolerance", convergence.tolerance);
  if (convergence.tolerance <= 0) {
    parameters.child("tolerance").fail("<tolerance> is not positive", "Use 1e-8, for example");
  }
  convergence.most_iterations = parameters.get("maxiterations", convergence.most_iterations);
  if (convergence.most_iterations < 1) {
    parameters.child("maxiterations").fail("<maxiterations> allows none", "Use 1 or more");
  }
  if (parameters.get("solveFrequency", 1) != 1) {
    parameters.child("solveFrequency").fail("skipping solves is not supported", "Use 1");
  }
}

Convergence::Smoother read_smoother(const Input& parameters) {
  using enum Convergence::Smoother;
  const std::string word = word_of(parameters, "smoother", {"automatic", "points", "slabs"});
  if (word == "points") return points;
  return word == "slabs" ? slabs : automatic;
}

void pass_over_tuning(const Input& parameters) {
  for (const char* tag : {"solver", "preconditioner", "npre", "npost", "skip", "jump", "relax_type",
                          "precond_maxiters", "precond_tolerance"}) {
    parameters.ignore(tag, "the method is Selvage's own");
  }
  for (const char* tag : {"setupFrequency", "updateCoefFrequency"}) {
    parameters.ignore(tag, "the matrix is rebuilt in every step");
  }
  parameters.ignore("logging", "the iterations and the residual can be saved");
}

std::optional<Input> parameters_for(const std::vector<Input>& blocks, const std::string& variable) {
  std::optional<Input> found;
  for (const Input& block : blocks) {
    for (const Input& parameters : block.children("Parameters")) {
      if (const auto its = parameters.get("@variable", variable); its != variable) {
        parameters.ignore_unless_read("nothing here solves for '" + its + "'");
        continue;
      }
      if (found) parameters.fail("'" + variable + "' has <Parameters> already", "Merge the two");
      found = parameters;
    }
  }
  return found;
}

}  // namespace

Convergence read_convergence(const Input& block, const std::string& variable,
                             Convergence::Smoother smoother) {
  const std::optional<Input> solver = block.root().find_child("Solver");
  const bool is_hypre =
      solver && word_of(*solver, "@type", {"CGSolver", "hypre", "hypreamr"}) != "CGSolver";
  Convergence convergence;
  if (is_hypre) {
    solver->notice("Selvage's conjugate gradients with multigrid stand in for hypre");
    convergence = {
        .tolerance = 1e-10, .norm = Norm::residual, .relative_to = RelativeTo::right_side};
  }
  const std::optional<Input> parameters =
      parameters_for(solver ? std::vector{block, *solver} : std::vector{block}, variable);
  convergence.smoother = smoother;
  if (!parameters) return convergence;

  read_limits(*parameters, convergence);
  if (parameters->find_child("smoother")) convergence.smoother = read_smoother(*parameters);
  pass_over_tuning(*parameters);
  if (!is_hypre) {
    read_criterion(*parameters, convergence);
    return convergence;
  }
  for (const char* tag : {"norm", "criteria", "initial_tolerance"}) {
    parameters->ignore(tag, "as in hypre, the relative 2-norm of the residual ends a solve");
  }
  return convergence;
}

}  // namespace selvage
