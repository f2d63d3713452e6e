// Times the `blend2` scenario of `throng bench` through the C API: every character blends two
// different clips, with its own phases, speeds and weights, into a palette. It needs POSIX's clock.
//
// Usage: blend2 ARCHIVE [CHARACTERS [FRAMES [THREADS]]]

#define _POSIX_C_SOURCE 200112L

#include "throng.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WARM_UP_FRAMES = 3 };

static void must(ThrongStatus status) {
    if (status == THRONG_STATUS_OK) return;
    fprintf(stderr, "error: %s\n", throng_last_error());
    exit(1);
}

static void *allocate(size_t bytes) {
    void *memory;
    if (posix_memalign(&memory, 64, bytes) == 0) return memory;
    fprintf(stderr, "error: there is not enough memory\n");
    exit(1);
}

static size_t argument(int argc, char **argv, int index, size_t otherwise) {
    const long value = index < argc ? atol(argv[index]) : (long)otherwise;
    if (argc >= 2 && argc <= 5 && value > 0 && value <= 1L << 24) return (size_t)value;
    fprintf(stderr, "usage: blend2 ARCHIVE [CHARACTERS [FRAMES [THREADS]]]\n");
    exit(2);
}

static float between(float low, float high) {
    return low + (high - low) * ((float)rand() / (float)RAND_MAX);
}

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int ascending(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static ThrongClipInfo describe(const ThrongClip *clip) {
    ThrongClipInfo info;
    THRONG_INIT(info);
    must(throng_clip_info(clip, &info));
    return info;
}

static void spawn(ThrongCrowd *crowd, const ThrongSlot slots[2], ThrongClip **clips, size_t count) {
    ThrongCharacter character;
    size_t index = (size_t)rand() % count;
    must(throng_crowd_spawn(crowd, &character));
    must(throng_crowd_teleport(crowd, character,
                               throng_placement(between(-100, 100), 0, between(-100, 100), 1)));
    for (int slot = 0; slot < 2; slot++) {
        const float seconds = between(0, describe(clips[index]).duration);
        must(throng_crowd_play(crowd, character, slots[slot], clips[index], true, seconds,
                               between(0.8f, 1.2f), between(0.1f, 0.9f)));
        if (count > 1) index = (index + 1 + (size_t)rand() % (count - 1)) % count;
    }
}

static ThrongCrowd *build(const ThrongArchive *archive, size_t characters, size_t threads) {
    ThrongArchiveInfo info;
    ThrongClipSet *set;
    ThrongProgramBuilder *operations;
    ThrongProgram *program;
    ThrongCrowdBuilder *settings;
    ThrongCrowd *crowd;
    ThrongSlot slots[2];
    size_t count = 0;

    THRONG_INIT(info);
    must(throng_archive_info(archive, &info));
    ThrongClip **clips = (ThrongClip **)allocate((info.clips + 1) * sizeof *clips);
    for (size_t index = 0; index < info.clips; index++) {
        must(throng_archive_clip_at(archive, index, &clips[count]));
        if (describe(clips[count]).additive == THRONG_ADDITIVE_NONE) count++;
        else throng_clip_free(clips[count]);
    }
    must(throng_clip_set_new((const ThrongClip *const *)clips, count, &set));
    must(throng_program_builder_new(archive, &operations));
    must(throng_program_slot(operations, set, &slots[0]));
    must(throng_program_slot(operations, set, &slots[1]));
    must(throng_program_blend_slots(operations, slots, 2));
    must(throng_program_build(&operations, &program));
    must(throng_crowd_builder_new(program, characters, &settings));
    must(throng_crowd_builder_set_threads(settings, threads));
    must(throng_crowd_build(settings, &crowd));
    while (characters-- > 0) spawn(crowd, slots, clips, count);

    throng_crowd_builder_free(settings);
    throng_program_free(program);
    throng_clip_set_free(set);
    while (count > 0) throng_clip_free(clips[--count]);
    free(clips);
    return crowd;
}

int main(int argc, char **argv) {
    const size_t characters = argument(argc, argv, 2, 10000), frames = argument(argc, argv, 3, 60);
    const size_t threads = argument(argc, argv, 4, 1);
    ThrongArchive *archive;
    ThrongBuffer palettes;
    ThrongFrame frame;
    ThrongCrowdInfo info;

    must(throng_archive_read(argv[1], &archive));
    ThrongCrowd *crowd = build(archive, characters, threads);
    must(throng_crowd_row_bytes(crowd, 0, &palettes.stride));
    palettes.bytes = characters * palettes.stride;
    palettes.memory = allocate(palettes.bytes);
    THRONG_INIT(frame);
    frame.seconds = 1.0f / 60;
    frame.buffers = &palettes;
    frame.buffer_count = 1;

    double *times = (double *)allocate(frames * sizeof *times);
    for (int number = 0; number < WARM_UP_FRAMES; number++) must(throng_crowd_update(crowd, &frame));
    for (size_t number = 0; number < frames; number++) {
        const double start = nanoseconds();
        must(throng_crowd_update(crowd, &frame));
        times[number] = nanoseconds() - start;
    }
    qsort(times, frames, sizeof *times, ascending);
    THRONG_INIT(info);
    must(throng_crowd_info(crowd, &info));
    printf("{\"ns_per_character\": %.1f, \"characters\": %zu, \"threads\": %zu, \"simd\": \"%.*s\"}\n",
           times[frames / 2] / (double)characters, characters, threads, (int)info.simd.length,
           info.simd.bytes);

    free(times);
    free(palettes.memory);
    throng_crowd_free(crowd);
    throng_archive_free(archive);
    return 0;
}
