/* What the host and the block coder of JPEG 2000 exchange. This file is both C and OpenCL C. */
#pragma once

#define ESP_BLOCK_SIDE 64
#define ESP_FRACTION_BITS 4 /* kept below a quantised coefficient, to measure its error */

/* The contexts of the MQ coder, after the nine for significance. */
enum {
  ESP_CONTEXT_SIGN = 9,
  ESP_CONTEXT_REFINE = 14,
  ESP_CONTEXT_RUN = 17,
  ESP_CONTEXT_UNIFORM = 18,
  ESP_CONTEXTS = 19,
};

#define ESP_MQ_STATES 94 /* 47 estimates, for either more probable symbol */

/* A symbol is twice its context, plus its decision. A neighbourhood has a bit for each of 3×3
 * samples, from the top left and by rows. */
typedef struct {
  /* Qe << 16, the next state after the less probable symbol << 9 and after the other << 1, and that
   * other symbol. */
  unsigned states[ESP_MQ_STATES];
  unsigned first_states[ESP_CONTEXTS];
  /* For each orientation and neighbourhood of significant samples, the symbol for a 0. */
  unsigned char significance[4][512];
  /* The symbol for a positive sign. The index has the bits 1, 3, 5 and 7 of the neighbourhood, each
   * with that neighbour's sign in the bit below. */
  unsigned char signs[256];
} EspCoderTables;

typedef struct {
  unsigned source; /* of its first coefficient, in the input; a multiple of 16, as is `pitch` */
  unsigned pitch;
  unsigned width;
  unsigned height;
  unsigned orientation; /* LL, HL, LH or HH */
  float scale;          /* quantises a coefficient, with its fraction bits */
  unsigned slot;        /* in the result: an EspBlockReport, `passes` of EspPassReport, the bytes */
  unsigned passes;      /* to make room for; 0 if none are to be reported */
  unsigned room;        /* for bytes */
} EspBlockTask;

typedef struct {
  unsigned planes; /* that are not all zero */
  unsigned length; /* in bytes; more than the room if they did not fit */
} EspBlockReport;

typedef struct {
  unsigned length; /* that is needed to decode up to here */
  int gain;        /* by which the pass lowers the squared error, in (its plane's bit / 32)² */
} EspPassReport;

typedef struct {
  unsigned from, to, words;
} EspWordRun;
