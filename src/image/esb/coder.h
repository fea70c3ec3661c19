/* The binary arithmetic coder of .esb. One call both writes and reads, so that the encoder and the
 * decoder cannot disagree about a model. Chances are those of a one, in 65,536ths. */
#pragma once

#include <glib.h>

typedef struct {
  guint32 low;
  guint32 high;
  GByteArray *written; /* NULL in a reader, which has the rest */
  guint32 code;
  const guint8 *data;
  gsize size;
  gsize taken; /* bytes, with the zeros that follow the data */
} EspEsbCoder;

/* A chance that follows the bits it has seen. All zero is a fresh one. */
typedef struct {
  gint16 bias; /* the chance less a half */
  guint8 seen;
  guint8 check; /* for whoever keeps counters in a hash table */
} EspEsbCounter;

#define ESP_ESB_HALF 32768
#define ESP_ESB_LOOKAHEAD 3 /* bytes that a reader takes beyond those that were written */

static inline void esp_esb_take_byte(EspEsbCoder *coder) {
  coder->code = coder->code << 8 | (coder->taken < coder->size ? coder->data[coder->taken] : 0);
  coder->taken++;
}

static inline EspEsbCoder esp_esb_start_writing(GByteArray *written) {
  return (EspEsbCoder){.high = G_MAXUINT32, .written = written};
}

static inline void esp_esb_finish_writing(EspEsbCoder *coder) {
  g_byte_array_append(coder->written, &(guint8){(guint8)((coder->low >> 24) + 1)}, 1);
}

static inline EspEsbCoder esp_esb_start_reading(const guint8 *data, gsize size) {
  EspEsbCoder coder = {.high = G_MAXUINT32, .data = data, .size = size};
  while (coder.taken <= ESP_ESB_LOOKAHEAD)
    esp_esb_take_byte(&coder);
  return coder;
}

static inline gboolean esp_esb_has_overrun(const EspEsbCoder *coder) {
  return coder->taken > coder->size + ESP_ESB_LOOKAHEAD;
}

/* Writes `bit`, or ignores it and reads one. Returns the bit. */
static inline guint esp_esb_code(EspEsbCoder *coder, guint bit, guint chance) {
  const guint32 middle = coder->low + (guint32)((guint64)(coder->high - coder->low) * chance >> 16);
  if (coder->written == NULL)
    bit = coder->code <= middle;
  /* A branch on the bit would often be mispredicted. */
  coder->high -= (coder->high - middle) & -bit;
  coder->low += (middle + 1 - coder->low) & (bit - 1);
  while ((coder->low ^ coder->high) >> 24 == 0) {
    if (coder->written != NULL)
      g_byte_array_append(coder->written, &(guint8){(guint8)(coder->low >> 24)}, 1);
    else
      esp_esb_take_byte(coder);
    coder->low <<= 8;
    coder->high = coder->high << 8 | 0xff;
  }
  return bit;
}

/* The lowest `count` bits of `value`, from the top, each at even odds. */
static inline guint esp_esb_code_plainly(EspEsbCoder *coder, guint value, guint count) {
  guint result = 0;
  while (count-- > 0)
    result = result << 1 | esp_esb_code(coder, value >> count & 1, ESP_ESB_HALF);
  return result;
}

/* The chance stays between 1 and 65,535. */
static inline void esp_esb_learn(EspEsbCounter *counter, guint bit) {
  const int target = (2 * (int)bit - 1) * (ESP_ESB_HALF - 1);
  const int gap = target - counter->bias;
  if (counter->seen == G_MAXUINT8)
    counter->bias = (gint16)(counter->bias + gap / 256);
  else
    counter->bias = (gint16)(counter->bias + 2 * gap / (2 * counter->seen++ + 3));
}

static inline guint esp_esb_code_counted(EspEsbCoder *coder, guint bit, EspEsbCounter *counter) {
  bit = esp_esb_code(coder, bit, ESP_ESB_HALF + counter->bias);
  esp_esb_learn(counter, bit);
  return bit;
}
