/* Removing from a depth map what several views agree on wrongly. `kept` has a flag a pixel. */
#pragma once

#include "image/image.h"

/* A window that overlaps an outline gives the background the object's depth, in every view alike.
 * This drops the pixels at a region's edge that look like what lies outside it. */
void esp_trim_rims(guint8 *kept, const EspImage *photo);

/* Drops small islands. Two pixels are joined if their inverse depths differ by less than `gap`. */
void esp_trim_specks(guint8 *kept, const EspImage *depths, double gap);
