/* This file is both C and OpenCL C. */
#pragma once

/* An integral image starts anew after this many rows, a power of two. So no work-item walks down a
 * whole column, and a band of a tiled image needs only the rows near it. */
#define ESP_SLAB_ROWS 32
