/* A block is worth cutting only on the convex hull of its error against its length. Taking the
 * hulls' pieces from the steepest on gives the least error for their bytes. */
#include "codec/rate.h"

#include <math.h>

#include "codec/packets.h"

#define PLANE_PASSES 3
#define MOST_PASSES (32 * PLANE_PASSES)
#define HEADER_BYTES 2.5 /* about what a block's first pass adds to its packet's header */
#define TOP_UPS 12       /* tries at spending what the first piece that is too long leaves */

typedef struct {
  double slope;
  guint block;
  guint from; /* the passes before it, and with it */
  guint to;
} Piece;

void esp_rate_keep_all(const EspJpegTile *tile) {
  for (guint i = 0; i < tile->blocks->len; i++) {
    EspCodeBlock *block = esp_jpeg_tile_block(tile, i);
    block->passes = esp_code_block_count_passes(block);
    block->length = block->report.length;
  }
}

static void cut(EspCodeBlock *block, guint passes) {
  block->passes = passes;
  block->length = passes > 0 ? block->reports[passes - 1].length : 0;
}

static void add_hull(const EspJpegTile *tile, guint index, GArray *pieces) {
  const EspCodeBlock *block = esp_jpeg_tile_block(tile, index);
  const double weight = esp_jpeg_tile_band(tile, block->band)->weight;
  double gains[MOST_PASSES] = {0};
  double lengths[MOST_PASSES] = {0};
  Piece hull[MOST_PASSES];
  const guint passes = esp_code_block_count_passes(block);
  guint count = 0;
  for (guint to = 1; to <= passes; to++) {
    const int plane = (int)block->report.planes - 1 - (int)(to + 1) / PLANE_PASSES;
    gains[to] = gains[to - 1] + ldexp(weight * block->reports[to - 1].gain, 2 * plane);
    lengths[to] = block->reports[to - 1].length + HEADER_BYTES;
    for (;; count--) {
      const guint from = count > 0 ? hull[count - 1].to : 0;
      if (gains[to] <= gains[from])
        break;
      const double slope = (gains[to] - gains[from]) / MAX(lengths[to] - lengths[from], 1e-3);
      if (count == 0 || slope < hull[count - 1].slope) {
        hull[count++] = (Piece){slope, index, from, to};
        break;
      }
    }
  }
  /* Gains are rounded. Where all coefficients are alike, as in a flat picture, that does not
   * average out, and can hide what whole planes are worth. These get the bytes that nothing else
   * wants. */
  const guint end = count > 0 ? hull[count - 1].to : 0;
  if (end + PLANE_PASSES < passes)
    hull[count++] = (Piece){0, index, end, passes};
  g_array_append_vals(pieces, hull, count);
}

static int compare_pieces(gconstpointer a, gconstpointer b) {
  const double first = ((const Piece *)a)->slope;
  const double second = ((const Piece *)b)->slope;
  return (first < second) - (first > second);
}

static gsize take(const EspJpegTile *tile, const GArray *pieces, guint count) {
  for (guint i = 0; i < tile->blocks->len; i++)
    cut(esp_jpeg_tile_block(tile, i), 0);
  for (guint i = 0; i < count; i++) {
    const Piece *piece = &g_array_index(pieces, Piece, i);
    cut(esp_jpeg_tile_block(tile, piece->block), piece->to);
  }
  return esp_packets_measure(tile);
}

void esp_rate_fit(const EspJpegTile *tile, gsize budget) {
  g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
  for (guint i = 0; i < tile->blocks->len; i++)
    add_hull(tile, i, pieces);
  g_array_sort(pieces, compare_pieces);
  guint fitting = 0;
  for (guint beyond = pieces->len + 1; beyond - fitting > 1;) {
    const guint middle = (fitting + beyond) / 2;
    *(take(tile, pieces, middle) <= budget ? &fitting : &beyond) = middle;
  }
  gsize size = take(tile, pieces, fitting);
  for (guint i = fitting, tries = 0; i < pieces->len && tries < TOP_UPS; i++) {
    const Piece *piece = &g_array_index(pieces, Piece, i);
    EspCodeBlock *block = esp_jpeg_tile_block(tile, piece->block);
    if (block->passes != piece->from ||
        size + block->reports[piece->to - 1].length > budget + block->length)
      continue;
    tries++;
    cut(block, piece->to);
    const gsize longer = esp_packets_measure(tile);
    if (longer <= budget)
      size = longer;
    else
      cut(block, piece->from);
  }
}
