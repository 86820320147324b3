#include "tools/reach/handlers.h"
#include "tools/reach/web/reading.h"

bool reach_fetch_run(struct call *call, struct err *err)
{
    AUTO(visitor_close) struct visitor visitor = { 0 };
    struct wish wish = { address_as_typed(call->arena, arg_text(call, "url")) };
    if (!visitor_open(call, "reach.fetch", &visitor, err) || !visitor_add(&visitor, &wish, false, err))
        return false;
    visitor.fetches = json_new_array(call->arena);
    struct visit *visit = NULL;
    const char *asked = wish.url;
    while ((visit = visitor_next(&visitor)) && visit_redirects(visit)) {
        /* A redirect keeps the fragment, unless it has its own (RFC 9110, section 10.2.2). */
        if (strchr(visit->job.response.location, '#'))
            asked = str_dup(call->arena, str_of(visit->job.response.location));
        if (!visitor_follow(&visitor, visit, err))
            return false;
    }
    if (!visit)
        BUG("a wish had no end");
    struct page page;
    if (!visit_read(visit, call, asked, &page, err))
        return false;
    visit_describe(visit, call->result);
    if (!page_answer(&page, call, err))
        return false;
    json_set(call->result, "fetches", visitor.fetches);
    if (!page.kind)
        call->exit_status =
            equal(json_get_cstr(page.details, "obstacle"), "status") ? EXIT_UNDECIDED : EXIT_REFUSED;
    return true;
}
