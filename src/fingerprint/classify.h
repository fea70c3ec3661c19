/* The Henry class of a print, from its cores and deltas and the course of its ridges. */
#pragma once

#include "fingerprint/henry.h"
#include "graph/table.h"
#include "image/image.h"

/* `points` is the table of `singular-points`, and `angle` and `mask` are what that was given, at
 * 500 dpi; `mask` may be NULL. Returns FALSE if the print shows too little to tell. A loop whose
 * delta is off the print is told by the side to which it opens, so that must be about upright. */
gboolean esp_henry_classify(const EspTable *points, const EspImage *angle, const EspImage *mask,
                            EspHenryClass *henry);
