/* How a minutia is packed into a mark. This file is both C and OpenCL C. */
#pragma once

#define ESP_PACK_MINUTIA(kind, quality, degrees) ((kind) | (quality) << 2 | (degrees) << 9)
#define ESP_MINUTIA_KIND(mark) ((mark)&3) /* 1 for an ending, 2 for a bifurcation */
#define ESP_MINUTIA_QUALITY(mark) ((mark) >> 2 & 127)
#define ESP_MINUTIA_DEGREES(mark) ((mark) >> 9)
