/* The elements that Telos tells apart by number. Any other has TAG_OTHER, and is known by its name. */
#pragma once

#include "base/str.h"

enum tag_trait {
    TRAIT_BLOCK = 1 << 0,    /* starts a new line */
    TRAIT_VOID = 1 << 1,     /* has no content */
    TRAIT_SELF_END = 1 << 2, /* its end tag may be left out */
    TRAIT_RAW = 1 << 3,      /* holds text in which no tag starts */
    TRAIT_UNREAD = 1 << 4,   /* its content is not text of the page */
};

/* Sorted by name. */
#define HTML_TAGS(X)                                  \
    X(A, "a", 0)                                      \
    X(ADDRESS, "address", TRAIT_BLOCK)                \
    X(AREA, "area", TRAIT_VOID)                       \
    X(ARTICLE, "article", TRAIT_BLOCK)                \
    X(ASIDE, "aside", TRAIT_BLOCK)                    \
    X(AUDIO, "audio", TRAIT_UNREAD)                   \
    X(B, "b", 0)                                      \
    X(BASE, "base", TRAIT_VOID)                       \
    X(BLOCKQUOTE, "blockquote", TRAIT_BLOCK)          \
    X(BODY, "body", TRAIT_BLOCK | TRAIT_SELF_END)     \
    X(BR, "br", TRAIT_VOID)                           \
    X(BUTTON, "button", TRAIT_BLOCK)                  \
    X(CANVAS, "canvas", TRAIT_UNREAD)                 \
    X(CAPTION, "caption", TRAIT_BLOCK)                \
    X(CENTER, "center", TRAIT_BLOCK)                  \
    X(CODE, "code", 0)                                \
    X(COL, "col", TRAIT_VOID)                         \
    X(DD, "dd", TRAIT_BLOCK | TRAIT_SELF_END)         \
    X(DEL, "del", 0)                                  \
    X(DETAILS, "details", TRAIT_BLOCK)                \
    X(DIALOG, "dialog", TRAIT_BLOCK)                  \
    X(DIV, "div", TRAIT_BLOCK)                        \
    X(DL, "dl", TRAIT_BLOCK)                          \
    X(DT, "dt", TRAIT_BLOCK | TRAIT_SELF_END)         \
    X(EM, "em", 0)                                    \
    X(EMBED, "embed", TRAIT_VOID)                     \
    X(FIELDSET, "fieldset", TRAIT_BLOCK)              \
    X(FIGCAPTION, "figcaption", TRAIT_BLOCK)          \
    X(FIGURE, "figure", TRAIT_BLOCK)                  \
    X(FOOTER, "footer", TRAIT_BLOCK)                  \
    X(FORM, "form", TRAIT_BLOCK)                      \
    X(H1, "h1", TRAIT_BLOCK)                          \
    X(H2, "h2", TRAIT_BLOCK)                          \
    X(H3, "h3", TRAIT_BLOCK)                          \
    X(H4, "h4", TRAIT_BLOCK)                          \
    X(H5, "h5", TRAIT_BLOCK)                          \
    X(H6, "h6", TRAIT_BLOCK)                          \
    X(HEAD, "head", TRAIT_SELF_END | TRAIT_UNREAD)    \
    X(HEADER, "header", TRAIT_BLOCK)                  \
    X(HR, "hr", TRAIT_BLOCK | TRAIT_VOID)             \
    X(HTML, "html", TRAIT_BLOCK | TRAIT_SELF_END)     \
    X(I, "i", 0)                                      \
    X(IFRAME, "iframe", TRAIT_RAW | TRAIT_UNREAD)     \
    X(IMG, "img", TRAIT_VOID)                         \
    X(INPUT, "input", TRAIT_VOID)                     \
    X(KBD, "kbd", 0)                                  \
    X(LABEL, "label", 0)                              \
    X(LEGEND, "legend", TRAIT_BLOCK)                  \
    X(LI, "li", TRAIT_BLOCK | TRAIT_SELF_END)         \
    X(LINK, "link", TRAIT_VOID)                       \
    X(MAIN, "main", TRAIT_BLOCK)                      \
    X(MATH, "math", 0)                                \
    X(META, "meta", TRAIT_VOID)                       \
    X(NAV, "nav", TRAIT_BLOCK)                        \
    X(NOEMBED, "noembed", TRAIT_RAW | TRAIT_UNREAD)   \
    X(NOFRAMES, "noframes", TRAIT_RAW | TRAIT_UNREAD) \
    X(NOSCRIPT, "noscript", TRAIT_BLOCK)              \
    X(OBJECT, "object", TRAIT_UNREAD)                 \
    X(OL, "ol", TRAIT_BLOCK)                          \
    X(OPTION, "option", TRAIT_SELF_END)               \
    X(P, "p", TRAIT_BLOCK | TRAIT_SELF_END)           \
    X(PARAM, "param", TRAIT_VOID)                     \
    X(PRE, "pre", TRAIT_BLOCK)                        \
    X(S, "s", 0)                                      \
    X(SAMP, "samp", 0)                                \
    X(SCRIPT, "script", TRAIT_RAW | TRAIT_UNREAD)     \
    X(SECTION, "section", TRAIT_BLOCK)                \
    X(SELECT, "select", TRAIT_UNREAD)                 \
    X(SMALL, "small", 0)                              \
    X(SOURCE, "source", TRAIT_VOID)                   \
    X(SPAN, "span", 0)                                \
    X(STRONG, "strong", 0)                            \
    X(STYLE, "style", TRAIT_RAW | TRAIT_UNREAD)       \
    X(SUB, "sub", 0)                                  \
    X(SUMMARY, "summary", TRAIT_BLOCK)                \
    X(SUP, "sup", 0)                                  \
    X(SVG, "svg", TRAIT_UNREAD)                       \
    X(TABLE, "table", TRAIT_BLOCK)                    \
    X(TBODY, "tbody", TRAIT_BLOCK | TRAIT_SELF_END)   \
    X(TD, "td", TRAIT_BLOCK | TRAIT_SELF_END)         \
    X(TEMPLATE, "template", TRAIT_UNREAD)             \
    X(TEXTAREA, "textarea", TRAIT_RAW | TRAIT_UNREAD) \
    X(TFOOT, "tfoot", TRAIT_BLOCK | TRAIT_SELF_END)   \
    X(TH, "th", TRAIT_BLOCK | TRAIT_SELF_END)         \
    X(THEAD, "thead", TRAIT_BLOCK | TRAIT_SELF_END)   \
    X(TIME, "time", 0)                                \
    X(TITLE, "title", TRAIT_RAW | TRAIT_UNREAD)       \
    X(TR, "tr", TRAIT_BLOCK | TRAIT_SELF_END)         \
    X(TRACK, "track", TRAIT_VOID)                     \
    X(TT, "tt", 0)                                    \
    X(UL, "ul", TRAIT_BLOCK)                          \
    X(VIDEO, "video", TRAIT_UNREAD)                   \
    X(WBR, "wbr", TRAIT_VOID)

#define TAG_ENUMERATOR(id, name, traits) TAG_##id,
enum tag { TAG_TEXT, TAG_OTHER, HTML_TAGS(TAG_ENUMERATOR) TAG_COUNT };

/* In any letter case. */
enum tag tag_named(struct str name);
const char *tag_name(enum tag tag);
/* Whether it has any of the traits. */
bool tag_has(enum tag tag, unsigned traits);

/* 1 to 6, or 0 for what is not a heading. */
static inline int tag_heading_level(enum tag tag)
{
    return tag >= TAG_H1 && tag <= TAG_H6 ? (int)(tag - TAG_H1) + 1 : 0;
}
