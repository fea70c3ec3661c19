/* The scan of a tile's bit planes, from the most significant down. */
#include "image/esb/tile.h"

#include "image/esb/mixer.h"

#define SCAN_BITS 3
#define LONGEST_RUN 256
#define RUN_CLASSES 10 /* the bits of a run's length */
#define BUSY_CLASSES 20
#define MOST_BUSY 1023 /* the end of the last class */
#define GUIDE_CLASSES 10
#define MOST_GUIDE 31

typedef struct {
  gint8 along;
  gint8 across;
} Neighbour;

/* Those that the scan has passed, the nearest first; and those that it has not. */
static const Neighbour behind[] = {
    {-1, 0},  {0, -1},  {1, -1},  {-1, -1}, {-2, 0}, {0, -2}, {2, -1},  {-2, -1}, {1, -2},
    {-1, -2}, {2, -2},  {-2, -2}, {-3, 0},  {0, -3}, {3, -1}, {-3, -1}, {1, -3},  {-1, -3},
    {3, -2},  {-3, -2}, {2, -3},  {-2, -3}, {-4, 0}, {4, -1}, {0, -4},  {-4, -1},
};
static const Neighbour ahead[] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};

/* How many of `behind` each of the mixer's contexts sees. */
static const guint orders[ESP_ESB_CONTEXTS] = {4, 7, 10, 14, 19, 26};

/* What is learnt lasts through all planes and channels of a tile. */
typedef struct {
  EspEsbCounter runs[2][2][RUN_CLASSES];
  EspEsbCounter misses[3][3][GUIDE_CLASSES][BUSY_CLASSES];
  EspEsbMixer *mixer; /* made when it is first needed */
} Model;

/* One plane's scan. Places are offsets from a channel's first pixel. */
typedef struct {
  EspEsbCoder coder;
  Model *model;
  const guint16 *truth; /* for a reader, the same as `known` */
  guint16 *known;       /* the bits that have been coded so far */
  const guint16 *guide; /* how far the previous channel's prediction missed */
  guint plane;
  guint limit;
  gssize step; /* to the next pixel of a line */
  gssize line; /* to the next line */
  gssize behind[G_N_ELEMENTS(behind)];
  gssize ahead[G_N_ELEMENTS(ahead)];
} Scan;

static gsize count_padded(const EspEsbTile *tile) {
  return (gsize)tile->pitch * (tile->height + 2 * ESP_ESB_MARGIN);
}

static gssize find_origin(const EspEsbTile *tile) {
  return ESP_ESB_MARGIN * (tile->pitch + 1);
}

void esp_esb_tile_allocate(EspEsbTile *tile) {
  tile->pitch = tile->width + 2 * ESP_ESB_MARGIN;
  const gsize size = count_padded(tile);
  const gsize each = tile->predicted ? 2 * size : size;
  tile->memory = g_new0(guint16, each * tile->channel_count);
  for (guint c = 0; c < tile->channel_count; c++) {
    tile->channels[c].levels = tile->memory + c * each + find_origin(tile);
    tile->channels[c].symbols = tile->channels[c].levels + (each - size);
  }
}

void esp_esb_tile_clear(EspEsbTile *tile) {
  g_clear_pointer(&tile->memory, g_free);
}

static inline guint true_bit(const Scan *scan, gssize place) {
  return scan->truth[place] >> scan->plane & 1;
}

static inline void set_bit(const Scan *scan, gssize place, guint bit) {
  scan->known[place] |= (guint16)(bit << scan->plane);
}

/* A bit that would take a symbol over the limit is a zero, and is not coded. */
static inline gboolean is_free(const Scan *scan, gssize place) {
  return (scan->known[place] | 1U << scan->plane) <= scan->limit;
}

static inline guint count_bits(guint value) {
  return 31 - __builtin_clz(2 * value + 1);
}

/* A pixel of a mask. A neighbour that differs in a higher plane belongs to another region, so its
 * bit says nothing; but the outline that it shows does. */
static guint code_outline(Scan *scan, gssize place) {
  const guint16 *at = scan->known + place;
  const guint zero = *at;
  const guint one = zero | 1U << scan->plane;
  guint ones = 0;
  guint strangers = 0;
  for (guint i = 0; i < G_N_ELEMENTS(behind); i++)
    ones |= (guint)(at[scan->behind[i]] == one) << i;
  for (guint i = 0; i < G_N_ELEMENTS(ahead); i++)
    strangers |= (guint)((at[scan->behind[i]] | 1U << scan->plane) != one) << i |
                 (guint)((at[scan->ahead[i]] | 1U << scan->plane) != one) << (i + 4);
  guint64 contexts[ESP_ESB_CONTEXTS];
  for (guint i = 0; i < ESP_ESB_CONTEXTS; i++)
    contexts[i] = (guint64)(ones & ((1U << orders[i]) - 1)) << 9 |
                  (i < 2 ? strangers & 15 : strangers) << 1 | (zero != 0);
  if (scan->model->mixer == NULL)
    scan->model->mixer = esp_esb_mixer_new();
  return esp_esb_code_mixed(&scan->coder, true_bit(scan, place), scan->model->mixer, contexts,
                            zero != 0);
}

/* Whether the two lines before are `value` here, while this line and the next are `higher`. */
static inline gboolean is_calm(const Scan *scan, const guint16 *at, guint value, guint higher) {
  return ((at[-scan->line] ^ value) | (at[-2 * scan->line] ^ value) | (at[0] ^ higher) |
          (at[scan->line] ^ higher)) == 0;
}

/* How many pixels from `place` on, up to `most`, have nothing near that foretells a change. */
static inline int measure_run(const Scan *scan, gssize place, int most) {
  const guint16 *at = scan->known + place;
  const gssize step = scan->step;
  const gssize line = scan->line;
  const guint higher = *at;
  const guint value = at[-step];
  if ((((value & ~(1U << scan->plane)) ^ higher) | (at[-2 * step] ^ value) | (at[-line] ^ value) |
       (at[-line - step] ^ value) | (at[-line + step] ^ value) | (at[-line - 2 * step] ^ value) |
       (at[-2 * line - step] ^ value)) != 0)
    return 0;
  int calm = 0;
  while (calm < most + 2 && is_calm(scan, at + calm * step, value, higher))
    calm++;
  return MAX(calm - 2, 0);
}

/* Says whether the bit changes within `length` pixels, and if so where. Returns the pixels that
 * this settles. */
static int code_run(Scan *scan, gssize place, int length) {
  const guint bit = scan->known[place - scan->step] >> scan->plane & 1;
  int same = 0;
  while (scan->coder.written != NULL && same < length &&
         true_bit(scan, place + same * scan->step) == bit)
    same++;
  EspEsbCounter *counter = &scan->model->runs[bit][scan->known[place] != 0][count_bits(length)];
  if (!esp_esb_code_counted(&scan->coder, same < length, counter)) {
    for (int i = 0; bit != 0 && i < length; i++)
      set_bit(scan, place + i * scan->step, 1);
    return length;
  }
  int first = 0;
  for (int count = length; count > 1;) {
    const int half = count / 2;
    const guint early = esp_esb_code(&scan->coder, same < first + half, (half << 16) / count);
    first += early ? 0 : half;
    count = early ? half : count - half;
  }
  for (int i = 0; i <= first; i++)
    set_bit(scan, place + i * scan->step, i < first ? bit : !bit);
  return first + 1;
}

static void code_outlines(Scan *scan, gssize start, int length) {
  for (int i = 0; i < length;) {
    const gssize place = start + i * scan->step;
    if (!is_free(scan, place)) {
      i++;
      continue;
    }
    const int run = measure_run(scan, place, MIN(length - i, LONGEST_RUN));
    if (run == 0)
      set_bit(scan, place, code_outline(scan, place));
    i += run > 0 ? code_run(scan, place, run) : 1;
  }
}

/* Two classes for each doubling. */
static inline guint classify(guint value) {
  const guint bits = count_bits(value | 2);
  return 2 * (bits - 2) + (value >> (bits - 2));
}

/* All of a pixel's surroundings but the two pixels before it. */
static inline guint sum_around(const guint16 *at, gssize step, gssize line) {
  return 2 * (at[step] + at[-line] + at[line]) + at[-line - step] + at[-line + step] +
         at[line - step] + at[line + step] + at[2 * step] + at[-2 * line] + at[2 * line];
}

/* A line of a picture: misses are large where those around them are. Most of a photo's time goes
 * here, so what each bit depends on is kept in variables. */
static void code_misses(Scan *scan, gssize start, int length) {
  const gssize step = scan->step;
  const gssize line = scan->line;
  const guint plane = scan->plane;
  guint16 *known = scan->known;
  EspEsbCounter(*counters)[GUIDE_CLASSES][BUSY_CLASSES] = scan->model->misses[MIN(plane, 2)];
  EspEsbCoder coder = scan->coder;
  guint last = 0;
  guint before_last = 0;
  for (int i = 0; i < length; i++) {
    const gssize place = start + i * step;
    guint symbol = known[place];
    const guint busy = (sum_around(known + place, step, line) + before_last + 2 * last) >> plane;
    const int run =
        (busy | symbol) == 0 ? measure_run(scan, place, MIN(length - i, LONGEST_RUN)) : 0;
    if (run > 0) {
      scan->coder = coder;
      i += code_run(scan, place, run) - 1;
      coder = scan->coder;
      last = known[start + i * step];
      continue;
    }
    if (is_free(scan, place)) {
      const guint guide = MIN((guint)scan->guide[place] >> plane, MOST_GUIDE);
      EspEsbCounter *counter =
          &counters[MIN(symbol >> (plane + 1), 2)][classify(guide)][classify(MIN(busy, MOST_BUSY))];
      symbol |= esp_esb_code_counted(&coder, true_bit(scan, place), counter) << plane;
      known[place] = (guint16)symbol;
    }
    before_last = last;
    last = symbol;
  }
  scan->coder = coder;
}

static void code_noise(Scan *scan, gssize start, int length) {
  for (gssize place = start; place < start + length; place++)
    if (is_free(scan, place))
      set_bit(scan, place, esp_esb_code(&scan->coder, true_bit(scan, place), ESP_ESB_HALF));
}

static void code_plane(Scan *scan, const EspEsbTile *tile, EspEsbScan kind) {
  const gboolean columns = kind >= ESP_ESB_SCAN_COLUMNS;
  const gboolean mirrored =
      kind == ESP_ESB_SCAN_ROWS_MIRRORED || kind == ESP_ESB_SCAN_COLUMNS_MIRRORED;
  const int length = columns ? tile->height : tile->width;
  const int lines = columns ? tile->width : tile->height;
  const gssize forward = columns ? tile->pitch : 1;
  scan->step = mirrored ? -forward : forward;
  scan->line = columns ? 1 : tile->pitch;
  for (guint i = 0; i < G_N_ELEMENTS(behind); i++)
    scan->behind[i] = behind[i].along * scan->step + behind[i].across * scan->line;
  for (guint i = 0; i < G_N_ELEMENTS(ahead); i++)
    scan->ahead[i] = ahead[i].along * scan->step + ahead[i].across * scan->line;
  for (int i = 0; i < lines && !esp_esb_has_overrun(&scan->coder); i++) {
    const gssize start = i * scan->line + (mirrored ? (length - 1) * forward : 0);
    if (kind == ESP_ESB_SCAN_NOISE)
      code_noise(scan, start, length);
    else if (tile->predicted)
      code_misses(scan, start, length);
    else
      code_outlines(scan, start, length);
  }
}

static void code_weights(EspEsbCoder *coder, EspEsbChannel *channel, guint count) {
  const int offset = 1 << (ESP_ESB_WEIGHT_BITS - 1);
  channel->weighted = esp_esb_code_plainly(coder, channel->weighted, 1) != 0;
  for (guint i = 0; channel->weighted && i < count; i++)
    channel->weights[i] =
        (int)esp_esb_code_plainly(coder, channel->weights[i] + offset, ESP_ESB_WEIGHT_BITS) -
        offset;
}

static void make_guide(const EspEsbTile *tile, const guint16 *symbols, guint16 *guide) {
  const gssize pitch = tile->pitch;
  for (int y = 0; y < tile->height; y++) {
    for (int x = 0; x < tile->width; x++) {
      const guint16 *at = symbols + y * pitch + x;
      const guint sum = 2 * at[0] + at[-1] + at[1] + at[-pitch] + at[pitch];
      guide[y * pitch + x] = (guint16)MIN(sum, G_MAXUINT16);
    }
  }
}

static gboolean code_channel(Scan *scan, EspEsbTile *tile, guint index) {
  EspEsbChannel *channel = &tile->channels[index];
  g_autofree guint16 *written =
      scan->coder.written != NULL ? g_new0(guint16, count_padded(tile)) : NULL;
  g_autofree guint16 *guide = tile->predicted ? g_new0(guint16, count_padded(tile)) : NULL;
  if (tile->predicted && index > 0)
    make_guide(tile, tile->channels[index - 1].symbols, guide);
  scan->guide = guide;
  scan->truth = channel->symbols;
  scan->known = written != NULL ? written + find_origin(tile) : channel->symbols;
  if (tile->predicted)
    code_weights(&scan->coder, channel, esp_esb_count_taps(index));
  for (guint plane = count_bits(tile->limit); plane-- > 0;) {
    const guint kind = esp_esb_code_plainly(&scan->coder, channel->scans[plane], SCAN_BITS);
    if (kind >= ESP_ESB_SCAN_COUNT)
      return FALSE;
    channel->scans[plane] = kind;
    scan->plane = plane;
    if (kind != ESP_ESB_SCAN_EMPTY)
      code_plane(scan, tile, kind);
  }
  return !esp_esb_has_overrun(&scan->coder);
}

gboolean esp_esb_tile_code(EspEsbTile *tile, EspEsbCoder *coder) {
  g_autofree Model *model = g_new0(Model, 1);
  Scan scan = {*coder, model, .limit = tile->limit};
  gboolean sound = TRUE;
  for (guint c = 0; sound && c < tile->channel_count; c++)
    sound = code_channel(&scan, tile, c);
  g_free(model->mixer);
  *coder = scan.coder;
  return sound && (coder->written != NULL || coder->taken == coder->size + ESP_ESB_LOOKAHEAD);
}
