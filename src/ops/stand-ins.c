#include "ops/stand-ins.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "graph/lower.h"
#include "graph/shelf.h"

static gboolean read_row(const EspHostCall *call, guint y, float *row, GError **error) {
  esp_shelf_get(call->inputs[0], y, 0, call->width, row);
  return !g_cancellable_set_error_if_cancelled(call->cancellable, error);
}

static guint find_run_end(const float *row, guint start, guint width) {
  guint end = start + 1;
  while (end < width && row[end] == row[start])
    end++;
  return end;
}

static void fill(float *row, guint start, guint end, float value) {
  for (guint x = start; x < end; x++)
    row[x] = value;
}

typedef struct {
  guint start;
  guint end;
  float value;
  guint tree;
} Run;

/* A run that touches none above it plants a tree, and any other takes the first that it touches.
 * A parent is always the earlier, so a region's root is the tree of its first pixel. */
typedef struct {
  GArray *parents; /* of guint */
  guint planted;
  GArray *above; /* of Run */
  GArray *runs;
} Forest;

static guint find_root(guint *parents, guint tree) {
  while (parents[tree] != tree) {
    parents[tree] = parents[parents[tree]];
    tree = parents[tree];
  }
  return tree;
}

static void unite(const Forest *forest, guint first, guint second) {
  guint *parents = &g_array_index(forest->parents, guint, 0);
  const guint a = find_root(parents, first);
  const guint b = find_root(parents, second);
  parents[MAX(a, b)] = MIN(a, b);
}

/* Finds the runs of the next row and their trees, which come out the same on a second visit. */
static void scan_row(Forest *forest, const EspHostCall *call, const float *row, gboolean joining) {
  const guint slack = call->arguments[0] != 0 ? 1 : 0;
  GArray *above = forest->runs;
  forest->runs = g_array_set_size(forest->above, 0);
  forest->above = above;
  guint first = 0;
  for (guint start = 0, end = 0; start < call->width; start = end) {
    end = find_run_end(row, start, call->width);
    if (row[start] == 0)
      continue;
    Run run = {start, end, row[start], forest->planted};
    while (first < above->len && g_array_index(above, Run, first).end + slack <= start)
      first++;
    for (guint i = first; i < above->len && g_array_index(above, Run, i).start < end + slack; i++) {
      const Run *other = &g_array_index(above, Run, i);
      if (other->value == run.value && run.tree == forest->planted)
        run.tree = other->tree;
      else if (other->value == run.value && joining)
        unite(forest, run.tree, other->tree);
    }
    if (run.tree == forest->planted && joining)
      g_array_append_val(forest->parents, run.tree);
    forest->planted += run.tree == forest->planted ? 1 : 0;
    g_array_append_val(forest->runs, run);
  }
}

static gboolean number_regions(const EspHostCall *call, GError **error) {
  g_autofree float *row = g_new(float, call->width);
  g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GArray) above = g_array_new(FALSE, FALSE, sizeof(Run));
  g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
  Forest forest = {parents, 0, above, runs};
  for (guint y = 0; y < call->height; y++) {
    if (!read_row(call, y, row, error))
      return FALSE;
    scan_row(&forest, call, row, TRUE);
  }

  guint *numbers = (guint *)(void *)parents->data;
  guint count = 0;
  for (guint tree = 0; tree < parents->len; tree++)
    numbers[tree] = numbers[tree] == tree ? ++count : numbers[numbers[tree]];
  if (count > ESP_MAX_OBJECTS) {
    g_set_error(
        error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
        g_dngettext(GETTEXT_PACKAGE,
                    "There is more than %u region, too many to number; smooth the image first",
                    "There are more than %u regions, too many to number; smooth the image first",
                    ESP_MAX_OBJECTS),
        ESP_MAX_OBJECTS);
    return FALSE;
  }

  forest = (Forest){NULL, 0, above, g_array_set_size(runs, 0)};
  for (guint y = 0; y < call->height; y++) {
    if (!read_row(call, y, row, error))
      return FALSE;
    scan_row(&forest, call, row, FALSE);
    fill(row, 0, call->width, 0);
    for (guint i = 0; i < forest.runs->len; i++) {
      const Run *run = &g_array_index(forest.runs, Run, i);
      fill(row, run->start, run->end, (float)numbers[run->tree]);
    }
    esp_shelf_put(call->result, y, row);
  }
  return TRUE;
}

typedef struct {
  guint area;
  gboolean at_border;
  float verdict; /* what its pixels become */
} Object;

static void add_areas(const EspHostCall *call, const float *row, guint y, GArray *objects) {
  for (guint start = 0, end = 0; start < call->width; start = end) {
    end = find_run_end(row, start, call->width);
    const guint label = (guint)row[start];
    if (label >= objects->len)
      g_array_set_size(objects, label + 1);
    Object *object = &g_array_index(objects, Object, label);
    object->area += end - start;
    object->at_border |= start == 0 || end == call->width || y == 0 || y == call->height - 1;
  }
}

static gboolean sieve_objects(const EspHostCall *call, GError **error) {
  g_autofree float *row = g_new(float, call->width);
  g_autoptr(GArray) objects = g_array_new(FALSE, TRUE, sizeof(Object));
  for (guint y = 0; y < call->height; y++) {
    if (!read_row(call, y, row, error))
      return FALSE;
    add_areas(call, row, y, objects);
  }

  const guint smallest = (guint)MAX(ceilf(call->arguments[0]), 1);
  const guint largest = call->arguments[1] > 0 ? (guint)call->arguments[1] : G_MAXUINT;
  for (guint label = 1, kept = 0; label < objects->len; label++) {
    Object *object = &g_array_index(objects, Object, label);
    if (object->area >= smallest && object->area <= largest &&
        !(object->at_border && call->arguments[2] != 0))
      object->verdict = call->arguments[3] != 0 ? (float)++kept : 1;
  }

  for (guint y = 0; y < call->height; y++) {
    if (!read_row(call, y, row, error))
      return FALSE;
    for (guint x = 0; x < call->width; x++)
      row[x] = g_array_index(objects, Object, (guint)row[x]).verdict;
    esp_shelf_put(call->result, y, row);
  }
  return TRUE;
}

static gboolean measure_columns(const EspHostCall *call, GError **error) {
  const guint width = call->width;
  const guint32 far = width + call->height;
  g_autofree float *mask = g_new(float, width);
  g_autofree guint32 *distances = g_new0(guint32, width);
  g_autofree guint32 *from_above = g_new(guint32, width);
  for (guint y = 0; y < call->height; y++) {
    if (!read_row(call, y, mask, error))
      return FALSE;
    for (guint x = 0; x < width; x++) {
      const guint32 distance = y > 0 ? MIN(distances[x] + 1, far) : far;
      distances[x] = mask[x] >= 0.5f ? distance : 0;
    }
    esp_shelf_put(call->result, y, distances);
  }
  for (guint y = call->height - 1; y-- > 0;) {
    if (g_cancellable_set_error_if_cancelled(call->cancellable, error))
      return FALSE;
    esp_shelf_get(call->result, y, 0, width, from_above);
    for (guint x = 0; x < width; x++)
      distances[x] = MIN(from_above[x], distances[x] + 1);
    esp_shelf_put(call->result, y, distances);
  }
  return TRUE;
}

const EspKernel esp_stand_in_regions = {.name = "number_regions", .on_host = number_regions};
const EspKernel esp_stand_in_sieve = {.name = "sieve_objects", .on_host = sieve_objects};
const EspKernel esp_stand_in_columns = {.name = "measure_columns", .on_host = measure_columns};
