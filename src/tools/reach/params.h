/* Parameters that several of reach's commands share. */
#pragma once

#include "command/command.h"

/* clang-format off */
#define FORMAT_PARAM \
    { "format", "Form of the text.", PARAM_STRING, .choices = LIST("markdown", "text"), .fallback = "markdown" }
#define WHOLE_PARAM { "whole", "Keep menus and all.", PARAM_BOOL }
#define MAX_CHARS_PARAM(usual) { "max_chars", "0 for all.", PARAM_INT, .fallback = usual, .max = INT32_MAX }
#define OFFSET_PARAM { "offset", "To read on.", PARAM_INT, .max = INT32_MAX }
#define FIND_PARAM { "find", "Only passages with this.", PARAM_STRING }
#define LINKS_PARAM { "links", "Also list every link of the page.", PARAM_BOOL, .cli_only = true }
/* clang-format on */
