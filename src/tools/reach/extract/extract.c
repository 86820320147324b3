#include "base/sha256.h"
#include "base/system/file.h"
#include "formats/url.h"
#include "tools/reach/formats/page.h"
#include "tools/reach/handlers.h"

bool reach_extract_run(struct call *call, struct err *err)
{
    const char *file = arg_text(call, "file"), *url = arg_text(call, "url");
    if (url && !url_split(str_of(url)).scheme.len)
        return fail(err, ERR_USAGE, "--url takes a whole address, such as https://example.com/page");
    struct content_options options = page_options(call, url, url);
    struct str bytes;
    struct page page;
    if (!input_read(call->arena, file, PAGE_MAX_UNPACKED_BYTES, &bytes, err))
        return false;
    bool named_html = ends_with(file, ".html") || ends_with(file, ".htm");
    if (!page_read(call->arena, bytes, named_html ? "text/html" : NULL, &options, &page, err))
        return fail_in(err, "cannot read %s", file);
    json_set_optional(call->result, "url", url);
    json_set_cstr(call->result, "bytes_sha256", sha256_of(bytes).hex);
    return page_answer(&page, call, err);
}
