#include "codec/packets.h"

#define FIRST_LENGTH_BITS 3
#define TREE_LEVELS 12 /* a band has at most 512 blocks on a side */

typedef struct {
  GString *bytes;
  guint byte;
  guint count; /* of the bits in it; after 0xff a byte starts with a 0 */
} Bits;

static void put_bits(Bits *bits, guint value, guint count) {
  while (count-- > 0) {
    bits->byte = bits->byte << 1 | (value >> count & 1);
    if (++bits->count == 8) {
      g_string_append_c(bits->bytes, (char)bits->byte);
      *bits = (Bits){bits->bytes, 0, bits->byte == 0xff};
    }
  }
}

static void finish_bits(Bits *bits) {
  if (bits->count > 0)
    put_bits(bits, 0, 8 - bits->count);
}

/* A tag tree: each node holds the least of the up to four below it. */
typedef struct {
  guint8 value;
  guint8 known_above; /* the decoder knows that the value is at least this */
  guint8 told;
} Tag;

typedef struct {
  Tag *tags;
  guint starts[TREE_LEVELS];
  guint widths[TREE_LEVELS];
  guint levels;
} Tree;

static Tree make_tree(guint width, guint height) {
  Tree tree = {0};
  guint count = 0;
  for (gboolean top = FALSE; !top; width = (width + 1) / 2, height = (height + 1) / 2) {
    tree.starts[tree.levels] = count;
    tree.widths[tree.levels++] = width;
    count += width * height;
    top = width * height <= 1;
  }
  tree.tags = g_new(Tag, count);
  for (guint i = 0; i < count; i++)
    tree.tags[i] = (Tag){G_MAXUINT8};
  return tree;
}

static Tag *find_tag(const Tree *tree, guint leaf, guint level) {
  const guint x = leaf % tree->widths[0];
  const guint y = leaf / tree->widths[0];
  return &tree->tags[tree->starts[level] + (y >> level) * tree->widths[level] + (x >> level)];
}

static void set_leaf(const Tree *tree, guint leaf, guint value) {
  for (guint level = 0; level < tree->levels && value < find_tag(tree, leaf, level)->value; level++)
    find_tag(tree, leaf, level)->value = (guint8)value;
}

/* Tells the leaf's value, or that it is at least `limit`. */
static void put_leaf(Bits *bits, const Tree *tree, guint leaf, guint limit) {
  guint known = 0;
  for (guint level = tree->levels; level-- > 0;) {
    Tag *tag = find_tag(tree, leaf, level);
    for (known = MAX(known, tag->known_above); known < MIN(limit, tag->value); known++)
      put_bits(bits, 0, 1);
    if (known < limit && !tag->told) {
      put_bits(bits, 1, 1);
      tag->told = TRUE;
    }
    tag->known_above = (guint8)known;
  }
}

/* Table B.4. */
static void put_passes(Bits *bits, guint passes) {
  if (passes <= 2)
    put_bits(bits, 2 * (passes - 1), passes);
  else if (passes <= 5)
    put_bits(bits, 0xc | (passes - 3), 4);
  else if (passes <= 36)
    put_bits(bits, 0x1e0 | (passes - 6), 9);
  else
    put_bits(bits, 0xff80 | (passes - 37), 16);
}

static void put_length(Bits *bits, guint length, guint passes) {
  guint width = FIRST_LENGTH_BITS + g_bit_storage(passes) - 1;
  for (; width < g_bit_storage(length); width++)
    put_bits(bits, 1, 1);
  put_bits(bits, 0, 1);
  put_bits(bits, length, width);
}

static void put_band(Bits *bits, const EspJpegTile *tile, const EspBand *band) {
  const guint count = band->across * band->down;
  if (count == 0)
    return;
  const Tree absent = make_tree(band->across, band->down);
  const Tree empty_planes = make_tree(band->across, band->down);
  for (guint i = 0; i < count; i++) {
    const EspCodeBlock *block = esp_jpeg_tile_block(tile, band->first + i);
    set_leaf(&absent, i, block->passes == 0);
    if (block->passes > 0)
      set_leaf(&empty_planes, i, band->planes - block->report.planes);
  }
  for (guint i = 0; i < count; i++) {
    const EspCodeBlock *block = esp_jpeg_tile_block(tile, band->first + i);
    put_leaf(bits, &absent, i, 1);
    if (block->passes == 0)
      continue;
    put_leaf(bits, &empty_planes, i, G_MAXUINT8);
    put_passes(bits, block->passes);
    put_length(bits, block->length, block->passes);
  }
  g_free(absent.tags);
  g_free(empty_planes.tags);
}

/* Appends the headers to `file`, and the bodies if `whole`. Returns the bodies' size. */
static gsize put_packets(const EspJpegTile *tile, GString *file, gboolean whole) {
  gsize size = 0;
  for (guint first = 0, end = 0; first < tile->bands->len; first = end) {
    end = first + (esp_jpeg_tile_band(tile, first)->resolution > 0 ? 3 : 1);
    const EspBand *last = esp_jpeg_tile_band(tile, end - 1);
    const guint from = esp_jpeg_tile_band(tile, first)->first;
    const guint to = last->first + last->across * last->down;
    gboolean any = FALSE;
    for (guint i = from; i < to; i++) {
      any |= esp_jpeg_tile_block(tile, i)->passes > 0;
      size += esp_jpeg_tile_block(tile, i)->length;
    }
    Bits bits = {file};
    put_bits(&bits, any, 1);
    for (guint band = first; any && band < end; band++)
      put_band(&bits, tile, esp_jpeg_tile_band(tile, band));
    finish_bits(&bits);
    for (guint i = from; whole && i < to; i++)
      g_string_append_len(file, (const char *)esp_jpeg_tile_block(tile, i)->bytes,
                          esp_jpeg_tile_block(tile, i)->length);
  }
  return size;
}

gsize esp_packets_measure(const EspJpegTile *tile) {
  g_autoptr(GString) headers = g_string_new(NULL);
  const gsize bodies = put_packets(tile, headers, FALSE);
  return bodies + headers->len;
}

void esp_packets_write(const EspJpegTile *tile, GString *file) {
  put_packets(tile, file, TRUE);
}
