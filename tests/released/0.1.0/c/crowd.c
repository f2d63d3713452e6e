// Animates a crowd from any archive, and prints where it ended up. It builds as C99 and as C++.
//
//   cargo build --release
//   cc tools/capi/examples/crowd.c -I tools/capi/include target/release/libthrong_capi.a -lpthread -ldl -lm -o crowd
//   ./crowd hero.throng

#include "throng.h"

#include <stdio.h>
#include <stdlib.h>

enum { CHARACTERS = 200, FRAMES = 30, MAX_CLIPS = 16 };

#define TRY(call)                                                                                  \
    do {                                                                                           \
        ThrongStatus status = (call);                                                              \
        if (status != THRONG_STATUS_OK) return status;                                             \
    } while (0)

// Everything that must be freed, so that a failure at any step leaks nothing.
typedef struct {
    ThrongArchive *archive;
    ThrongClip *clips[MAX_CLIPS];
    size_t clip_count;
    ThrongClipSet *clip_set;
    ThrongProgramBuilder *operations;
    ThrongProgram *program;
    ThrongSlot slots[2];
    ThrongCrowdBuilder *settings;
    ThrongCrowd *crowd;
    ThrongBuffer palettes;
} Scene;

// Takes the first ordinary clips. An additive one is a difference, and is no pose by itself.
static ThrongStatus pick_clips(Scene *scene, size_t available) {
    for (size_t index = 0; index < available && scene->clip_count < MAX_CLIPS; index++) {
        ThrongClip **clip = &scene->clips[scene->clip_count];
        ThrongClipInfo info;
        THRONG_INIT(info);
        TRY(throng_archive_clip_at(scene->archive, index, clip));
        TRY(throng_clip_info(*clip, &info));
        if (info.additive == THRONG_ADDITIVE_NONE) {
            scene->clip_count++;
        } else {
            throng_clip_free(*clip);
            *clip = NULL;
        }
    }
    return THRONG_STATUS_OK;
}

// Every character blends two clips; with none to play, it stands in the rest pose.
static ThrongStatus build_program(Scene *scene) {
    TRY(throng_program_builder_new(scene->archive, &scene->operations));
    if (scene->clip_count == 0) {
        TRY(throng_program_rest(scene->operations));
    } else {
        const ThrongClip *const *clips = (const ThrongClip *const *)scene->clips;
        TRY(throng_clip_set_new(clips, scene->clip_count, &scene->clip_set));
        TRY(throng_program_slot(scene->operations, scene->clip_set, &scene->slots[0]));
        TRY(throng_program_slot(scene->operations, scene->clip_set, &scene->slots[1]));
        TRY(throng_program_blend_slots(scene->operations, scene->slots, 2));
    }
    return throng_program_build(&scene->operations, &scene->program);
}

static ThrongStatus build_crowd(Scene *scene) {
    ThrongLayout layout;
    THRONG_INIT(layout);
    layout.format = THRONG_FORMAT_ROWS_3X4;
    TRY(throng_crowd_builder_new(scene->program, CHARACTERS, &scene->settings));
    TRY(throng_crowd_builder_add_output(scene->settings, &layout));
    TRY(throng_crowd_builder_set_root_motion(scene->settings, THRONG_ROOT_MOTION_APPLY));
    // So small a crowd needs no threads. Leave this out to use every core.
    TRY(throng_crowd_builder_set_threads(scene->settings, 1));
    return throng_crowd_build(scene->settings, &scene->crowd);
}

static ThrongStatus spawn(Scene *scene, size_t number, ThrongCharacter *character) {
    const float share = (float)number / CHARACTERS;
    TRY(throng_crowd_spawn(scene->crowd, character));
    TRY(throng_crowd_teleport(scene->crowd, *character, throng_placement((float)number, 0, 0, 0)));
    for (size_t slot = 0; slot < 2 && scene->clip_count > 0; slot++) {
        const ThrongClip *clip = scene->clips[(number + slot) % scene->clip_count];
        const float seconds = 3 * share, speed = 0.8f + 0.4f * share;
        const float weight = slot == 0 ? share : 1 - share;
        TRY(throng_crowd_play(scene->crowd, *character, scene->slots[slot], clip, true, seconds,
                              speed, weight));
    }
    return THRONG_STATUS_OK;
}

static ThrongStatus animate(Scene *scene, size_t *events) {
    ThrongFrame frame;
    THRONG_INIT(frame);
    frame.seconds = 1.0f / 60;
    frame.buffers = &scene->palettes;
    frame.buffer_count = 1;

    // A renderer would give its own mapped buffer here.
    TRY(throng_crowd_row_bytes(scene->crowd, 0, &scene->palettes.stride));
    scene->palettes.memory = calloc(CHARACTERS, scene->palettes.stride);
    scene->palettes.bytes = CHARACTERS * scene->palettes.stride;
    for (int number = 0; number < FRAMES; number++) {
        size_t fired;
        TRY(throng_crowd_update(scene->crowd, &frame));
        TRY(throng_crowd_events(scene->crowd, NULL, 0, &fired));
        *events += fired;
    }
    return THRONG_STATUS_OK;
}

static ThrongStatus run(Scene *scene, const char *path) {
    ThrongArchiveInfo info;
    ThrongCharacter character = 0;
    ThrongPlacement place;
    size_t events = 0;

    THRONG_INIT(info);
    TRY(throng_archive_read(path, &scene->archive));
    TRY(throng_archive_verify(scene->archive));
    TRY(throng_archive_info(scene->archive, &info));
    TRY(pick_clips(scene, info.clips));
    TRY(build_program(scene));
    TRY(build_crowd(scene));
    for (size_t number = 0; number < CHARACTERS; number++) TRY(spawn(scene, number, &character));
    TRY(animate(scene, &events));
    TRY(throng_crowd_placement(scene->crowd, character, &place));

    const float *matrix = (const float *)scene->palettes.memory + 12 * (info.bones - 1);
    printf("%d characters of %zu bones played %zu of %zu clips for %d frames, with %zu events\n",
           CHARACTERS, info.bones, scene->clip_count, info.clips, FRAMES, events);
    printf("the first one's last matrix moves by (%.3f, %.3f, %.3f) m\n", matrix[3], matrix[7],
           matrix[11]);
    printf("the last one is at (%.3f, %.3f, %.3f) m\n", place.position[0], place.position[1],
           place.position[2]);
    return THRONG_STATUS_OK;
}

int main(int argc, char **argv) {
    Scene scene;
    if (argc != 2) {
        fprintf(stderr, "usage: crowd ARCHIVE\n");
        return 2;
    }
    memset(&scene, 0, sizeof scene);
    const bool failed = run(&scene, argv[1]) != THRONG_STATUS_OK;
    if (failed) fprintf(stderr, "error: %s\n", throng_last_error());

    free(scene.palettes.memory);
    throng_crowd_free(scene.crowd);
    throng_crowd_builder_free(scene.settings);
    throng_program_free(scene.program);
    throng_program_builder_free(scene.operations);
    throng_clip_set_free(scene.clip_set);
    for (size_t clip = 0; clip < MAX_CLIPS; clip++) throng_clip_free(scene.clips[clip]);
    throng_archive_free(scene.archive);
    return failed ? 1 : 0;
}
