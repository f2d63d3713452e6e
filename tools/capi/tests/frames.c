// Frames, their reports, and the state between them.

#include "support.h"

#include <pthread.h>

enum { CROWD = 300, THREADS = 3 };

typedef struct {
    const ThrongCrowd *crowd;
    size_t first, jobs;
} Share;

static void *run_share(void *given) {
    const Share *share = given;
    for (size_t job = share->first; job < share->jobs; job += THREADS) {
        OK(throng_crowd_run_job(share->crowd, job));
    }
    return NULL;
}

static Stage walkers(const Person *person) {
    ThrongCrowdBuilder *settings = settings_of(gait_program(person), CROWD);
    OK(throng_crowd_builder_set_root_motion(settings, THRONG_ROOT_MOTION_APPLY));
    Stage stage = open_stage(settings);
    for (size_t row = 0; row < CROWD; row++) {
        play(&stage, row, row % 2 ? person->run : person->walk, 0.01f * (float)row);
    }
    return stage;
}

static void the_hosts_threads_give_the_same_bits(const Person *person) {
    Stage whole = walkers(person), split = walkers(person);
    const ThrongFrame frame = frame_of(&split, 0.1f);
    size_t jobs = 0;
    step(&whole, 0.1f);
    OK(throng_crowd_begin_frame(split.crowd, &frame));
    for (size_t stage = 0; stage < throng_stage_count(); stage++) {
        pthread_t threads[THREADS];
        Share shares[THREADS];
        OK(throng_crowd_begin_stage(split.crowd, stage, &jobs));
        for (size_t index = 0; index < THREADS; index++) {
            shares[index] = (Share){split.crowd, index, jobs};
            CHECK(pthread_create(&threads[index], NULL, run_share, &shares[index]) == 0);
        }
        for (size_t index = 0; index < THREADS; index++) pthread_join(threads[index], NULL);
    }
    OK(throng_crowd_end_frame(split.crowd));
    CHECK(jobs > 1 && at(&split, person, CROWD - 1, "head")[1] > 1);
    CHECK(!memcmp(whole.out.memory, split.out.memory, whole.out.bytes));
    close_stage(&whole);
    close_stage(&split);
}

typedef struct {
    ThrongCrowd *crowd;
    size_t calls;
} Meddler;

static void *end_too_early(void *given) {
    Meddler *meddler = given;
    size_t jobs;
    FAILS(throng_crowd_end_frame(meddler->crowd), OUT_OF_ORDER, "still running");
    FAILS(throng_crowd_begin_stage(meddler->crowd, 0, &jobs), OUT_OF_ORDER, "still running");
    FAILS(throng_crowd_set_size(meddler->crowd, 1, 2), OUT_OF_ORDER, "frame open");
    meddler->calls++;
    return NULL;
}

// The ground is asked in the middle of a job, so it can hold that job up while another thread calls.
static void meddling_ground(void *context, ThrongGroundPoint *points, size_t count) {
    pthread_t thread;
    CHECK(points && count > 0);
    CHECK(pthread_create(&thread, NULL, end_too_early, context) == 0);
    pthread_join(thread, NULL);
}

static void a_frame_does_not_end_while_its_last_job_runs(const Person *person) {
    ThrongProgramBuilder *operations = gait_program(person);
    OK(throng_program_plant_feet(operations, throng_weight_constant(1), false));
    Stage stage = open_stage(settings_of(operations, 1));
    Meddler meddler = {stage.crowd, 0};
    ThrongFrame frame = frame_of(&stage, 0.1f);
    frame.ground = meddling_ground;
    frame.ground_context = &meddler;
    OK(throng_crowd_begin_frame(stage.crowd, &frame));
    for (size_t index = 0, jobs; index < throng_stage_count(); index++) {
        OK(throng_crowd_begin_stage(stage.crowd, index, &jobs));
        for (size_t job = 0; job < jobs; job++) OK(throng_crowd_run_job(stage.crowd, job));
    }
    OK(throng_crowd_end_frame(stage.crowd));
    CHECK(meddler.calls == 1 && at(&stage, person, 0, "head")[1] > 1);
    close_stage(&stage);
}

// A host that was built when these bytes were padding may have left anything in them.
static void the_reserved_end_of_a_frame_is_not_read(const Person *person) {
    Stage stage = walkers(person);
    ThrongFrame frame = frame_of(&stage, 0.1f);
    frame.reserved = 0xdeadbeef;
    OK(throng_crowd_update(stage.crowd, &frame));
    CHECK(offsetof(ThrongFrame, reserved) + sizeof frame.reserved == sizeof frame);
    CHECK(offsetof(ThrongGoal, reserved) + sizeof(uint32_t) == sizeof(ThrongGoal));
    close_stage(&stage);
}

static void a_frame_reports_rows_events_and_root_motion(const Person *person) {
    Stage stage = walkers(person);
    ThrongFrame frame = frame_of(&stage, 0.055f);
    ThrongClipInfo walk = {.size = sizeof walk};
    ThrongEvent events[CROWD];
    ThrongStep steps[CROWD];
    ThrongText name;
    uint32_t rows[2];
    size_t count;
    frame.visible_rows = (uint32_t[]){200, 3};
    frame.visible_count = 2;
    OK(throng_crowd_update(stage.crowd, &frame));

    OK(throng_crowd_written_rows(stage.crowd, rows, 2, &count));
    CHECK(count == 2 && rows[0] == 3 && rows[1] == 200 && at(&stage, person, 0, "head")[1] == 0);
    FAILS(throng_crowd_jumped_rows(stage.crowd, rows, 1, &count), WRONG_SIZE, "2 are needed");

    // The walk's event is at 0.1 s, which the walker that started at 0.06 s is the first to pass.
    OK(throng_crowd_events(stage.crowd, events, CROWD, &count));
    CHECK(count > 0 && events[0].row == 6);
    OK(throng_crowd_event_name(stage.crowd, events[0].name_index, &name));
    CHECK(name.length == 4 && !memcmp(name.bytes, "step", 4));

    OK(throng_clip_info(person->walk, &walk));
    OK(throng_crowd_root_motion(stage.crowd, steps, CROWD, &count));
    const float speed = hypotf(walk.ground_velocity[0], walk.ground_velocity[1]);
    CHECK(count == CROWD && fabsf(hypotf(steps[0].x, steps[0].z) / 0.055f / speed - 1) < 0.1f);
    close_stage(&stage);
}

static void saved_state_and_a_rebound_crowd_give_the_same_bits(const Person *person) {
    Stage stage = walkers(person);
    size_t length;
    OK(throng_crowd_save(stage.crowd, NULL, 0, &length));
    void *saved = malloc(length), *first = malloc(stage.out.bytes);
    OK(throng_crowd_save(stage.crowd, saved, length, &length));
    step(&stage, 0.2f);
    memcpy(first, stage.out.memory, stage.out.bytes);
    step(&stage, 0.2f);
    CHECK(memcmp(first, stage.out.memory, stage.out.bytes));
    CHECK(throng_crowd_restore(stage.crowd, saved, length - 1) != THRONG_STATUS_OK);
    OK(throng_crowd_restore(stage.crowd, saved, length));

    Person reloaded = open_person(person->path);
    ThrongCrowdBuilder *settings = settings_of(gait_program(&reloaded), CROWD);
    OK(throng_crowd_builder_set_root_motion(settings, THRONG_ROOT_MOTION_APPLY));
    OK(throng_crowd_rebind(stage.crowd, settings));
    throng_crowd_builder_free(settings);
    close_person(&reloaded);
    step(&stage, 0.2f);
    CHECK(!memcmp(first, stage.out.memory, stage.out.bytes));
    free(saved);
    free(first);
    close_stage(&stage);
}

static void a_socket_is_written_in_an_engines_axes(const Person *person) {
    ThrongCrowdBuilder *settings = settings_of(gait_program(person), 1);
    ThrongSocket *socket;
    float matrix[12];
    OK(throng_socket_new(person->archive, "hat", "head", NULL, &socket));
    const ThrongLayout layout = {.size = sizeof layout,
                                 .content = THRONG_CONTENT_SOCKETS,
                                 .engine = THRONG_ENGINE_UNREAL,
                                 .sockets = (const ThrongSocket *[]){socket},
                                 .socket_count = 1};
    OK(throng_crowd_builder_add_output(settings, &layout));
    throng_socket_free(socket);
    Stage stage = open_stage(settings);
    const ThrongBuffer buffers[] = {stage.out, {matrix, sizeof matrix, 0}};
    const ThrongFrame frame = {.size = sizeof frame, .buffers = buffers, .buffer_count = 2};
    OK(throng_crowd_update(stage.crowd, &frame));
    const float metres[] = {matrix[3] / 100, matrix[11] / 100, matrix[7] / 100};
    CHECK(metres[1] > 1 && distance(metres, at(&stage, person, 0, "head")) < 1e-4f);
    close_stage(&stage);
}

void test_frames(const Person *person) {
    the_hosts_threads_give_the_same_bits(person);
    a_frame_does_not_end_while_its_last_job_runs(person);
    the_reserved_end_of_a_frame_is_not_read(person);
    a_frame_reports_rows_events_and_root_motion(person);
    saved_state_and_a_rebound_crowd_give_the_same_bits(person);
    a_socket_is_written_in_an_engines_axes(person);
}
