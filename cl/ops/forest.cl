/* Union–find for many work-items at once. Each pixel holds the offset of an earlier one of its
 * tree, and a root its own. */
#include "graph/spread.cl"

#define ANCHOR (-1) /* a root before all pixels, which has no place of its own */

/* OpenCL 1.2 has no atomic load, but an exchange that changes nothing is one. */
INLINE int read_parent(volatile global int *forest, const int at) {
  return at == ANCHOR ? ANCHOR : atomic_cmpxchg(forest + at, ANCHOR, ANCHOR);
}

/* Shortens the path as it goes. That only ever points a pixel at another of its ancestors. */
INLINE int find_root(volatile global int *forest, int at) {
  int parent = read_parent(forest, at);
  while (parent != at) {
    const int grandparent = read_parent(forest, parent);
    if (grandparent != parent)
      atomic_cmpxchg(forest + at, parent, grandparent);
    at = parent;
    parent = grandparent;
  }
  return at;
}

/* Hangs the later root under the earlier. If another item was quicker, it tries again. */
INLINE void unite(volatile global int *forest, int a, int b) {
  for (bool done = false; !done;) {
    a = find_root(forest, a);
    b = find_root(forest, b);
    const int later = GREATER(a, b);
    done = a == b || atomic_cmpxchg(forest + later, later, LESSER(a, b)) == later;
  }
}
