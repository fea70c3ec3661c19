/* Colour spaces. */
#include <float.h>
#include <math.h>

#include "reference/reference.h"

typedef void (*Conversion)(const double in[3], double out[3]);

/* An input that is a luma is rounded, and the slack is what that can do to the result. */
static void convert(const EspPlane *const in[3], Conversion conversion, EspPlane *out[3]) {
  for (int c = 0; c < 3; c++)
    out[c] = esp_plane_new_like(in[0]);
  for (int i = 0; i < esp_plane_area(in[0]); i++) {
    double result[3];
    conversion((double[]){in[0]->values[i], in[1]->values[i], in[2]->values[i]}, result);
    for (int moved = 0; moved < 3; moved++) {
      double given[] = {in[0]->values[i], in[1]->values[i], in[2]->values[i]};
      given[moved] += in[moved]->slack[i];
      double other[3];
      conversion(given, other);
      out[moved]->values[i] = result[moved];
      for (int c = 0; c < 3; c++)
        out[c]->slack[i] += fabs(other[c] - result[c]);
    }
  }
}

static void part(const EspReferenceCall *call, Conversion conversion) {
  const EspPlane *in[3];
  for (guint c = 0; c < 3; c++)
    in[c] = call->channels->pdata[c % call->channels->len];
  EspPlane *out[3];
  convert(in, conversion, out);
  for (guint c = 0; c < 3; c++)
    esp_reference_give(call, c, out[c]);
}

static void join(const EspReferenceCall *call, Conversion conversion) {
  EspPlane *out[3];
  convert((const EspPlane *[]){call->a, call->b, call->c}, conversion, out);
  for (guint c = 0; c < 3; c++)
    esp_reference_give(call, 0, out[c]);
}

static void unchanged(const double in[3], double out[3]) {
  memcpy(out, in, 3 * sizeof *in);
}

static void rgb_to_hsv(const double rgb[3], double hsv[3]) {
  int top = 0;
  for (int c = 1; c < 3; c++)
    top = rgb[c] > rgb[top] ? c : top;
  const double chroma = rgb[top] - fmin(rgb[0], fmin(rgb[1], rgb[2]));
  const double sixths =
      chroma > 0 ? 2 * top + (rgb[(top + 1) % 3] - rgb[(top + 2) % 3]) / chroma : 0;
  hsv[0] = (sixths < 0 ? sixths + 6 : sixths) / 6;
  hsv[1] = rgb[top] > 0 ? chroma / rgb[top] : 0;
  hsv[2] = rgb[top];
}

static void hsv_to_rgb(const double hsv[3], double rgb[3]) {
  const double sixths = 6 * (hsv[0] - floor(hsv[0]));
  const double f = sixths - floor(sixths);
  const double v = hsv[2];
  const double p = v * (1 - hsv[1]);
  const double q = v * (1 - hsv[1] * f);
  const double t = v * (1 - hsv[1] * (1 - f));
  const double sectors[6][3] = {{v, t, p}, {q, v, p}, {p, v, t}, {p, q, v}, {t, p, v}, {v, p, q}};
  unchanged(sectors[(int)sixths % 6], rgb);
}

static const double to_xyz[3][3] = {{0.4124564, 0.3575761, 0.1804375},
                                    {0.2126729, 0.7151522, 0.0721750},
                                    {0.0193339, 0.1191920, 0.9503041}};
static const double white[3] = {0.95047, 1, 1.08883};
#define DELTA (6.0 / 29)

static void rgb_to_lab(const double rgb[3], double lab[3]) {
  double f[3];
  for (int row = 0; row < 3; row++) {
    double t = 0;
    for (int c = 0; c < 3; c++)
      t += to_xyz[row][c] / white[row] *
           (rgb[c] > 0.04045 ? pow((rgb[c] + 0.055) / 1.055, 2.4) : rgb[c] / 12.92);
    f[row] = t > DELTA * DELTA * DELTA ? cbrt(t) : t / (3 * DELTA * DELTA) + 4.0 / 29;
  }
  lab[0] = (116 * f[1] - 16) / 100;
  lab[1] = 500 * (f[0] - f[1]) / 100;
  lab[2] = 200 * (f[1] - f[2]) / 100;
}

/* Of the matrix to XYZ, with `xyz` in place of one column unless that is -1. */
static double determinant(const double xyz[3], int column) {
  double m[3][3];
  for (int i = 0; i < 9; i++)
    m[i / 3][i % 3] = i % 3 == column ? xyz[i / 3] : to_xyz[i / 3][i % 3];
  double sum = 0;
  for (int c = 0; c < 3; c++)
    sum +=
        m[0][c] * (m[1][(c + 1) % 3] * m[2][(c + 2) % 3] - m[1][(c + 2) % 3] * m[2][(c + 1) % 3]);
  return sum;
}

static void lab_to_rgb(const double lab[3], double rgb[3]) {
  const double fy = (100 * lab[0] + 16) / 116;
  const double f[] = {fy + 100 * lab[1] / 500, fy, fy - 100 * lab[2] / 200};
  double xyz[3];
  for (int c = 0; c < 3; c++)
    xyz[c] = white[c] * (f[c] > DELTA ? pow(f[c], 3) : 3 * DELTA * DELTA * (f[c] - 4.0 / 29));
  for (int c = 0; c < 3; c++) {
    const double linear = determinant(xyz, c) / determinant(xyz, -1);
    rgb[c] = linear > 0.0031308 ? 1.055 * pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
  }
}

static void merge(const EspReferenceCall *call) {
  join(call, unchanged);
}

static void hsv(const EspReferenceCall *call) {
  part(call, rgb_to_hsv);
}

static void from_hsv(const EspReferenceCall *call) {
  join(call, hsv_to_rgb);
}

static void lab(const EspReferenceCall *call) {
  part(call, rgb_to_lab);
}

static void from_lab(const EspReferenceCall *call) {
  join(call, lab_to_rgb);
}

/* The matrices have seven digits, and sRGB's curve is steep near black. */
const EspReference esp_colour_references[] = {
    {"from-hsv", 24 * FLT_EPSILON, from_hsv},
    {"from-lab", 1e-4, from_lab},
    {"hsv", 2 * FLT_EPSILON, hsv},
    {"lab", 2e-5, lab},
    {"merge", FLT_EPSILON / 2, merge},
    {NULL},
};
