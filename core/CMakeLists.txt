selvage_layer(core
  SOURCES
    grid/auto_patch.cpp grid/box_set.cpp grid/box_tree.cpp grid/boxes.cpp grid/coarse_blocks.cpp grid/directory.cpp
    grid/hierarchy.cpp grid/interpolator.cpp grid/layout.cpp grid/layout_diff.cpp
    grid/layout_listing.cpp grid/level.cpp grid/points.cpp
    input/document.cpp input/element.cpp input/file_numbers.cpp input/input.cpp input/refusal.cpp input/validator.cpp
    input/xml_parser.cpp input/xml_reader.cpp
    numerics/access_checker.cpp numerics/accumulator.cpp numerics/math.cpp
    parallel/communicator.cpp parallel/mpi_gpu_support.cpp parallel/mpi_groups.cpp
    parallel/rank_groups.cpp parallel/running_sums.cpp parallel/simulated_groups.cpp
    parallel/sparse_exchange.cpp parallel/thread_pool.cpp
    settings/array_members.cpp settings/boundary_conditions.cpp settings/expression.cpp
    settings/face_shape.cpp settings/formula.cpp settings/initial_rules.cpp
    settings/lookup_table.cpp settings/output_rules.cpp settings/postfix.cpp settings/read_level.cpp
    settings/read_refinement.cpp settings/sampling_rules.cpp settings/shapes/shape_set.cpp
    settings/shapes/primitives.cpp settings/shapes/shapes.cpp settings/shapes/surfaces.cpp
    settings/time_rules.cpp settings/wall_formulas.cpp settings/walls.cpp
    system/cgroups.cpp system/memory_limits.cpp system/shared_library.cpp
    util/printable.cpp util/text.cpp
  USES MPI::MPI_CXX fmt::fmt Threads::Threads)
target_link_libraries(selvage_core PRIVATE LibXml2::LibXml2 muparser::muparser PkgConfig::sleef ${CMAKE_DL_LIBS})
target_compile_options(selvage_core PRIVATE -fopenmp-simd)
target_link_libraries(selvage_core PRIVATE ZLIB::ZLIB)
