// Stands for a plug-in of MPI. Its thread-local block comes from the heap when it is first used.
extern "C" void* thread_local_block() {
  thread_local long block = 0;
  return &block;
}
