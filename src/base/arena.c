#include "base/arena.h"

#include <stdalign.h>

struct arena_block {
    struct arena_block *older, *newer;
    alignas(max_align_t) char bytes[];
};

#define FIRST_BLOCK_BYTES (32 * KIB)
#define LARGEST_BLOCK_BYTES (1 * MIB)

/* From this size an allocation is a block of its own. Under the sanitizers all are, so overruns show. */
#ifdef TELOS_SANITIZE
static const size_t own_block_bytes = 0;
#else
static const size_t own_block_bytes = 16 * KIB;
#endif

static struct arena_block *resize_block(struct arena_block *old, size_t size)
{
    struct arena_block *block = size < SIZE_MAX / 2 ? realloc(old, sizeof *block + size) : NULL;
    if (!block)
        BUG("out of memory");
    return block;
}

static struct arena_block *block_of(void *bytes)
{
    return (struct arena_block *)((char *)bytes - offsetof(struct arena_block, bytes));
}

static void link_neighbours(struct arena *arena, struct arena_block *block)
{
    if (block->older)
        block->older->newer = block;
    if (block->newer)
        block->newer->older = block;
    else
        arena->blocks = block;
}

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = resize_block(NULL, size);
    block->older = arena->blocks;
    block->newer = NULL;
    link_neighbours(arena, block);
    return block->bytes;
}

void *arena_bytes(struct arena *arena, size_t size)
{
    if (size >= own_block_bytes)
        return add_block(arena, size);
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        arena->block_bytes = MIN(MAX(arena->block_bytes * 2, FIRST_BLOCK_BYTES), LARGEST_BLOCK_BYTES);
        arena->next = add_block(arena, arena->block_bytes);
        arena->end = arena->next + arena->block_bytes;
    }
    arena->next += size;
    return arena->next - size;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total))
        BUG("allocation size overflows");
    return memset(arena_bytes(arena, total), 0, total);
}

void *arena_grow(struct arena *arena, void *old, size_t old_size, size_t size)
{
    if (old && old_size >= own_block_bytes) {
        struct arena_block *block = resize_block(block_of(old), size);
        link_neighbours(arena, block);
        return block->bytes;
    }
    void *bytes = arena_bytes(arena, size);
    return old ? memcpy(bytes, old, old_size) : bytes;
}

static void free_blocks(struct arena *arena, const struct arena_block *spared)
{
    for (struct arena_block *block = arena->blocks, *older; block; block = older) {
        older = block->older;
        if (block != spared)
            free(block);
    }
}

void arena_reset(struct arena *arena)
{
    struct arena_block *current = arena->end ? block_of(arena->end - arena->block_bytes) : NULL;
    free_blocks(arena, current);
    arena->blocks = current;
    if (current) {
        current->older = current->newer = NULL;
        arena->next = current->bytes;
    }
}

void arena_release(struct arena *arena)
{
    free_blocks(arena, NULL);
    *arena = (struct arena){ 0 };
}
