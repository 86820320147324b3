/* Questions for the person at the terminal. Each fails with ERR_DENIED when there is none. */
#pragma once

#include "base/err.h"
#include "command/screen.h"

/* Whether standard input and standard error are both terminals. */
bool terminal_present(void);

/* Reads a line, without its end. The prompt goes to standard error. */
MUST_USE bool terminal_ask(struct arena *arena, const char *prompt, struct str *answer, struct err *err);
/* The same with echo off. Wipe the answer after use. */
MUST_USE bool terminal_ask_secret(struct arena *arena, const char *prompt, struct str *answer,
                                  struct err *err);
/* Adds " [Y/n] " or " [y/N] " to the question. No terminal, or the end of input, is a no. */
bool terminal_confirm(struct arena *arena, const char *question, bool by_default);

enum { KEY_NONE = -1, KEY_END = -2 };
/* One key press, without Enter. */
int terminal_key(int timeout_ms);
/* Forgets what was typed ahead, so that a stray key cannot answer a question not yet seen. */
void terminal_drop_input(void);
