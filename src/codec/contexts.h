/* The constant tables of JPEG 2000's block coder. */
#pragma once

#include "cl/codec/blocks.h"

const EspCoderTables *esp_coder_tables(void);
