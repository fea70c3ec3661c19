/* What the host tells a kernel. This file is both C and OpenCL C. Offsets count words of four
 * bytes, in the pool unless they say otherwise. */
#pragma once

#define ESP_JOB_INPUTS 4
#define ESP_JOB_ARGUMENTS 4
#define ESP_TEAM_SIZE 16        /* work-items that share a row on a GPU */
#define ESP_NOWHERE 0xffffffffU /* the offset of an input or a driver that is absent */

/* Where one image of a stack lies in each of the stack's results. */
typedef struct {
  unsigned offset; /* from the result's start; a multiple of 16, as are `pitch` and `first_row` */
  unsigned width;
  unsigned height;
  unsigned pitch;     /* the words beyond `width` in a row hold no particular value */
  unsigned first_row; /* in a result that has a word for each row */
} EspFrame;

/* Pixels of an image, without the column `right` and the row `bottom`. */
typedef struct {
  int left, top, right, bottom;
} EspRect;

/* One step: a kernel applied to a stack of images. A launch runs a run of jobs. */
typedef struct {
  unsigned frames;        /* in the tables */
  unsigned source_frames; /* those of the first input, which may have other sizes */
  unsigned images;
  unsigned rows;        /* of all images, with padding */
  unsigned plane_words; /* of one plane of all images; a result may have several */
  unsigned output;
  unsigned output_words;
  unsigned inputs[ESP_JOB_INPUTS];
  float arguments[ESP_JOB_ARGUMENTS];
  unsigned drivers[ESP_JOB_ARGUMENTS]; /* a number for each image, in place of the argument */
  unsigned table;                      /* in the tables: constants, such as a curve's points */
  unsigned table_length;
  unsigned turn;    /* of a kernel that repeats: its launches so far */
  unsigned changed; /* likewise: a word for the launches up to the last that changed something */

  /* These matter for an image that is tiled. A kernel still sees the whole image's size and
   * coordinates, though only some of its pixels are in the pool. */
  EspRect part;                         /* to compute; `left` is a multiple of 16 */
  unsigned output_skip;                 /* the words of the result that come before `output` */
  unsigned input_skips[ESP_JOB_INPUTS]; /* likewise */
} EspJob;
