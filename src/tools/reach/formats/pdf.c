#include "tools/reach/formats/pdf.h"

#include "base/system/path.h"
#include "base/system/process.h"

/* As RFC 8118 says; other parameters may stand beside it. */
static int64_t page_asked_for(struct str fragment)
{
    int64_t number = 0;
    for (struct str parameter; str_next(&fragment, '&', &parameter);)
        if (str_skip(&parameter, STR("page=")) && str_to_int(parameter, &number))
            return number;
    return 0;
}

/* pdftotext ends each page with a form feed. */
static void mark_pages(struct arena *arena, struct str printed, int64_t wanted, struct page *page)
{
    struct buf text = { arena };
    bool several = str_find(printed, STR("\f")) < printed.len - 1;
    size_t start = STR_NOT_FOUND;
    int64_t count = 0;
    for (struct str one; str_next(&printed, '\f', &one);) {
        buf_puts(&text, text.len ? "\n\n" : "");
        start = ++count == wanted ? text.len : start;
        if (several)
            buf_printf(&text, "[Page %lld]%s", (long long)count, str_trim(one).len ? "\n\n" : "");
        buf_add(&text, str_trim(one));
    }
    page->text = buf_str(&text);
    page->start = start == STR_NOT_FOUND ? NULL : page->text.ptr + start;
    json_set_int(page->details, "page_count", count);
}

bool pdf_read(struct arena *arena, struct str bytes, struct str fragment, struct page *page, struct err *err)
{
    if (!path_find_program(arena, "pdftotext"))
        return fail(err, ERR_UNAVAILABLE, "it is a PDF, which needs pdftotext: install poppler-utils");
    struct process process = { LIST("pdftotext", "-enc", "UTF-8", "-", "-"), .input = bytes,
                               .timeout_ms = PDF_TIMEOUT_MS, .max_output_bytes = PAGE_MAX_UNPACKED_BYTES };
    struct process_result result;
    if (!process_run(arena, &process, &result, err))
        return false;
    if (result.timed_out || result.cut)
        return fail(err, ERR_TOO_LARGE, "the PDF takes too long to read, or has too much text");
    if (result.exit_code)
        return fail(err, ERR_INPUT, "pdftotext cannot read it: %.*s",
                    STR_ARG(str_trim(str_slice(result.err, 0, 300))));
    page->kind = "pdf";
    page->text = STR("");
    if (str_trim(result.out).len) {
        mark_pages(arena, result.out, page_asked_for(fragment), page);
    } else {
        json_set_cstr(page->details, "obstacle", "blank");
        json_set_cstr(page->details, "advice", "The PDF has no text; it may be a scan.");
    }
    return true;
}
