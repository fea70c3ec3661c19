/* Connected regions: finding them, numbering them, and choosing among them by size.
 *
 * A region is a set of touching pixels of one value other than 0. In a forest each pixel holds the
 * offset of an earlier pixel of its region, and the first holds its own. Items join the trees in
 * any order, but the root of a region is always its first pixel. */
#include "ops/forest.cl"

#define NO_REGION (-1)

/* `p` inside the mask and `q` outside it. */
POINT_KERNEL(binarise, a >= 0.5f ? p : q)

/* 1 for the label `p`, or for every label if `p` is 0. */
POINT_KERNEL(select_label, (a > 0.0f) & ((a == p) | (p == 0.0f)) ? (Vector)1.0f : (Vector)0.0f)

/* Makes a tree of each run in a row. */
ROW_KERNEL(plant_runs) {
  const Work work = FIND_ROWS();
  global const float *values = input_plane(&work, 0);
  global int *forest = (global int *)output_plane(&work);
  FOR_EACH_ROW (work, y) {
    float previous = 0.0f;
    int start = NO_REGION;
    for (int at = y * work.pitch; at < y * work.pitch + work.width; at++) {
      if (values[at] != previous) {
        previous = values[at];
        start = previous != 0.0f ? at : NO_REGION;
      }
      forest[at] = start;
    }
  }
}

/* Unites each run with those that it touches in the row above, once for each. The argument says
 * whether corners touch. */
ROW_KERNEL(join_runs) {
  const Work work = FIND_ROWS();
  volatile global int *forest = (volatile global int *)output_plane(&work);
  const bool corners = argument(&work, 0) != 0.0f;
  FOR_EACH_ROW (work, y) {
    global const float *row = input_plane(&work, 0) + y * work.pitch;
    global const float *above = row - work.pitch;
    for (int x = 0; y > 0 && x < work.width; x++) {
      const float value = row[x];
      if (value == 0.0f)
        continue;
      const int at = y * work.pitch + x;
      const bool west = x > 0 && row[x - 1] == value;
      const bool north_west = x > 0 && above[x - 1] == value;
      if (above[x] == value) {
        if (!west || !north_west)
          unite(forest, at, at - work.pitch);
      } else if (corners) {
        if (north_west && !west)
          unite(forest, at, at - work.pitch - 1);
        if (x + 1 < work.width && above[x + 1] == value && row[x + 1] != value)
          unite(forest, at, at - work.pitch + 1);
      }
    }
  }
}

/* Points the start of each run at its root. Every pixel's grandparent is then its root. */
ROW_KERNEL(flatten_runs) {
  const Work work = FIND_ROWS();
  global const float *values = input_plane(&work, 0);
  volatile global int *forest = (volatile global int *)output_plane(&work);
  FOR_EACH_ROW (work, y) {
    float previous = 0.0f;
    for (int at = y * work.pitch; at < y * work.pitch + work.width; at++) {
      if (values[at] != previous && values[at] != 0.0f)
        atomic_min(forest + at, find_root(forest, at));
      previous = values[at];
    }
  }
}

/* A forest in which each pixel other than 0 is a region by itself. */
TILE_KERNEL(plant_pixels) {
  const Work work = FIND_TILE();
  global const float *values = input_plane(&work, 0);
  global int *forest = (global int *)output_plane(&work);
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    *(global Integers *)(forest + at) =
        load(values + at) != 0.0f ? LANE_INDEX + at : (Integers)NO_REGION;
  }
}

ROW_KERNEL(count_roots) {
  const Work work = FIND_ROWS();
  global const int *forest = (global const int *)input_plane(&work, 0);
  FOR_EACH_ROW (work, y) {
    int count = 0;
    for (int at = y * work.pitch; at < y * work.pitch + work.width; at++)
      count += forest[at] == at;
    ((global int *)output(&work))[work.first_row + y] = count;
  }
}

/* Makes each row's count that of all rows up to it. */
IMAGE_KERNEL(accumulate_roots) {
  const Work work = FIND_IMAGE();
  global int *counts = (global int *)output(&work) + work.first_row;
  for (int y = 1; y < work.bottom; y++)
    counts[y] += counts[y - 1];
}

IMAGE_KERNEL(total_roots) {
  const Work work = FIND_IMAGE();
  store_number(&work,
               (float)((global const int *)input(&work, 0))[work.first_row + work.height - 1]);
}

/* Reads the forest and the counts. */
ROW_KERNEL(number_roots) {
  const Work work = FIND_ROWS();
  global const int *forest = (global const int *)input_plane(&work, 0);
  global const int *counts = (global const int *)input(&work, 1) + work.first_row;
  global float *labels = output_plane(&work);
  FOR_EACH_ROW (work, y) {
    int number = y > 0 ? counts[y - 1] : 0;
    const int last = counts[y];
    for (int at = y * work.pitch; number < last; at++)
      if (forest[at] == at)
        labels[at] = (float)++number;
  }
}

/* Reads only the roots' labels, and writes only the others. */
ROW_KERNEL(copy_numbers) {
  const Work work = FIND_ROWS();
  global const int *forest = (global const int *)input_plane(&work, 0);
  global float *labels = output_plane(&work);
  FOR_EACH_ROW (work, y) {
    int parent = NO_REGION;
    float label = 0.0f;
    for (int at = y * work.pitch; at < y * work.pitch + work.width; at++) {
      if (forest[at] != parent) {
        parent = forest[at];
        label = parent != NO_REGION ? labels[forest[parent]] : 0.0f;
      }
      if (parent != at)
        labels[at] = label;
    }
  }
}

/* There are never more objects than pixels, so a plane can be a list with an entry for each. */
INLINE int entry_of(const Work *work, const float label) {
  const int index = LESSER((int)label, work->width * work->height) - 1;
  return index / work->width * work->pitch + index % work->width;
}

/* Set in the area of an object that touches the image's border. No area reaches it. */
#define AT_BORDER (1 << 30)

INLINE void add_run(const Work *work, volatile global int *area, const int start, const int end,
                    const int y) {
  atomic_add(area, end - start);
  if (start == 0 || end == work->width || y == 0 || y == work->height - 1)
    atomic_or(area, AT_BORDER);
}

ROW_KERNEL(list_areas) {
  const Work work = FIND_ROWS();
  volatile global int *areas = (volatile global int *)output_plane(&work);
  FOR_EACH_ROW (work, y) {
    global const float *row = input_plane(&work, 0) + y * work.pitch;
    for (int start = 0, end = 0; start < work.width; start = end) {
      const float label = row[start];
      for (end = start + 1; end < work.width && row[end] == label;)
        end++;
      if (label != 0.0f)
        add_run(&work, areas + entry_of(&work, label), start, end, y);
    }
  }
}

/* From that list, one of 1 for each object to keep. The arguments are the smallest area, the
 * largest or 0, and whether to drop those at the border. */
TILE_KERNEL(judge_areas) {
  const Work work = FIND_TILE();
  global const int *areas = (global const int *)input_plane(&work, 0);
  global float *result = output_plane(&work);
  const int smallest = GREATER((int)ceil(argument(&work, 0)), 1);
  const int largest = argument(&work, 1) > 0.0f ? (int)argument(&work, 1) : AT_BORDER - 1;
  const int bits = argument(&work, 2) != 0.0f ? ~0 : ~AT_BORDER;
  FOR_EACH_VECTOR (work, x, y) {
    const Integers area = *(global const Integers *)(areas + y * work.pitch + x) & bits;
    store(result + y * work.pitch + x,
          (area >= smallest) & (area <= largest) ? (Vector)1.0f : (Vector)0.0f);
  }
}

/* Reads the objects and a list, and gives each object's pixels its entry. */
ROW_KERNEL(look_up_objects) {
  const Work work = FIND_ROWS();
  global const float *labels = input_plane(&work, 0);
  global const float *list = input_plane(&work, 1);
  global float *result = output_plane(&work);
  FOR_EACH_ROW (work, y) {
    float label = 0.0f;
    float entry = 0.0f;
    for (int at = y * work.pitch; at < y * work.pitch + work.width; at++) {
      if (labels[at] != label) {
        label = labels[at];
        entry = label != 0.0f ? list[entry_of(&work, label)] : 0.0f;
      }
      result[at] = entry;
    }
  }
}

/* The next two know a region by its root, whose place is its entry in the list. Unlike a label,
 * that is exact however many regions there are. */
ROW_KERNEL(list_tree_areas) {
  const Work work = FIND_ROWS();
  global const int *forest = (global const int *)input_plane(&work, 0);
  volatile global int *areas = (volatile global int *)output_plane(&work);
  FOR_EACH_ROW (work, y) {
    global const int *row = forest + y * work.pitch;
    for (int start = 0, end = 0; start < work.width; start = end) {
      const int parent = row[start];
      for (end = start + 1; end < work.width && row[end] == parent;)
        end++;
      if (parent != NO_REGION)
        add_run(&work, areas + forest[parent], start, end, y);
    }
  }
}

ROW_KERNEL(look_up_trees) {
  const Work work = FIND_ROWS();
  global const int *forest = (global const int *)input_plane(&work, 0);
  global const float *list = input_plane(&work, 1);
  global float *result = output_plane(&work);
  FOR_EACH_ROW (work, y)
    for (int at = y * work.pitch; at < y * work.pitch + work.width; at++)
      result[at] = forest[at] != NO_REGION ? list[forest[forest[at]]] : 0.0f;
}
