#include "graph/shelf.h"

#define WORD sizeof(guint32)

typedef struct {
  guint32 end; /* the column after its last */
  guint32 word;
} Run;

typedef struct {
  void *data;
  guint runs; /* 0 if the data are plain words */
} Row;

struct EspShelf {
  guint width;
  guint height;
  Row *rows;
  guint32 *borrowed;
  gsize bytes;
};

EspShelf *esp_shelf_new(guint width, guint height) {
  return g_memdup2(&(EspShelf){width, height, g_new0(Row, height)}, sizeof(EspShelf));
}

EspShelf *esp_shelf_new_over(guint width, void *words) {
  return g_memdup2(&(EspShelf){width, .borrowed = words}, sizeof(EspShelf));
}

void esp_shelf_free(EspShelf *shelf) {
  for (guint y = 0; y < shelf->height; y++)
    g_free(shelf->rows[y].data);
  g_free(shelf->rows);
  g_free(shelf);
}

void *esp_shelf_locate(const EspShelf *shelf, guint y) {
  return shelf->borrowed != NULL ? shelf->borrowed + (gsize)y * shelf->width : NULL;
}

gsize esp_shelf_get_bytes(const EspShelf *shelf) {
  return shelf->bytes;
}

static gsize measure_row(const EspShelf *shelf, const Row *row) {
  return row->runs > 0 ? row->runs * sizeof(Run) : shelf->width * WORD;
}

void esp_shelf_drop(EspShelf *shelf, guint y) {
  if (shelf->borrowed != NULL || shelf->rows[y].data == NULL)
    return;
  shelf->bytes -= measure_row(shelf, &shelf->rows[y]);
  g_clear_pointer(&shelf->rows[y].data, g_free);
}

/* The words may be floats, which only a copy may read as integers. */
static inline guint32 word_at(const void *words, guint x) {
  guint32 word = 0;
  memcpy(&word, (const char *)words + x * WORD, WORD);
  return word;
}

/* Or 0 if there are too many to save much. */
static guint count_runs(const void *words, guint width) {
  guint runs = 1;
  for (guint x = 1; x < width && runs <= width / 3; x++)
    runs += word_at(words, x) != word_at(words, x - 1);
  return runs <= width / 3 ? runs : 0;
}

void esp_shelf_put(EspShelf *shelf, guint y, const void *words) {
  const guint width = shelf->width;
  if (shelf->borrowed != NULL) {
    memcpy(esp_shelf_locate(shelf, y), words, width * WORD);
    return;
  }
  esp_shelf_drop(shelf, y);
  Row *row = &shelf->rows[y];
  row->runs = count_runs(words, width);
  shelf->bytes += measure_row(shelf, row);
  if (row->runs == 0) {
    row->data = g_memdup2(words, width * WORD);
    return;
  }
  Run *run = row->data = g_new(Run, row->runs);
  for (guint x = 1; x <= width; x++)
    if (x == width || word_at(words, x) != word_at(words, x - 1))
      *run++ = (Run){x, word_at(words, x - 1)};
}

static const Run *find_run(const Row *row, guint x) {
  const Run *runs = row->data;
  guint low = 0;
  for (guint high = row->runs - 1; low < high;) {
    const guint middle = (low + high) / 2;
    if (runs[middle].end <= x)
      low = middle + 1;
    else
      high = middle;
  }
  return runs + low;
}

void esp_shelf_get(const EspShelf *shelf, guint y, guint left, guint right, void *words) {
  if (shelf->borrowed != NULL || shelf->rows[y].runs == 0) {
    const guint32 *row = shelf->borrowed != NULL ? esp_shelf_locate(shelf, y) : shelf->rows[y].data;
    memcpy(words, row + left, (right - left) * WORD);
    return;
  }
  char *next = words;
  guint x = left;
  for (const Run *run = find_run(&shelf->rows[y], left); x < right; run++) {
    const Run own = *run;
    for (const guint end = MIN(own.end, right); x < end; x++, next += WORD)
      memcpy(next, &own.word, WORD);
  }
}
