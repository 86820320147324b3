/* As much of RFC 6455 as Chrome's debugging port needs: it neither fragments messages nor pings. */
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/crypto.h"
#include "base/system/file.h"
#include "base/text/encoding.h"
#include "tools/control/browser/cdp.h"

#define CONSENT_SECONDS 60 /* the browser may ask its user first */
#define MAX_HEAD_BYTES (16 * KIB)
enum { FINAL_TEXT = 0x81, MASKED = 0x80, LENGTH_16 = 126, LENGTH_64 = 127 };

/* Sends a GET and reads just the head of the response. */
static bool request(struct arena *arena, int port, const char *path, const char *headers, int *fd,
                    struct str *head)
{
    struct sockaddr_in address = { .sin_family = AF_INET,
                                   .sin_port = htons((uint16_t)port),
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    struct buf text = { arena };
    *fd = socket(AF_INET, SOCK_STREAM, 0);
    if (*fd < 0 ||
        setsockopt(*fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ CONSENT_SECONDS },
                   sizeof(struct timeval)) != 0 ||
        connect(*fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        !fd_write_all(*fd, str_of(format(arena, "GET %s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n%s\r\n", path, port,
                                         headers))))
        return false;
    for (char c = 0;
         text.len < MAX_HEAD_BYTES && !ends_with(buf_cstr(&text), "\r\n\r\n") && read(*fd, &c, 1) == 1;)
        buf_putc(&text, c);
    *head = buf_str(&text);
    return true;
}

/* A browser that was opened from chrome://inspect lists nothing, and takes the bare path. */
static const char *endpoint_path(struct arena *arena, int port)
{
    AUTO(fd_close) int fd = -1;
    struct str head;
    struct json *version = NULL;
    char body[MAX_HEAD_BYTES];
    bool listed =
        request(arena, port, "/json/version", "", &fd, &head) && str_starts(head, STR("HTTP/1.1 200"));
    ssize_t got = listed ? read(fd, body, sizeof body) : 0;
    bool parsed = got > 0 && json_parse(arena, (struct str){ body, (size_t)got }, &version, NULL);
    const char *path = parsed ? strstr(json_get_or(version, "webSocketDebuggerUrl", ""), "/devtools/") : NULL;
    return path ? path : "/devtools/browser";
}

bool websocket_connect(struct arena *arena, int port, int *fd, struct err *err)
{
    unsigned char key[16];
    struct str head;
    random_bytes(key, sizeof key);
    const char *headers = format(arena,
                                 "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                                 "Sec-WebSocket-Key: %s\r\n",
                                 base64_encode(arena, BYTES(key), BASE64));
    if (request(arena, port, endpoint_path(arena, port), headers, fd, &head) &&
        str_starts(head, STR("HTTP/1.1 101")))
        return true;
    fd_close(fd);
    return fail(err, ERR_UNAVAILABLE,
                "no browser accepts debugging on port %d; start it with --remote-debugging-port "
                "and its own --user-data-dir",
                port);
}

struct str websocket_frame(struct arena *arena, struct str message)
{
    struct buf frame = { arena };
    char mask[4];
    int length_bytes = message.len < LENGTH_16 ? 0 : message.len <= UINT16_MAX ? 2 : 8;
    random_bytes(mask, sizeof mask);
    buf_putc(&frame, (char)FINAL_TEXT);
    buf_putc(&frame, (char)(MASKED | (!length_bytes       ? message.len
                                      : length_bytes == 2 ? LENGTH_16
                                                          : LENGTH_64)));
    while (length_bytes--)
        buf_putc(&frame, (char)((uint64_t)message.len >> 8 * length_bytes));
    buf_add(&frame, BYTES(mask));
    for (size_t i = 0; i < message.len; i++)
        buf_putc(&frame, (char)(message.ptr[i] ^ mask[i % sizeof mask]));
    return buf_str(&frame);
}

bool websocket_take(struct str *rest, struct str *payload)
{
    if (rest->len < 2)
        return false;
    size_t length = (unsigned char)rest->ptr[1] & LENGTH_64;
    size_t head = 2 + (size_t)(length == LENGTH_16 ? 2 : length == LENGTH_64 ? 8 : 0);
    if (rest->len < head)
        return false;
    length = head == 2 ? length : 0;
    for (size_t i = 2; i < head; i++)
        length = length << 8 | (unsigned char)rest->ptr[i];
    if (rest->len - head < length)
        return false;
    *payload = str_slice(*rest, head, head + length);
    *rest = str_from(*rest, head + length);
    return true;
}
