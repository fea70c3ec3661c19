#include "evolve/sample.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "evolve/set.h"
#include "image/instances.h"

#define FEWEST_WHOLE 24 /* an image is cut up unless the budget has room for so many like it */
#define FEWEST_CROPS 64
#define RESERVED_ONE_IN 4       /* of the budget for the classes, and as much for strokes */
#define PAINTED ESP_MAX_CLASSES /* stands beside the classes, for a cell that has strokes */
#define GOLDEN_TURN G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)

/* A whole image, or one of the grid that a large one is cut into. */
typedef struct {
  guint file;
  guint left;
  guint top;
  guint width;
  guint height;
  guint64 contents; /* a bit for each class, and PAINTED */
  guint64 rank;     /* cells of low rank are taken first */
  gboolean taken;
} Cell;

typedef struct {
  GArray *cells; /* those that have a labelled pixel, in the order of the files */
  guint64 budget;
  guint64 taken; /* pixels */
} Plan;

static guint64 get_area(const Cell *cell) {
  return (guint64)cell->width * cell->height;
}

static gboolean contains(const Cell *cell, guint content) {
  return (cell->contents >> content & 1) != 0;
}

/* Adds to the pixels of each class, and returns a bit for each that occurs. */
static guint64 count_classes(const EspImage *mask, const Cell *cell, guint64 *pixels) {
  guint64 contents = 0;
  for (gsize y = cell->top; y < cell->top + cell->height; y++) {
    const float *row = mask->pixels + y * mask->width + cell->left;
    for (guint start = 0, end = 0; start < cell->width; start = end) {
      for (end = start + 1; end < cell->width && row[end] == row[start];)
        end++;
      if (row[start] == ESP_UNLABELLED)
        continue;
      const guint label = mask->objects ? row[start] > 0 : (guint)row[start];
      pixels[label] += end - start;
      contents |= (guint64)1 << label;
    }
  }
  return contents;
}

static void cut_up(Plan *plan, guint file, const EspImage *mask, const EspImage *strokes,
                   EspCensus *census) {
  const gboolean whole = esp_image_area(mask) <= plan->budget / FEWEST_WHOLE;
  const guint64 side = (guint64)sqrt((double)plan->budget / FEWEST_CROPS) + 1;
  const guint64 columns = whole ? 1 : (mask->width + side - 1) / side;
  const guint64 rows = whole ? 1 : (mask->height + side - 1) / side;
  for (guint64 row = 0; row < rows; row++) {
    for (guint64 column = 0; column < columns; column++) {
      Cell cell = {file, (guint)(column * mask->width / columns),
                   (guint)(row * mask->height / rows)};
      cell.width = (guint)((column + 1) * mask->width / columns) - cell.left;
      cell.height = (guint)((row + 1) * mask->height / rows) - cell.top;
      cell.contents = count_classes(mask, &cell, census->classes);
      if (strokes != NULL && count_classes(strokes, &cell, (guint64[ESP_MAX_CLASSES]){0}) != 0)
        cell.contents |= (guint64)1 << PAINTED;
      /* Turns by the golden ratio spread any number of cells evenly, and keep step with no period
       * that the files may have. */
      cell.rank = plan->cells->len * GOLDEN_TURN;
      if (cell.contents != 0)
        g_array_append_val(plan->cells, cell);
    }
  }
}

static gboolean take_census(Plan *plan, EspDataset *dataset, const EspSource *source,
                            const EspLoading *loading, GError **error) {
  for (guint file = 0; file < source->images->len; file++) {
    if (!esp_loading_step(loading, _("Counting the classes"), file, source->images->len, error))
      return FALSE;
    g_autoptr(EspImage) strokes = NULL;
    g_autoptr(EspImage) mask = esp_source_read_mask(source, file, &strokes, error);
    if (mask == NULL || !esp_source_check_image(source, file, mask, error))
      return FALSE;
    cut_up(plan, file, mask, strokes, &dataset->census);
    dataset->census.images++;
    dataset->census.pixels += esp_image_area(mask);
    dataset->classes = MAX(dataset->classes, mask->objects ? 2 : mask->classes);
  }
  return TRUE;
}

gboolean esp_sample_count(EspDataset *dataset, const EspSource *source, const EspLoading *loading,
                          GError **error) {
  g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(Cell));
  return take_census(&(Plan){cells, G_MAXUINT64}, dataset, source, loading, error);
}

static void take(Plan *plan, Cell *cell) {
  cell->taken = TRUE;
  plan->taken += get_area(cell);
}

/* Takes cells that have `content` until they have `wanted` pixels. The first is taken even if it
 * does not fit. */
static void reserve(Plan *plan, const GPtrArray *ranked, guint content, guint64 wanted) {
  guint64 held = 0;
  for (guint i = 0; i < ranked->len; i++) {
    const Cell *cell = ranked->pdata[i];
    held += cell->taken && contains(cell, content) ? get_area(cell) : 0;
  }
  for (guint i = 0; i < ranked->len && held < wanted; i++) {
    Cell *cell = ranked->pdata[i];
    if (cell->taken || !contains(cell, content) ||
        (held > 0 && plan->taken + get_area(cell) > plan->budget))
      continue;
    take(plan, cell);
    held += get_area(cell);
  }
}

static int compare_ranks(gconstpointer a, gconstpointer b) {
  const guint64 first = (*(const Cell *const *)a)->rank;
  const guint64 second = (*(const Cell *const *)b)->rank;
  return (first > second) - (first < second);
}

/* A common class reserves cells that would be taken anyway, so only a rare one gains weight. */
static void choose_cells(Plan *plan, guint classes) {
  g_autoptr(GPtrArray) ranked = g_ptr_array_new();
  for (guint i = 0; i < plan->cells->len; i++)
    g_ptr_array_add(ranked, &g_array_index(plan->cells, Cell, i));
  g_ptr_array_sort(ranked, compare_ranks);
  for (guint label = 0; label < classes; label++)
    reserve(plan, ranked, label, 1);
  reserve(plan, ranked, PAINTED, plan->budget / RESERVED_ONE_IN);
  for (guint label = 0; label < classes; label++)
    reserve(plan, ranked, label, plan->budget / RESERVED_ONE_IN / classes);
  for (guint i = 0; i < ranked->len; i++) {
    Cell *cell = ranked->pdata[i];
    if (cell->taken)
      continue;
    /* To go on with the cells that still fit would favour small images. */
    if (plan->taken + get_area(cell) > plan->budget)
      break;
    take(plan, cell);
  }
}

static EspImage *cut_out(EspImage *image, const Cell *cell) {
  if (cell->width == image->width && cell->height == image->height)
    return esp_image_ref(image);
  const EspRect window = {(int)cell->left, (int)cell->top, (int)(cell->left + cell->width),
                          (int)(cell->top + cell->height)};
  g_autoptr(EspImage) part = esp_set_crop(image, window);
  if (image->objects)
    return esp_instances_number(part);
  part->depth = image->depth;
  part->classes = image->classes;
  part->resolution = image->resolution;
  part->white = image->white;
  part->cut_from = image->serial;
  return g_steal_pointer(&part);
}

static gboolean check_fit(const EspSource *source, const EspImage *mask, const Cell *cell,
                          GError **error) {
  if (cell->left + cell->width <= mask->width && cell->top + cell->height <= mask->height)
    return TRUE;
  g_autofree char *name = g_filename_display_name(source->images->pdata[cell->file]);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              _("“%s” has changed while the masks were being read; start again"), name);
  return FALSE;
}

/* `cells` are of one file. Its mask is dropped before its image is read. */
static gboolean add_cells(EspDataset *dataset, const EspSource *source, const Cell *cells,
                          guint count, GError **error) {
  const guint file = cells[0].file;
  g_autoptr(EspImage) mask = esp_source_read_mask(source, file, NULL, error);
  if (mask == NULL)
    return FALSE;
  g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref);
  for (guint i = 0; i < count; i++) {
    if (!check_fit(source, mask, &cells[i], error))
      return FALSE;
    g_ptr_array_add(masks, cut_out(mask, &cells[i]));
  }
  const guint width = mask->width;
  const guint height = mask->height;
  g_clear_pointer(&mask, esp_image_unref);
  g_autoptr(EspImage) image = esp_source_read_image(source, file, width, height, error);
  for (guint i = 0; image != NULL && i < count; i++) {
    g_autoptr(EspImage) part = cut_out(image, &cells[i]);
    if (!esp_dataset_add(dataset, source->images->pdata[file], part, masks->pdata[i], error))
      return FALSE;
    dataset->sample.crops += part != image;
    dataset->sample.pixels += esp_image_area(part);
  }
  dataset->sample.images++;
  return image != NULL;
}

static gboolean add_taken(EspDataset *dataset, const EspSource *source, const GArray *all,
                          const EspLoading *loading, GError **error) {
  g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(Cell));
  for (guint i = 0; i < all->len; i++)
    if (g_array_index(all, Cell, i).taken)
      g_array_append_val(taken, g_array_index(all, Cell, i));
  const Cell *cells = (const Cell *)taken->data;
  for (guint first = 0, end = 0; first < taken->len; first = end) {
    while (end < taken->len && cells[end].file == cells[first].file)
      end++;
    if (!esp_loading_step(loading, _("Reading the sample"), first, taken->len, error) ||
        !add_cells(dataset, source, cells + first, end - first, error))
      return FALSE;
  }
  return TRUE;
}

static void note_sample(EspDataset *dataset) {
  const EspSample *sample = &dataset->sample;
  g_autofree char *size = g_strdup_printf(
      g_dngettext(GETTEXT_PACKAGE,
                  "The search learns from a sample with every class: %.1f of %.1f megapixels, "
                  "from %u of %u image.",
                  "The search learns from a sample with every class: %.1f of %.1f megapixels, "
                  "from %u of %u images.",
                  dataset->census.images),
      (double)sample->pixels / 1e6, (double)dataset->census.pixels / 1e6, sample->images,
      dataset->census.images);
  g_autofree char *crops =
      g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "It has %u crop in place of large images.",
                                  "It has %u crops in place of large images.", sample->crops),
                      sample->crops);
  g_ptr_array_add(dataset->notes, g_strjoin(" ", size, sample->crops > 0 ? crops : NULL, NULL));
}

static gboolean add_all(EspDataset *dataset, const EspSource *source, const EspLoading *loading,
                        GError **error) {
  for (guint i = 0; i < source->images->len; i++) {
    if (!esp_loading_step(loading, _("Reading the images"), i, source->images->len, error))
      return FALSE;
    g_autoptr(EspImage) mask = esp_source_read_mask(source, i, NULL, error);
    g_autoptr(EspImage) image =
        mask != NULL ? esp_source_read_image(source, i, mask->width, mask->height, error) : NULL;
    if (image == NULL || !esp_dataset_add(dataset, source->images->pdata[i], image, mask, error))
      return FALSE;
  }
  return TRUE;
}

gboolean esp_sample_take(EspDataset *dataset, const EspSource *source, guint64 budget,
                         const EspLoading *loading, GError **error) {
  if (!esp_source_exceeds(source, budget))
    return add_all(dataset, source, loading, error);
  g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(Cell));
  Plan plan = {cells, budget};
  if (!take_census(&plan, dataset, source, loading, error))
    return FALSE;
  choose_cells(&plan, dataset->classes);
  if (!add_taken(dataset, source, cells, loading, error))
    return FALSE;
  note_sample(dataset);
  return TRUE;
}
