/* Choosing the predictor of a channel of an .esb tile. */
#pragma once

#include "image/esb/tile.h"

/* Fits weights to the tile's levels, and keeps them if they save more than they cost. */
void esp_esb_fit_weights(EspEsbTile *tile, guint channel);
