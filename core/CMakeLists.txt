selvage_layer(core
  SOURCES accumulator.cpp boundary_conditions.cpp box_set.cpp communicator.cpp document.cpp
          auto_patch.cpp element.cpp printable.cpp refusal.cpp review.cpp xml_parser.cpp
          face_shape.cpp input.cpp layout.cpp level.cpp math.cpp mpi_gpu_support.cpp
          output_rules.cpp points.cpp read_level.cpp text.cpp time_rules.cpp watch.cpp
          xml_reader.cpp box_tree.cpp coarse_blocks.cpp hierarchy.cpp read_refinement.cpp
          cgroups.cpp memory_limits.cpp shape_set.cpp shapes.cpp shared_library.cpp
          sparse_exchange.cpp
  USES MPI::MPI_CXX fmt::fmt)
target_link_libraries(selvage_core PRIVATE LibXml2::LibXml2 m ${CMAKE_DL_LIBS})
target_compile_options(selvage_core PRIVATE -fopenmp-simd)
