// What the tests of the C API share. A failed check names its line and ends the program.

#ifndef THRONG_TEST_SUPPORT_H
#define THRONG_TEST_SUPPORT_H

#include "throng.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(holds) check(holds, #holds, __FILE__, __LINE__)
#define OK(call) CHECK((call) == THRONG_STATUS_OK)
#define FAILS(call, status, words)                                                                 \
    CHECK((call) == THRONG_STATUS_##status && strstr(throng_last_error(), words))

static inline void check(bool holds, const char *text, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: %s\nlast error: %s\n", file, line, text, throng_last_error());
    exit(1);
}

// The archive of `person.json`, with its walk and run.
typedef struct {
    const char *path;
    ThrongArchive *archive;
    ThrongClip *walk, *run;
    ThrongClipSet *gaits;
} Person;

static inline Person open_person(const char *path) {
    Person person = {.path = path};
    OK(throng_archive_read(path, &person.archive));
    OK(throng_archive_clip(person.archive, "walk", &person.walk));
    OK(throng_archive_clip(person.archive, "run", &person.run));
    OK(throng_clip_set_new((const ThrongClip *[]){person.walk, person.run}, 2, &person.gaits));
    return person;
}

static inline void close_person(Person *person) {
    throng_archive_free(person->archive);
    throng_clip_free(person->walk);
    throng_clip_free(person->run);
    throng_clip_set_free(person->gaits);
}

// Starts a program whose slot 0 plays a gait.
static inline ThrongProgramBuilder *gait_program(const Person *person) {
    ThrongProgramBuilder *builder;
    ThrongSlot slot;
    OK(throng_program_builder_new(person->archive, &builder));
    OK(throng_program_slot(builder, person->gaits, &slot));
    OK(throng_program_sample(builder, slot));
    CHECK(slot == 0);
    return builder;
}

// Ends a program. Its crowd writes every bone's position and rotation in world space.
static inline ThrongCrowdBuilder *settings_of(ThrongProgramBuilder *operations, size_t capacity) {
    ThrongProgram *program;
    ThrongCrowdBuilder *settings;
    ThrongLayout layout = {.size = sizeof layout,
                           .content = THRONG_CONTENT_BONES,
                           .format = THRONG_FORMAT_POSITION_ROTATION,
                           .world_space = true};
    OK(throng_program_build(&operations, &program));
    OK(throng_crowd_builder_new(program, capacity, &settings));
    OK(throng_crowd_builder_add_output(settings, &layout));
    OK(throng_crowd_builder_set_threads(settings, 1));
    throng_program_free(program);
    return settings;
}

// A full crowd with its buffer.
typedef struct {
    ThrongCrowd *crowd;
    ThrongBuffer out;
} Stage;

static inline Stage open_stage(ThrongCrowdBuilder *settings) {
    Stage stage;
    ThrongCharacter character;
    ThrongStatus status;
    OK(throng_crowd_build(settings, &stage.crowd));
    throng_crowd_builder_free(settings);
    OK(throng_crowd_row_bytes(stage.crowd, 0, &stage.out.stride));
    stage.out.bytes = 0;
    while ((status = throng_crowd_spawn(stage.crowd, &character)) == THRONG_STATUS_OK) {
        stage.out.bytes += stage.out.stride;
    }
    FAILS(status, FULL, "full");
    stage.out.memory = calloc(stage.out.bytes, 1);
    return stage;
}

static inline void close_stage(Stage *stage) {
    throng_crowd_free(stage->crowd);
    free(stage->out.memory);
}

static inline ThrongCharacter in_row(const Stage *stage, size_t row) {
    ThrongCharacter character;
    OK(throng_crowd_character(stage->crowd, row, &character));
    return character;
}

static inline void play(Stage *stage, size_t row, const ThrongClip *clip, float seconds) {
    OK(throng_crowd_play(stage->crowd, in_row(stage, row), 0, clip, true, seconds, 1, 1));
}

static inline ThrongFrame frame_of(Stage *stage, float seconds) {
    return (ThrongFrame){
        .size = sizeof(ThrongFrame), .buffers = &stage->out, .buffer_count = 1, .seconds = seconds};
}

static inline void step(Stage *stage, float seconds) {
    const ThrongFrame frame = frame_of(stage, seconds);
    OK(throng_crowd_update(stage->crowd, &frame));
}

// Where a bone was in the last frame.
static inline const float *at(const Stage *stage, const Person *person, size_t row, const char *name) {
    size_t bone;
    OK(throng_archive_find_bone(person->archive, name, &bone));
    return (const float *)stage->out.memory + row * stage->out.stride / sizeof(float) + 8 * bone;
}

static inline float distance(const float *a, const float *b) {
    return hypotf(hypotf(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

static inline bool says(ThrongText text, const char *words) {
    return text.length == strlen(words) && !memcmp(text.bytes, words, text.length);
}

// How many events of a name the last frame fired.
static inline size_t fired(const Stage *stage, const char *name) {
    ThrongEvent events[32];
    ThrongText text;
    size_t count, found = 0;
    OK(throng_crowd_events(stage->crowd, events, 32, &count));
    for (size_t index = 0; index < count; index++) {
        OK(throng_crowd_event_name(stage->crowd, events[index].name_index, &text));
        found += says(text, name);
    }
    return found;
}

// How far apart a bone was in two rows.
static inline float apart(const Stage *stage, const Person *person, size_t a, size_t b, const char *name) {
    return distance(at(stage, person, a, name), at(stage, person, b, name));
}

void test_refusals(const Person *person);
void test_frames(const Person *person);
void test_operations(const Person *person);
void test_graphs(const Person *person);
void test_poses(const Person *person);
void test_whole_crowds(const Person *person);
void test_sparse_frames(const Person *person);
void test_readings(const Person *person);
void test_states(const Person *person);
void test_one_shots(const Person *person);
void test_host_poses(const Person *person);
void test_aims(const Person *person);
void test_searching(const Person *person);
void test_skinning(const Person *person);

#endif
