#include "graph/sheet.h"

#define WORD sizeof(guint32)

typedef struct {
  guint32 end; /* the column after its last */
  guint32 word;
} Run;

typedef struct {
  void *data;
  guint runs; /* 0 if the data are plain words */
} Row;

struct EspSheet {
  guint width;
  guint height;
  Row *rows;
  guint32 *borrowed;
  gsize bytes;
};

EspSheet *esp_sheet_new(guint width, guint height) {
  return g_memdup2(&(EspSheet){width, height, g_new0(Row, height)}, sizeof(EspSheet));
}

EspSheet *esp_sheet_new_over(guint width, void *words) {
  return g_memdup2(&(EspSheet){width, .borrowed = words}, sizeof(EspSheet));
}

void esp_sheet_free(EspSheet *sheet) {
  for (guint y = 0; y < sheet->height; y++)
    g_free(sheet->rows[y].data);
  g_free(sheet->rows);
  g_free(sheet);
}

void *esp_sheet_locate(const EspSheet *sheet, guint y) {
  return sheet->borrowed != NULL ? sheet->borrowed + (gsize)y * sheet->width : NULL;
}

gsize esp_sheet_get_bytes(const EspSheet *sheet) {
  return sheet->bytes;
}

static gsize measure_row(const EspSheet *sheet, const Row *row) {
  return row->runs > 0 ? row->runs * sizeof(Run) : sheet->width * WORD;
}

void esp_sheet_drop(EspSheet *sheet, guint y) {
  if (sheet->borrowed != NULL || sheet->rows[y].data == NULL)
    return;
  sheet->bytes -= measure_row(sheet, &sheet->rows[y]);
  g_clear_pointer(&sheet->rows[y].data, g_free);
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

void esp_sheet_put(EspSheet *sheet, guint y, const void *words) {
  const guint width = sheet->width;
  if (sheet->borrowed != NULL) {
    memcpy(esp_sheet_locate(sheet, y), words, width * WORD);
    return;
  }
  esp_sheet_drop(sheet, y);
  Row *row = &sheet->rows[y];
  row->runs = count_runs(words, width);
  sheet->bytes += measure_row(sheet, row);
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

void esp_sheet_get(const EspSheet *sheet, guint y, guint left, guint right, void *words) {
  if (sheet->borrowed != NULL || sheet->rows[y].runs == 0) {
    const guint32 *row = sheet->borrowed != NULL ? esp_sheet_locate(sheet, y) : sheet->rows[y].data;
    memcpy(words, row + left, (right - left) * WORD);
    return;
  }
  char *next = words;
  guint x = left;
  for (const Run *run = find_run(&sheet->rows[y], left); x < right; run++) {
    const Run own = *run;
    for (const guint end = MIN(own.end, right); x < end; x++, next += WORD)
      memcpy(next, &own.word, WORD);
  }
}
