/* The copy against which a profile holds each kernel's bytes. */
#include "graph/spread.cl"

/* Each work-group copies `count` vectors. */
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
copy_vectors(global const Vector *from, global Vector *to, const uint count) {
  const size_t first = get_group_id(0) * count;
  FOR_EACH_SHARED (i, count)
    to[first + i] = from[first + i];
}
