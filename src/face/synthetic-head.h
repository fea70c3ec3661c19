/* The head of a synthetic person, as a surface that has yet to be lit. Lengths are pixels of a
 * cropped portrait, from the point between the eyes; y runs down. */
#pragma once

#include <glib.h>

typedef struct {
  float width;  /* half of it */
  float crown;  /* above the eyes */
  float chin;   /* below them */
  float taper;  /* of the jaw */
  float skin;   /* an albedo, as are the other shades */
  float cheeks; /* how far they stand out */
  float ears;
  float freckles;
  guint32 grain; /* seeds the textures */
  float shirt;
  struct {
    float shade, volume;
    float line;   /* above the eyes */
    float length; /* below the eyes */
    float parting, sweep, curl;
  } hair;
  struct {
    float apart; /* from the middle */
    float width, height, slant, iris;
  } eyes;
  struct {
    float level, thickness, arch, slant;
  } brows;
  struct {
    float length, width, height;
  } nose;
  struct {
    float level, width, fullness, smile;
  } mouth;
  float beard;     /* 0 for none, and 1 for a full one */
  float moustache; /* likewise */
  float glasses;   /* the thickness of the rims, or 0 */
  float lens_squareness;
} EspHead;

/* What changes from shot to shot, beside the place in the picture. */
typedef struct {
  float turn; /* how far the middle of the face moves to the right */
  float nod;  /* and down */
  float smile;
  float open;  /* of the eyes, with 1 for the usual */
  float raise; /* of the brows */
  float gaze;
} EspMien;

typedef struct {
  float cover; /* 0 where the background shows; the other members are multiplied by it */
  float albedo;
  float gloss;
  float normal[3]; /* of no particular length; z points at the viewer */
} EspSurface;

EspHead esp_head_new(guint64 person);
EspSurface esp_head_sample(const EspHead *head, const EspMien *mien, float x, float y);

/* Where the middle of an eye is seen. `side` is −1 or 1. */
void esp_head_find_eye(const EspHead *head, const EspMien *mien, float side, float *x, float *y);
