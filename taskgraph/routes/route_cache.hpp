#pragma once

#include <unordered_map>

#include "core/grid/layout_diff.hpp"
#include "core/parallel/thread_pool.hpp"
#include "taskgraph/routes/ghosts.hpp"

namespace selvage {

/// Where tasks run and where ghosts come from. Substeps and phases ask the same questions, and on a
/// new layout the answers hold for each block around which nothing has changed.
///
/// An answer depends only on the places of the blocks. So any rank may ask about any block and gets
/// the same lists, whatever it has kept. Threads may ask about different blocks of one level.
class RouteCache {
 public:
  /// `margin` is how far around a block anything can matter to it.
  RouteCache(const Program& program, Int3 margin);

  /// Without a `diff`, it keeps nothing.
  void move_to(const Layout& layout, const LayoutDiff* diff, ThreadPool& threads);

  /// These two number what a task or a need of the program asks. Equal questions get one number.
  int question_of(const Task& task) const { return numbers_.at(&task); }
  int question_of(const GhostNeed& need) const { return numbers_.at(&need); }
  /// Whether the answers for all blocks are as they were, with the same numbers and homes.
  bool is_unchanged(int question, const LayoutDiff& diff) const;

  /// The points of a task, each with the finer block that it takes from if there is one.
  const std::vector<Piece>& pieces_of(int block, int question);
  /// The ghosts, or the window, that a block needs.
  const std::vector<Route>& routes_into(int block, int question);

  /// How many answers it has worked out so far.
  std::int64_t searches() const { return searches_; }

 private:
  using Reader = GhostNeed::Reader;
  struct Question {
    int level;
    std::optional<Reader> site = std::nullopt;  ///< For pieces. Its reach is the task's margin.
    GhostNeed need = {};                        ///< Otherwise.
    std::vector<int> parts = {};  ///< The question behind each reader, or behind the site; or -1.
    std::set<int> levels = {};    ///< Whose blocks decide the answer.
    bool depends_on_past = false;
  };
  struct Answer {
    bool is_known = false;
    std::vector<Piece> pieces;
    std::vector<Route> routes;
  };
  /// By question.
  using Answers = std::vector<Answer>;

  int add_site(int level, Reader site);
  int add_need(int level, const GhostNeed& need);
  int add(Question question);
  Answer& answer_to(int question, int block);
  void keep_what_holds(Answers& answers, int block, const LayoutDiff& diff) const;

  std::vector<Piece> find_pieces(const Question& question, int block);
  BoxSet coarse_fine_ghosts_of(const Question& question, int block);
  BoxSet wanted_by(const Reader& reader, int site, int block);

  const Program& program_;
  Int3 margin_;
  const Layout* layout_ = nullptr;
  std::vector<Question> questions_;
  std::unordered_map<const void*, int> numbers_;  // by task or need
  std::vector<std::size_t> places_;               // by question, among those of its level
  std::vector<std::vector<int>> of_levels_;       // the questions
  std::vector<Answers> by_block_;
  std::atomic<std::int64_t> searches_ = 0;
};

}  // namespace selvage
