/* The main content of a page, as Markdown or plain text. The same input always gives the same bytes. */
#pragma once

#include "formats/html/metadata.h"

#define BOT_CHECK_ADVICE "The site asks for proof of a person, and Telos does not go round that."

struct content_options {
    const char *url;     /* where the page came from; may be NULL */
    bool plain;          /* text instead of Markdown */
    bool whole;          /* all of the page's text, menus and footers too */
    struct str fragment; /* of the address, without its "#" */
};

struct content {
    struct document document;
    struct metadata metadata;
    struct str text;              /* NUL-terminated */
    const char *start;            /* in `text`: the line that the fragment names; or NULL */
    size_t words, words_left_out; /* of the whole page */
    const char *mode;             /* "main", "whole", or "data" where the text came from the page's JSON-LD */
    /* NULL, or why there is little or no text: "bot_check", "login", "script", "redirect" or "blank". */
    const char *obstacle;
    const char *advice; /* a sentence about the obstacle */
};

/* `html` is UTF-8 (formats/html/decode.h makes it so). Only a limit of formats/html/dom.h is an error. */
MUST_USE bool html_content(struct arena *arena, struct str html, const struct content_options *options,
                           struct content *content, struct err *err);

/* A piece of HTML, such as a comment or a summary, as Markdown or text. Past a limit it stays as it is. */
struct str html_fragment(struct arena *arena, struct str html, const struct content_options *options);

/* Whether a short text reads like a challenge to prove that one is a person. */
bool reads_like_bot_check(struct arena *arena, struct str text);
