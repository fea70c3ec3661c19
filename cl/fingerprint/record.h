/* A template as the matcher's kernel reads it. This file is both C and OpenCL C.
 *
 * A record is a header, then an array for each trait, and then a cylinder for each minutia. The
 * arrays are padded to whole vectors of 16. */
#pragma once

#define ESP_MATCH_MINUTIAE 128 /* at most */
#define ESP_MATCH_SEEDS 16     /* alignments that are tried for a pair of prints */
#define ESP_HULL_SIDES 16
#define ESP_CYLINDER_LAYERS 6

typedef struct {
  float hull[ESP_HULL_SIDES]; /* how far the minutiae reach in the direction k · 22.5° */
  int count;
  int padded;
  unsigned key; /* orders prints of equal count */
  int unused[13];
} EspRecordHeader;

/* y is down, and so is the sine. */
enum {
  ESP_TRAIT_X,
  ESP_TRAIT_Y,
  ESP_TRAIT_COSINE,
  ESP_TRAIT_SINE,
  ESP_TRAIT_WORTH, /* its share in the evidence of a pair, in nats */
  ESP_TRAIT_TRUST, /* that it is real, from 0 to 1 */
  ESP_TRAITS
};

/* A bit for each of 8×8 cells around a minutia, turned with it. Each layer stands for a direction,
 * and marks the cells near neighbours that have it. */
typedef struct {
  EspCells layers[ESP_CYLINDER_LAYERS];
  EspCells valid; /* the cells that lie on the print */
  EspCells unused;
} EspCylinder;
