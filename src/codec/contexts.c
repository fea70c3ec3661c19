#include "codec/contexts.h"

#include "codec/coding.h"

/* Table C.2 of T.800: Qe, the next state after either symbol, and whether the two then swap. */
static const struct {
  guint16 estimate;
  guint8 after_expected;
  guint8 after_surprise;
  guint8 swaps;
} estimates[ESP_MQ_STATES / 2] = {
    {0x5601, 1, 1, 1}, {0x3401, 2, 6},    {0x1801, 3, 9},   {0x0ac1, 4, 12},  {0x0521, 5, 29},
    {0x0221, 38, 33},  {0x5601, 7, 6, 1}, {0x5401, 8, 14},  {0x4801, 9, 14},  {0x3801, 10, 14},
    {0x3001, 11, 17},  {0x2401, 12, 18},  {0x1c01, 13, 20}, {0x1601, 29, 21}, {0x5601, 15, 14, 1},
    {0x5401, 16, 14},  {0x5101, 17, 15},  {0x4801, 18, 16}, {0x3801, 19, 17}, {0x3401, 20, 18},
    {0x3001, 21, 19},  {0x2801, 22, 19},  {0x2401, 23, 20}, {0x2201, 24, 21}, {0x1c01, 25, 22},
    {0x1801, 26, 23},  {0x1601, 27, 24},  {0x1401, 28, 25}, {0x1201, 29, 26}, {0x1101, 30, 27},
    {0x0ac1, 31, 28},  {0x09c1, 32, 29},  {0x08a1, 33, 30}, {0x0521, 34, 31}, {0x0441, 35, 32},
    {0x02a1, 36, 33},  {0x0221, 37, 34},  {0x0141, 38, 35}, {0x0111, 39, 36}, {0x0085, 40, 37},
    {0x0049, 41, 38},  {0x0025, 42, 39},  {0x0015, 43, 40}, {0x0009, 44, 41}, {0x0005, 45, 42},
    {0x0001, 45, 43},  {0x5601, 46, 46},
};

static guint pack_state(guint index, guint expected) {
  const guint surprised = 2 * estimates[index].after_surprise + (expected ^ estimates[index].swaps);
  return (guint)estimates[index].estimate << 16 | surprised << 9 |
         (2 * estimates[index].after_expected + expected) << 1 | expected;
}

/* Table D.1. */
static guint find_significance_context(EspOrientation orientation, guint around) {
  const guint beside = __builtin_popcount(around & 0050);
  const guint upright = __builtin_popcount(around & 0202);
  const guint corners = __builtin_popcount(around & 0505);
  if (orientation == ESP_BAND_HH)
    return corners >= 3 ? 8 : 3 * corners + MIN(beside + upright, corners == 2 ? 1 : 2);
  const guint along = orientation == ESP_BAND_HL ? upright : beside;
  const guint across = orientation == ESP_BAND_HL ? beside : upright;
  if (along == 2)
    return 8;
  if (along == 1)
    return across > 0 ? 7 : 5 + MIN(corners, 1);
  return across > 0 ? 2 + across : MIN(corners, 2);
}

static int get_vote(guint index, guint bit) {
  return (int)(index >> bit & 1) * (index >> (bit - 1) & 1 ? -1 : 1);
}

/* Tables D.2 and D.3: opposite neighbourhoods share a context, and flip the sign. */
static guint find_sign_symbol(guint index) {
  const int beside = get_vote(index, 3) + get_vote(index, 5);
  const int upright = get_vote(index, 1) + get_vote(index, 7);
  const int pattern = 3 * CLAMP(beside, -1, 1) + CLAMP(upright, -1, 1);
  return 2 * (ESP_CONTEXT_SIGN + ABS(pattern)) + (pattern < 0);
}

static gpointer make_tables(gpointer data) {
  EspCoderTables *tables = data;
  for (guint i = 0; i < ESP_MQ_STATES; i++)
    tables->states[i] = pack_state(i / 2, i % 2);
  for (guint i = 0; i < ESP_CONTEXTS; i++)
    tables->first_states[i] = pack_state(0, 0);
  tables->first_states[0] = pack_state(4, 0);
  tables->first_states[ESP_CONTEXT_RUN] = pack_state(3, 0);
  tables->first_states[ESP_CONTEXT_UNIFORM] = pack_state(46, 0);
  for (guint i = 0; i < 4 * 512; i++)
    tables->significance[i / 512][i % 512] =
        (guint8)(2 * find_significance_context(i / 512, i % 512));
  for (guint i = 0; i < 256; i++)
    tables->signs[i] = (guint8)find_sign_symbol(i);
  return tables;
}

const EspCoderTables *esp_coder_tables(void) {
  static EspCoderTables tables;
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, make_tables, &tables);
}
