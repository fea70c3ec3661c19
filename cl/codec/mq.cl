/* The MQ arithmetic encoder (ITU-T T.800, annex C). */
#include "codec/blocks.h"
#include "graph/spread.cl"

/* Of a word that is not 0. PoCL calls clz() as a function. */
#if GROUP_SIZE == 1 && defined(__clang__)
#define COUNT_LEADING_ZEROS(word) __builtin_clz(word)
#else
#define COUNT_LEADING_ZEROS(word) (int)clz(word)
#endif

typedef struct {
  uint interval, code;
  int free_bits; /* before the next byte is due */
  uint byte;     /* the latest, which a carry may yet raise */
  int index;     /* where that belongs; -1 at first */
  int room;
  global uchar *bytes;
  local const uint *states;
  local uint *contexts; /* the state of each */
} Coder;

INLINE void put_byte(Coder *coder) {
  if (coder->byte != 0xff && coder->code >= 0x8000000) {
    coder->byte++;
    coder->code &= 0x7ffffff;
  }
  if ((uint)coder->index < (uint)coder->room)
    coder->bytes[coder->index] = coder->byte;
  coder->index++;
  /* After 0xff only seven bits follow, which leaves room for a carry and for markers. */
  coder->free_bits = coder->byte == 0xff ? 7 : 8;
  const int shift = 27 - coder->free_bits;
  coder->byte = coder->code >> shift;
  coder->code &= (1U << shift) - 1;
}

INLINE void code_symbol(Coder *coder, const uint symbol) {
  const uint state = coder->contexts[symbol >> 1];
  const uint estimate = state >> 16;
  const uint rest = coder->interval - estimate;
  const bool surprise = (state ^ symbol) & 1;
  if (!surprise && rest >= 0x8000) {
    coder->interval = rest;
    coder->code += estimate;
    return;
  }
  /* The more probable symbol gets the larger part. */
  const bool upper = surprise == (rest < estimate);
  coder->code += upper ? estimate : 0;
  const uint interval = upper ? rest : estimate;
  coder->contexts[symbol >> 1] = coder->states[state >> (surprise ? 9 : 1) & 0x7f];
  int shift = COUNT_LEADING_ZEROS(interval) - 16;
  coder->interval = interval << shift;
  while (shift >= coder->free_bits) {
    coder->code <<= coder->free_bits;
    shift -= coder->free_bits;
    put_byte(coder);
  }
  coder->code <<= shift;
  coder->free_bits -= shift;
}

/* Returns the length. A decoder supplies ones beyond it, so a last 0xff is left out. */
INLINE int finish_coding(Coder *coder) {
  const uint limit = coder->code + coder->interval;
  coder->code |= 0xffff;
  coder->code -= coder->code >= limit ? 0x8000 : 0;
  for (int k = 0; k < 2; k++) {
    coder->code <<= coder->free_bits;
    put_byte(coder);
  }
  if (coder->index < coder->room)
    coder->bytes[coder->index] = coder->byte;
  return coder->index + (coder->byte != 0xff);
}
