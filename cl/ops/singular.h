/* What the host and the device share about singular points. This file is both C and OpenCL C. */
#pragma once

/* The field is read at the pixels whose coordinates are multiples of this. */
#define ESP_SINGULAR_GRID 4
