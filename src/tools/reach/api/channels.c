#include "tools/reach/api/channels.h"

#include "base/system/dirs.h"

const struct channel channels[] = {
    { "web", "The web", "pages, feeds, sitemaps and PDFs", "logins, bot checks and what robots.txt forbids" },
    { "reddit", "Reddit", "subreddits, threads and search",
      "private subreddits; new apps need Reddit's approval",
      .needs = "REDDIT_CLIENT_ID REDDIT_CLIENT_SECRET" },
    { "x-oembed", "X, embedded posts", "one public post by its address",
      "replies, search and the end of a long post" },
    { "x-api", "X API", "posts, recent search and timelines", "older search results",
      .cost = "paid for each post read", .needs = "X_BEARER_TOKEN", .secret = "X_BEARER_TOKEN",
      .header = "Authorization: Bearer " },
    { "x-session", "X in your own browser", "what you see there, through native-control",
      "unattended reading", .needs_person = true },
    { "hackernews", "Hacker News", "stories, threads, users and search", "search results past about 1,000" },
    { "github", "GitHub", "repositories, issues and search",
      "code search; more than 60 requests an hour without GITHUB_TOKEN", .secret = "GITHUB_TOKEN",
      .header = "Authorization: Bearer ",
      .headers = LIST("Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28") },
    { "v2ex", "V2EX", "hot and latest topics", "replies" },
    { "wikipedia", "Wikipedia", "summaries and search", "whole articles, which `reach fetch` reads" },
    { "arxiv", "arXiv", "abstracts by search or id", "full text, which `reach fetch` reads",
      .spacing_ms = 3000 },
    { "youtube", "YouTube", "search and details of videos", "transcripts",
      .cost = "counts against the key's quota", .needs = "YOUTUBE_API_KEY", .secret = "YOUTUBE_API_KEY",
      .header = "x-goog-api-key: " },
    { "brave", "Brave Search", "web search", "results past the tenth page", .cost = "by your plan",
      .needs = "BRAVE_SEARCH_API_KEY", .secret = "BRAVE_SEARCH_API_KEY",
      .header = "x-subscription-token: ", .headers = LIST("Accept: application/json"), .spacing_ms = 1000 },
    { 0 },
};

static const char *const bases[][2] = {
    { "arxiv", "https://export.arxiv.org/api" },
    { "brave", "https://api.search.brave.com/res/v1" },
    { "github", "https://api.github.com" },
    { "hackernews", "https://hacker-news.firebaseio.com/v0" },
    { "hackernews-search", "https://hn.algolia.com/api/v1" },
    { "reddit", "https://oauth.reddit.com" },
    { "reddit-auth", "https://www.reddit.com" },
    { "v2ex", "https://www.v2ex.com/api" },
    { "wikipedia", "https://{lang}.wikipedia.org" },
    { "x-api", "https://api.x.com/2" },
    { "x-oembed", "https://publish.x.com" },
    { "youtube", "https://www.googleapis.com/youtube/v3" },
};

#define HN_ID "^(?:https://news\\.ycombinator\\.com/item\\?id=)?(\\d+)$"
#define REPO "^(?:https://github\\.com/)?([\\w-]+/(?!\\.\\.?/?$)[\\w.-]+?)(?:\\.git)?/?$"
#define REPO_FIELDS                                                                                     \
    "full_name html_url description language stargazers_count forks_count open_issues_count pushed_at " \
    "archived"
#define ISSUE_FIELDS                                                                                        \
    "number title state html_url author=user.login comments created_at pull_request=pull_request.html_url " \
    "body labels"
#define TOPIC_FIELDS "id title url author=member.username node=node.name replies created content"
#define PAPER_FIELDS "id title link author published updated summary"
#define X_FIELDS "tweet.fields=created_at,author_id,public_metrics,lang,conversation_id,note_tweet"
#define X_POSTS .shape = SHAPE_X_POSTS, .items = "data"
#define X_LISTING X_POSTS, .limit = 10, .max_limit = 100, .paging = PAGING_CURSOR, .more = "meta.next_token"
#define REDDIT_LISTING                                                                                       \
    .items = "data.children", .limit = 25, .max_limit = 100, .paging = PAGING_CURSOR, .page_param = "after", \
    .more = "data.after"
#define SUBREDDIT(sort, does)                                          \
    { "reddit",                                                        \
      sort,                                                            \
      does,                                                            \
      "subreddit",                                                     \
      "^(?:/?r/)?(\\w[\\w+]*)/?$",                                     \
      .path = "/r/{query}/" sort "?limit={limit}&t={time}&raw_json=1", \
      .fields = REDDIT_POST_FIELDS,                                    \
      REDDIT_LISTING }

const struct operation operations[] = {
    { "hackernews", "top", "Ids of the top stories.", .path = "/topstories.json", .items = "", .limit = 30,
      .max_limit = 500, .paging = PAGING_LOCAL },
    { "hackernews", "item", "One story, comment or poll.", "id", HN_ID, .path = "/item/{query}.json",
      .fields = "id type by time title:html url text:html score descendants parent kids parts deleted dead" },
    { "hackernews", "user", "A user's profile.", "name", "^[\\w-]+$", .path = "/user/{query}.json",
      .fields = "id created karma about:html" },
    { "hackernews", "search", "Search stories and comments.", "words", .base = "hackernews-search",
      .path = "/search?query={query}&hitsPerPage={limit}", .items = "hits",
      .fields = "id=objectID title url author points num_comments created_at story_id story_title "
                "text=story_text:html "
                "text=comment_text:html",
      .limit = 10, .max_limit = 100, .paging = PAGING_NUMBER, .page_param = "page", .more = "nbPages" },
    { "hackernews", "thread", "A story and its comments.", "id", HN_ID, .base = "hackernews-search",
      .path = "/items/{query}", .shape = SHAPE_HN_THREAD, .items = "",
      .fields = "id depth author created_at title url points text:html", .limit = 50, .max_limit = 500,
      .paging = PAGING_LOCAL },

    { "github", "repo", "One repository.", "OWNER/NAME", REPO, .path = "/repos/{path}",
      .fields = REPO_FIELDS " name default_branch homepage topics license=license.spdx_id" },
    { "github", "issues", "A repository's issues and pull requests.", "OWNER/NAME", REPO,
      .path = "/repos/{path}/issues?state={state}&per_page={limit}", .items = "", .fields = ISSUE_FIELDS,
      .limit = 30, .max_limit = 100, .paging = PAGING_LINK },
    { "github", "search_repos", "Search repositories.", "words",
      .path = "/search/repositories?q={query}&per_page={limit}", .items = "items", .fields = REPO_FIELDS,
      .limit = 10, .max_limit = 100, .paging = PAGING_LINK },
    { "github", "search_issues", "Search issues, or with is:pr pull requests.", "words",
      .path = "/search/issues?q={issue_query}&per_page={limit}", .items = "items", .fields = ISSUE_FIELDS,
      .limit = 10, .max_limit = 100, .paging = PAGING_LINK },

    { "v2ex", "hot", "Today's hot topics.", .path = "/topics/hot.json", .items = "", .fields = TOPIC_FIELDS,
      .limit = 20, .max_limit = 100, .paging = PAGING_LOCAL },
    { "v2ex", "latest", "The newest topics.", .path = "/topics/latest.json", .items = "",
      .fields = TOPIC_FIELDS, .limit = 20, .max_limit = 100, .paging = PAGING_LOCAL },

    { "wikipedia", "summary", "The start of an article.", "title",
      .path = "/api/rest_v1/page/summary/{title}",
      .fields = "type title description url=content_urls.desktop.page timestamp extract" },
    { "wikipedia", "search", "Search articles.", "words",
      .path = "/w/api.php?action=query&list=search&format=json&srsearch={query}&srlimit={limit}",
      .items = "query.search", .fields = "title pageid wordcount timestamp snippet:html", .limit = 10,
      .max_limit = 500, .paging = PAGING_CURSOR, .page_param = "sroffset", .more = "continue.sroffset" },

    { "arxiv", "search", "Search papers.", "words", .path = "/query?search_query={query}&max_results={limit}",
      .shape = SHAPE_ATOM, .items = "items", .fields = PAPER_FIELDS, .limit = 10, .max_limit = 50,
      .paging = PAGING_OFFSET, .page_param = "start", .more = "total" },
    { "arxiv", "papers", "Papers by their ids.", "ID,ID", "^[\\w./-]+(?:,[\\w./-]+){0,49}$",
      .path = "/query?id_list={query}&max_results={limit}", .shape = SHAPE_ATOM, .items = "items",
      .fields = PAPER_FIELDS, .limit = 50, .max_limit = 50, .min_limit = 50 },

    { "youtube", "search", "Search videos.", "words",
      .path = "/search?part=snippet&type=video&q={query}&maxResults={limit}", .items = "items",
      .fields =
          "id=id.videoId title=snippet.title:html channel=snippet.channelTitle published=snippet.publishedAt "
          "description=snippet.description",
      .limit = 10, .max_limit = 50, .paging = PAGING_CURSOR, .page_param = "pageToken",
      .more = "nextPageToken" },
    { "youtube", "video", "Details of a video.", "id",
      "^(?:https://\\S+(?:[?&]v=|\\.be/))?([\\w-]+)(?:[?&]\\S*)?$",
      .path = "/videos?part=snippet,statistics,contentDetails&id={query}", .items = "items",
      .fields = "id title=snippet.title channel=snippet.channelTitle published=snippet.publishedAt "
                "duration=contentDetails.duration statistics description=snippet.description" },

    { "brave", "web", "Search the web.", "words", .path = "/web/search?q={query}&count={limit}",
      .items = "web.results", .fields = "title:html url age description:html", .limit = 10, .max_limit = 20,
      .paging = PAGING_NUMBER, .page_param = "offset", .more = "query.more_results_available" },

    SUBREDDIT("hot", "A subreddit's hot posts."),
    SUBREDDIT("new", "A subreddit's new posts."),
    SUBREDDIT("top", "A subreddit's top posts."),
    { "reddit", "search", "Search posts.", "words",
      .path = "/search?q={query}&limit={limit}&t={time}&raw_json=1", .fields = REDDIT_POST_FIELDS,
      REDDIT_LISTING },
    { "reddit", "comments", "A post and its comments.", "id",
      "^(?:https://\\S+/comments/|t3_)?([a-z0-9]+)(?:/\\S*)?$",
      .path = "/comments/{query}?depth=10&limit=500&raw_json=1", .shape = SHAPE_REDDIT_THREAD, .items = "",
      .fields = "id author score depth created_utc body", .limit = 50, .max_limit = 500,
      .paging = PAGING_LOCAL },

    { "x-oembed", "post", "One public post.", "https://x.com/USER/status/ID",
      "^(https://(?:www\\.|mobile\\.)?(?:x|twitter)\\.com/\\w+/status/\\d+)(?:[/?]\\S*)?$",
      .path = "/oembed?url={query}&omit_script=true&dnt=true", .shape = SHAPE_X_EMBED,
      .fields = "username id url author_name author_url text date" },
    { "x-api", "post", "One post.", "id", "^\\d+$", .path = "/tweets/{query}?" X_FIELDS, X_POSTS },
    { "x-api", "search", "Search recent posts.", "words (at most 512 characters)", "(*UTF)^.{1,512}$",
      .path = "/tweets/search/recent?query={query}&max_results={limit}&" X_FIELDS, X_LISTING, .min_limit = 10,
      .page_param = "next_token" },
    { "x-api", "timeline", "A user's posts.", "name", "^@?(\\w{1,15})$",
      .path = "/users/{query}/tweets?max_results={limit}&" X_FIELDS, X_LISTING, .min_limit = 5,
      .page_param = "pagination_token" },
    { 0 },
};

const struct channel *channel_find(const char *id)
{
    for (const struct channel *channel = channels; channel->id; channel++)
        if (str_eq_nocase(str_of(channel->id), str_of(id)))
            return channel;
    return NULL;
}

struct strings channel_missing(struct arena *arena, const struct channel *channel)
{
    struct strings missing = { 0 };
    for (struct str rest = str_of(channel->needs), name; str_next_word(&rest, &name);)
        if (!env_value(str_dup(arena, name)))
            strings_add(arena, &missing, str_dup(arena, name));
    return missing;
}

const char *default_base(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(bases); i++)
        if (equal(bases[i][0], name))
            return bases[i][1];
    return NULL;
}
