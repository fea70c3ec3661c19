#include "fingerprint/record.h"

#include <math.h>

/* Lengths are in pixels at 500 dpi. */
#define CYLINDER_RADIUS 76.0f
#define CELLS_ACROSS 8
#define CELL_REACH 17.0f    /* a neighbour marks the cells whose centres are this near */
#define LAYER_COSINE 0.578f /* and the layers within 55° of its direction */
#define HULL_MARGIN 10.0f

#define UNKNOWN_QUALITY 50
#define EVEN_QUALITY 0.33f /* at which a minutia is as likely false as real */
#define CROWD_REACH 20.0f  /* false minutiae come in crowds */
#define KIN_REACH 47.0f    /* a minutia among others of its direction is easily paired by chance */
#define KIN_COSINE 0.7f
#define BASE_WORTH 2.55f

#define NOWHERE 1e6f /* where padding lies */

typedef struct {
  EspRecordHeader *header;
  float *traits[ESP_TRAITS];
  EspCylinder *cylinders;
} Record;

static guint count_taken(const EspTemplate *print) {
  return print != NULL ? MIN(print->count, ESP_MATCH_MINUTIAE) : 0;
}

static gsize pad(guint count) {
  return ((gsize)count + 15) / 16 * 16;
}

gsize esp_record_count_words(const EspTemplate *print) {
  const guint count = count_taken(print);
  return (sizeof(EspRecordHeader) + count * sizeof(EspCylinder)) / sizeof(float) +
         ESP_TRAITS * pad(count);
}

static int compare_minutiae(gconstpointer a, gconstpointer b, gpointer minutiae) {
  const EspMinutia *first = (const EspMinutia *)minutiae + *(const guint *)a;
  const EspMinutia *second = (const EspMinutia *)minutiae + *(const guint *)b;
  if (first->quality != second->quality)
    return first->quality > second->quality ? -1 : 1;
  if (first->y != second->y)
    return first->y - second->y;
  if (first->x != second->x)
    return first->x - second->x;
  return (first->angle > second->angle) - (first->angle < second->angle);
}

guint esp_record_choose(const EspTemplate *print, guint *indices) {
  const guint count = count_taken(print);
  if (count == 0)
    return 0;
  g_autofree guint *order = g_new(guint, print->count);
  for (guint i = 0; i < print->count; i++)
    order[i] = i;
  g_qsort_with_data(order, (int)print->count, sizeof *order, compare_minutiae,
                    (gpointer)print->minutiae);
  memcpy(indices, order, count * sizeof *order);
  return count;
}

static float get_side_cosine(guint side) {
  return (float)cos(side * 2 * G_PI / ESP_HULL_SIDES);
}

/* Places count from the best minutia, so that moving a template changes no bit. */
static void place_minutiae(const Record *record, const EspTemplate *print, const guint *indices) {
  EspRecordHeader *header = record->header;
  for (int i = 0; i < header->padded; i++)
    record->traits[ESP_TRAIT_X][i] = NOWHERE;
  for (int i = 0; i < header->count; i++) {
    const EspMinutia *minutia = &print->minutiae[indices[i]];
    const int x = minutia->x - print->minutiae[indices[0]].x;
    const int y = minutia->y - print->minutiae[indices[0]].y;
    record->traits[ESP_TRAIT_X][i] = (float)x;
    record->traits[ESP_TRAIT_Y][i] = (float)y;
    record->traits[ESP_TRAIT_COSINE][i] = (float)cos(minutia->angle * G_PI / 180);
    record->traits[ESP_TRAIT_SINE][i] = (float)-sin(minutia->angle * G_PI / 180);
    header->key = (header->key * 31 + (guint)x) * 31 + (guint)y;
  }
}

typedef struct {
  float cosine[ESP_HULL_SIDES];
  float sine[ESP_HULL_SIDES];
} Sides;

static Sides wrap_hull(const Record *record) {
  Sides sides;
  for (guint k = 0; k < ESP_HULL_SIDES; k++) {
    sides.cosine[k] = get_side_cosine(k);
    sides.sine[k] = get_side_cosine(k + ESP_HULL_SIDES * 3 / 4);
    for (int i = 0; i < record->header->count; i++)
      record->header->hull[k] =
          MAX(record->header->hull[k], sides.cosine[k] * record->traits[ESP_TRAIT_X][i] +
                                           sides.sine[k] * record->traits[ESP_TRAIT_Y][i]);
  }
  return sides;
}

/* One minutia as another sees it, whose direction is the x axis. */
typedef struct {
  float x, y, cosine, sine;
} Neighbour;

static Neighbour see(const Record *record, int from, int other) {
  float *const *traits = record->traits;
  const float c = traits[ESP_TRAIT_COSINE][from];
  const float s = traits[ESP_TRAIT_SINE][from];
  const float dx = traits[ESP_TRAIT_X][other] - traits[ESP_TRAIT_X][from];
  const float dy = traits[ESP_TRAIT_Y][other] - traits[ESP_TRAIT_Y][from];
  const float own_c = traits[ESP_TRAIT_COSINE][other];
  const float own_s = traits[ESP_TRAIT_SINE][other];
  return (Neighbour){dx * c + dy * s, dy * c - dx * s, own_c * c + own_s * s,
                     own_s * c - own_c * s};
}

static float measure_nearness(Neighbour neighbour, float reach) {
  const float root =
      reach * reach / (reach * reach + neighbour.x * neighbour.x + neighbour.y * neighbour.y);
  return root * root;
}

static void rate_minutia(const Record *record, int i, guint quality) {
  float crowd = 0;
  float kin = 0;
  for (int j = 0; j < record->header->count; j++) {
    const Neighbour neighbour = see(record, i, j);
    crowd += j != i ? measure_nearness(neighbour, CROWD_REACH) : 0;
    kin += j != i && neighbour.cosine > KIN_COSINE ? measure_nearness(neighbour, KIN_REACH) : 0;
  }
  const float share = (float)(quality > 0 ? quality : UNKNOWN_QUALITY) / 100;
  const float trust = 1 / (1 + expf(1.5f * (crowd - 0.7f) - 8 * (share - EVEN_QUALITY)));
  record->traits[ESP_TRAIT_TRUST][i] = trust;
  record->traits[ESP_TRAIT_WORTH][i] =
      BASE_WORTH + 0.7f * logf(0.9f * trust + 0.2f) - 0.5f * logf(1 + 4 * kin);
}

static float get_cell_centre(guint index) {
  return ((float)index - (CELLS_ACROSS - 1) / 2.0f) * (2 * CYLINDER_RADIUS / CELLS_ACROSS);
}

static void mark_neighbour(EspCylinder *cylinder, Neighbour neighbour) {
  static const float layers[ESP_CYLINDER_LAYERS][2] = {{1, 0},  {0.5f, 0.866f},   {-0.5f, 0.866f},
                                                       {-1, 0}, {-0.5f, -0.866f}, {0.5f, -0.866f}};
  EspCells cells = 0;
  for (guint row = 0; row < CELLS_ACROSS; row++) {
    const float dy = get_cell_centre(row) - neighbour.y;
    for (guint column = 0; fabsf(dy) <= CELL_REACH && column < CELLS_ACROSS; column++) {
      const float dx = get_cell_centre(column) - neighbour.x;
      cells |= (EspCells)(dx * dx + dy * dy <= CELL_REACH * CELL_REACH)
               << (row * CELLS_ACROSS + column);
    }
  }
  for (guint layer = 0; layer < ESP_CYLINDER_LAYERS; layer++)
    if (neighbour.cosine * layers[layer][0] + neighbour.sine * layers[layer][1] >= LAYER_COSINE)
      cylinder->layers[layer] |= cells;
}

static void fill_cylinder(const Record *record, const Sides *sides, int i) {
  EspCylinder *cylinder = &record->cylinders[i];
  for (int j = 0; j < record->header->count; j++)
    if (j != i)
      mark_neighbour(cylinder, see(record, i, j));
  const float c = record->traits[ESP_TRAIT_COSINE][i];
  const float s = record->traits[ESP_TRAIT_SINE][i];
  for (guint cell = 0; cell < CELLS_ACROSS * CELLS_ACROSS; cell++) {
    const float u = get_cell_centre(cell % CELLS_ACROSS);
    const float v = get_cell_centre(cell / CELLS_ACROSS);
    const float x = record->traits[ESP_TRAIT_X][i] + u * c - v * s;
    const float y = record->traits[ESP_TRAIT_Y][i] + u * s + v * c;
    gboolean valid = u * u + v * v <= CYLINDER_RADIUS * CYLINDER_RADIUS;
    for (guint k = 0; k < ESP_HULL_SIDES; k++)
      valid &= sides->cosine[k] * x + sides->sine[k] * y < record->header->hull[k] + HULL_MARGIN;
    cylinder->valid |= (EspCells)valid << cell;
  }
}

void esp_record_write(const EspTemplate *print, float *words) {
  guint indices[ESP_MATCH_MINUTIAE];
  const guint count = esp_record_choose(print, indices);
  memset(words, 0, esp_record_count_words(print) * sizeof *words);
  Record record = {(EspRecordHeader *)words};
  *record.header = (EspRecordHeader){.count = (int)count, .padded = (int)pad(count)};
  float *traits = (float *)(record.header + 1);
  for (guint kind = 0; kind < ESP_TRAITS; kind++)
    record.traits[kind] = traits + kind * pad(count);
  record.cylinders = (EspCylinder *)(traits + ESP_TRAITS * pad(count));
  place_minutiae(&record, print, indices);
  const Sides sides = wrap_hull(&record);
  for (int i = 0; i < (int)count; i++) {
    rate_minutia(&record, i, print->minutiae[indices[i]].quality);
    fill_cylinder(&record, &sides, i);
  }
}
