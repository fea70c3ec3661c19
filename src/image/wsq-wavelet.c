#include "image/wsq-wavelet.h"

#include <string.h>

/* The tree of subbands, depth first: "+" is a part that is split into quarters, which follow in
 * reading order, and "." is a subband. */
#define FOUR "+...."
#define SIXTEEN "+" FOUR FOUR FOUR FOUR
static const char tree[] = "++++" FOUR "..." FOUR FOUR FOUR SIXTEEN SIXTEEN "." FOUR FOUR FOUR;

#define SPLITS 21
#define MARGIN (ESP_WSQ_MOST_TAPS / 2)

/* Parts lie in the order of their frequencies. Halving a high band turns its spectrum over, so in a
 * right or lower quarter, the high pass's output comes first. */
typedef struct {
  EspWsqBand area;
  gboolean right;
  gboolean lower;
} Part;

typedef struct {
  const char *next;
  guint band_count;
  guint split_count;
  EspWsqBand bands[ESP_WSQ_BANDS];
  Part splits[SPLITS]; /* each before its quarters */
} Layout;

typedef struct {
  gboolean even;
  int first[2]; /* for low and high: the first sample that coefficient 0 adds to */
  int length[2];
  float taps[2][ESP_WSQ_MOST_TAPS];
  float *extended[2]; /* a line's coefficients, with a margin at both ends */
} Bank;

/* The low pass gets the odd sample. */
static guint first_half(guint length, gboolean inverted) {
  return (length + !inverted) / 2;
}

static void lay_out(Layout *layout, Part part) {
  if (*layout->next++ == '.') {
    layout->bands[layout->band_count++] = part.area;
    return;
  }
  layout->splits[layout->split_count++] = part;
  const guint width = first_half(part.area.width, part.right);
  const guint height = first_half(part.area.height, part.lower);
  for (int i = 0; i < 4; i++) {
    Part quarter = {{part.area.x, part.area.y, width, height}, i % 2, i / 2};
    if (quarter.right) {
      quarter.area.x += width;
      quarter.area.width = part.area.width - width;
    }
    if (quarter.lower) {
      quarter.area.y += height;
      quarter.area.height = part.area.height - height;
    }
    lay_out(layout, quarter);
  }
}

void esp_wsq_find_bands(guint width, guint height, EspWsqBand bands[ESP_WSQ_BANDS]) {
  Layout layout = {.next = tree};
  lay_out(&layout, (Part){{0, 0, width, height}});
  memcpy(bands, layout.bands, sizeof layout.bands);
}

/* Each synthesis filter is the other analysis filter with every second sign changed. Odd filters
 * put low coefficient k on sample 2k and the high one on 2k + 1; even ones put both between these.
 */
static Bank make_bank(const EspWsqFilter filters[2]) {
  Bank bank = {.even = filters[0].length % 2 == 0};
  for (int high = 0; high < 2; high++) {
    const EspWsqFilter *other = &filters[!high];
    const int length = (int)other->length;
    bank.length[high] = length;
    bank.first[high] = (bank.even || high) - length / 2;
    for (int i = 0; i < (length + 1) / 2; i++) {
      const float tap = i % 2 == 0 ? other->half[i] : -other->half[i];
      bank.taps[high][(length - 1) / 2 - i] = bank.even ? -tap : tap;
      bank.taps[high][length / 2 + i] = bank.even && !high ? -tap : tap;
    }
  }
  return bank;
}

/* Coefficient `k`, for any k, of a line of `length` samples. The encoder mirrored the line about
 * its end samples for odd filters, and beyond them for even ones, whose high pass is antisymmetric.
 */
static float coefficient(const Bank *bank, const float *half, gsize stride, int length, int high,
                         int k) {
  const int period = bank->even ? length : MAX(length - 1, 1);
  const int count = (length + !high) / 2;
  k = (k % period + period) % period;
  if (k < count)
    return half[k * stride];
  const int mirrored = period - (bank->even || high) - k;
  if (mirrored >= count)
    return 0;
  return bank->even && high ? -half[mirrored * stride] : half[mirrored * stride];
}

static void merge_line(const Bank *bank, float *line, gsize stride, int length, gboolean inverted) {
  for (int high = 0; high < 2; high++) {
    const float *half = high == inverted ? line : line + first_half(length, inverted) * stride;
    const int count = (length + !high) / 2;
    for (int k = -MARGIN; k < count + MARGIN; k++)
      bank->extended[high][MARGIN + k] =
          k >= 0 && k < count ? half[k * stride] : coefficient(bank, half, stride, length, high, k);
  }
  for (int i = 0; i < length; i++) {
    float sum = 0;
    for (int high = 0; high < 2; high++) {
      const int reach = i - bank->first[high] + 2 * MARGIN;
      for (int tap = reach % 2; tap < bank->length[high]; tap += 2)
        sum += bank->taps[high][tap] * bank->extended[high][(reach - tap) >> 1];
    }
    line[i * stride] = sum;
  }
}

void esp_wsq_synthesise(float *plane, guint width, guint height, const EspWsqFilter filters[2]) {
  Layout layout = {.next = tree};
  lay_out(&layout, (Part){{0, 0, width, height}});
  Bank bank = make_bank(filters);
  const gsize room = MAX(width, height) / 2 + 1 + 2 * MARGIN;
  g_autofree float *lines = g_new0(float, 2 * room);
  bank.extended[0] = lines;
  bank.extended[1] = lines + room;
  for (int i = SPLITS - 1; i >= 0; i--) {
    const Part *part = &layout.splits[i];
    if (part->area.width == 0 || part->area.height == 0)
      continue;
    float *corner = plane + (gsize)part->area.y * width + part->area.x;
    for (gsize x = 0; x < part->area.width; x++)
      merge_line(&bank, corner + x, width, (int)part->area.height, part->lower);
    for (gsize y = 0; y < part->area.height; y++)
      merge_line(&bank, corner + y * width, 1, (int)part->area.width, part->right);
  }
}
